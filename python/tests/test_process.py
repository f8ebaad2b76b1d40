"""Threads, signals, progress and child processes."""

import multiprocessing
import os
import signal
import threading

import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal

import ferrokern


def tangle(n):
    random = np.random.default_rng(0)
    return ferrokern.Network.from_arcs(*random.integers(0, n, (2, 8 * n)), random.random(8 * n))


@pytest.fixture
def on_cpu():
    before = ferrokern.configure()
    ferrokern.configure(backend="cpu", threads=1)
    yield
    ferrokern.configure(**before._asdict())


@pytest.fixture
def interruptible():
    """A process that a shell starts in the background ignores Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("on_cpu", "interruptible")
@pytest.mark.parametrize("work", ["floyd_warshall", "minplus", "network"])
def test_ctrl_c_from_another_thread_stops_the_work(work):
    """The other thread can only run if the GIL is released."""
    matrix, network = np.random.default_rng(0).random((4000, 4000)), tangle(30_000)
    before = matrix.copy()
    solve = {
        "floyd_warshall": lambda: ferrokern.floyd_warshall(matrix, out=matrix),
        "minplus": lambda: ferrokern.minplus(matrix, matrix, matrix),
        "network": network.statistics,
    }[work]
    ferrokern.add([1], [1])
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solve()
    assert_array_equal(matrix, before)
    assert ferrokern.last_report().method is None, "it ran to its end"


@pytest.mark.parametrize(
    "solve",
    [
        lambda progress: tangle(500).distances(progress=progress),
        lambda progress: ferrokern.floyd_warshall(reference.graph(50), progress=progress),
        lambda progress: ferrokern.floyd_warshall([np.eye(2), np.eye(3)], progress=progress),
    ],
)
def test_progress_rises_to_one_and_its_exception_arrives(solve):
    seen = []
    solve(seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == 1
    with pytest.raises(ZeroDivisionError):
        solve(lambda fraction: 1 / 0)


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_children_solve_after_their_parent(start):
    network = tangle(600)
    expected = network.distances(method="dijkstra")
    with multiprocessing.get_context(start).Pool(1) as pool:
        found = pool.apply_async(network.distances, kwds={"method": "dijkstra"}).get(120)
    assert_array_equal(found, expected)
