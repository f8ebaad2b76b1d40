#!/usr/bin/env python3
"""Times `ferrokern.dask` on worker processes of this machine, against the direct call."""

import argparse
import importlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import ferrokern
import ferrokern.dask

Array: TypeAlias = Any
"""Of NumPy, CuPy or Dask."""

SAMPLED_ROWS = 4
RESULT_CELLS = 5 * 10**8
NETWORK_CHUNKS = "auto", "512 MiB"
LEAST_SPEED_UP, MOST_OVERHEAD = 1.7, 1.25


@contextmanager
def workers(count: int, **variables: str) -> Iterator[None]:
    """Workers of one thread each, which keep all their blocks in memory."""
    cluster = LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        preload=["ferrokern.dask"],
        env=variables,
    )
    with cluster, Client(cluster):
        yield


def held(lazy: Array) -> Array:
    """Computes the blocks and leaves them on the workers, as the direct call leaves its result."""
    blocks = lazy.persist()
    wait(blocks)
    return blocks


def sample(result: Array) -> Array:
    rows = result[:: max(1, result.shape[0] // SAMPLED_ROWS)]
    rows = rows.compute() if isinstance(rows, da.Array) else rows
    return np.array(rows.get() if hasattr(rows, "get") else rows)


class Race:
    """Keeps the best time of each way to do one job, and checks that the ways agree."""

    def __init__(self, name: str, runs: int) -> None:
        self.name, self.runs = name, runs
        self.seconds: dict[str, float] = {}
        self.samples: dict[int, Array] = {}

    def time(self, way: str, solve: Callable[[int], Array]) -> None:
        """`solve` gets the number of the run."""
        times = []
        for run in range(self.runs):
            start = time.perf_counter()
            result = solve(run)
            times.append(time.perf_counter() - start)
            found = sample(result)
            self.samples.setdefault(run, found)
            np.testing.assert_allclose(found, self.samples[run], rtol=1e-5)
            del result
            # Workers free their blocks a moment later.
            time.sleep(0.5)
        self.seconds[way] = min(times)
        print(f"{self.name}, {way}: {min(times):.3f} s (slowest {max(times):.3f})", flush=True)

    def compare(self, slow: str, fast: str, least: float = 0, most: float = np.inf) -> None:
        ratio = self.seconds[slow] / self.seconds[fast]
        verdict = "met" if least <= ratio <= most else "MISSED"
        target = f" (target {least or most}: {verdict})" if least or most < np.inf else ""
        print(f"{self.name}, {slow} over {fast}: {ratio:.2f}{target}", flush=True)


def networks(args: argparse.Namespace) -> Callable[[int], ferrokern.Network]:
    """Each run gets a network that no process has analysed yet."""
    tails: Array
    heads: Array
    if args.graph:
        read = ferrokern.read(args.graph)
        tails, heads, weights, count = read.tails, read.heads, read.weights, read.vertices
    else:
        side = 20 if args.smoke else 180
        grid = np.arange(side**2).reshape(side, side)
        starts = np.concatenate([grid[:-1], grid[:, :-1]], axis=None)
        ends = np.concatenate([grid[1:], grid[:, 1:]], axis=None)
        tails, heads = np.concatenate([starts, ends]), np.concatenate([ends, starts])
        weights, count = np.random.default_rng(0).uniform(1, 10, len(tails)), grid.size
    return lambda run: ferrokern.Network.from_arcs(tails, heads, weights * 2**run, vertices=count)


def network_rows(args: argparse.Namespace) -> None:
    network = networks(args)
    n = network(0).vertices
    sources = np.linspace(0, n - 1, min(n, RESULT_CELLS // n), dtype=int)
    race = Race(f"network, {len(sources)} x {n}", args.runs)
    ferrokern.configure(backend="cpu", threads=2)
    race.time("direct", lambda run: network(run).distances(sources))

    def on_workers(chunks: str, run: int) -> Array:
        return held(ferrokern.dask.distances(network(run), sources, chunks=chunks))

    for way, count in (("two workers", 2), ("one worker", 1)):
        with workers(count, FERROKERN_BACKEND="cpu"):
            for chunks in NETWORK_CHUNKS:
                race.time(f"{way} ({chunks})", partial(on_workers, chunks))
    for chunks in NETWORK_CHUNKS:
        race.compare(f"one worker ({chunks})", f"two workers ({chunks})", least=LEAST_SPEED_UP)
        race.compare(f"two workers ({chunks})", "direct", most=MOST_OVERHEAD)


def race_dense(library: str, n: int, side: int, runs: int, most: float = np.inf) -> None:
    """The weights are in place, here and on the workers, before the clock starts."""

    def random_block(block_id: tuple[int, int]) -> Array:
        random = importlib.import_module(library).random.default_rng(n * block_id[0] + block_id[1])
        shape = tuple(sizes[index] for index in block_id)
        return 1 + 999 * random.random(shape, dtype=np.float32)

    (sizes,) = da.empty(n, chunks=side).chunks
    meta = importlib.import_module(library).empty((0, 0), np.float32)
    lazy = da.map_blocks(random_block, chunks=(sizes, sizes), dtype=np.float32, meta=meta)
    weights, blocks = lazy.compute(scheduler="sync"), held(lazy)
    race = Race(f"dense f32 in {library}, n = {n}, chunks of {side}", runs)
    race.time("direct", lambda _: ferrokern.floyd_warshall(weights))
    race.time("Dask", lambda _: held(ferrokern.dask.floyd_warshall(blocks)))
    race.compare("Dask", "direct", most=most)


def dense_rows(args: argparse.Namespace) -> None:
    n = args.n or (100 if args.smoke else 6144)
    ferrokern.configure(backend="cpu", threads=2)
    with workers(2, FERROKERN_BACKEND="cpu"):
        for side in args.chunks or [n // 4]:
            race_dense("numpy", n, side, args.runs, MOST_OVERHEAD)


def finite_sums(block: Array) -> Array:
    means, counts = ferrokern.mean(block, 1, finite_only=True, return_counted=True)
    return (means * counts).get()


def gpu_rows(args: argparse.Namespace) -> None:
    """One worker, whose blocks stay on the GPU."""
    if ferrokern.gpu_count() == 0 or find_spec("cupy") is None:
        print("gpu skipped: it needs a GPU and CuPy")
        return
    cupy, network = importlib.import_module("cupy"), networks(args)

    def row_sums(run: int) -> Array:
        lazy = ferrokern.dask.distances(network(run), chunks="8 GiB", like=cupy.empty(0))
        return lazy.map_blocks(finite_sums, drop_axis=1, meta=np.empty(0)).compute()

    n = args.n or (100 if args.smoke else 32768)
    threads = ferrokern.configure(backend="cuda", threads=os.cpu_count()).threads
    with workers(1, FERROKERN_BACKEND="cuda", FERROKERN_THREADS=str(threads)):
        race = Race(f"row sums, {network(0).vertices} vertices, blocks of 8 GiB", args.runs)
        race.time("statistics", lambda run: network(run).statistics().sum)
        race.time("Dask", row_sums)
        race.compare("Dask", "statistics")
    with workers(1, FERROKERN_BACKEND="cuda", FERROKERN_THREADS=str(threads)):
        for side in args.chunks or [n // 4]:
            race_dense("cupy", n, side, args.runs)


GROUPS = {"network": network_rows, "dense": dense_rows, "gpu": gpu_rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="time just this group")
    parser.add_argument("--graph", type=Path, help="a network's file, in place of a grid of roads")
    parser.add_argument("--n", type=int, help="the vertices of the dense matrix")
    parser.add_argument("--chunks", type=int, nargs="+", help="the sides of its chunks to try")
    parser.add_argument("--runs", type=int, default=3, help="take the best of so many")
    parser.add_argument("--smoke", action="store_true", help="only the smallest sizes")
    args = parser.parse_args()
    for group in args.only or GROUPS:
        GROUPS[group](args)


if __name__ == "__main__":
    main()
