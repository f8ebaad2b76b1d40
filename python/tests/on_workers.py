"""What the cluster's tests run on their workers, which load it as they start."""

import itertools
import os
import signal

import numpy as np

import ferrokern
from ferrokern.dask import _blocks, _distances, _worker

ARC = 1.5
networks_built = []


def dask_setup(worker):
    """Counts the networks that the worker builds, and tells it that its machine has two GPUs."""
    build = ferrokern.Network._build

    def counted(network, lists):
        networks_built.append(network.vertices)
        build(network, lists)

    ferrokern.Network._build = counted
    _worker.gpu_count = lambda: 2


def times_built(vertices):
    return networks_built.count(vertices)


def networks_received(dask_worker):
    keys = (key for transfer in dask_worker.transfer_incoming_log for key in transfer["keys"])
    return [key for key in keys if str(key).startswith("network-")]


def die_in_task(number):
    tasks = itertools.count(1)

    def settle_in_or_die():
        _worker.settle_in()
        if next(tasks) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    _blocks.settle_in = _distances.settle_in = settle_in_or_die


def ring_distances(rows, cols, n, rings=1):
    """Between the vertices at these places on a circle, where each has an arc `rings` places on."""
    arcs, miss = np.divmod((cols[None, :] - rows[:, None]) % n, rings)
    return np.where(miss, np.inf, arcs * ARC)


def ring_weights(rows, cols, n, rings):
    return np.where(ring_distances(rows, cols, n, rings) == ARC, ARC, np.inf)
