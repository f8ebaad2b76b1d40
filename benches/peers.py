#!/usr/bin/env python3
"""Times other libraries on the rows of a results file of the `speed` benchmark.

PyTorch, CuPy and JAX take the GPU's rows, and NumPy and SciPy the CPU's. See README.md.
"""

import argparse
import json
import os
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from libraries import PEERS, Array, Call, Peer, SciPy
from numpy.typing import NDArray

Record = dict[str, Any]

DTYPES = {"u8": "uint8", "i32": "int32", "i64": "int64", "f32": "float32", "f64": "float64"}
AXES = {"all": None, "rows": 1, "columns": 0}
# Inputs repeat with this prime period, so that a gigabyte is quick to make.
PERIOD = 1_000_003
# How many times as fast as a peer ferrokern should be, on the rows whose names begin so.
TARGETS = [("PyTorch", "gpu/add/f32", 1), ("NumPy", "cpu/", 1), ("SciPy", "cpu/paths/", 20)]


@dataclass
class Job:
    call: Call
    # Part of the result, and what it must be.
    probe: Any
    expected: NDArray[Any]
    tolerance: float = 0.0


def random_array(peer: Peer, work: Record, length: int, seed: int) -> Array:
    period = (1 + 99 * np.random.default_rng(seed).random(PERIOD)).astype(DTYPES[work["type"]])
    if work.get("whole"):
        period = period.round()
    return peer.xp.tile(peer.upload(period), (-(-length // PERIOD),))[:length]


def add_job(peer: Peer, work: Record) -> Job:
    parts = [slice(offset, offset + work["len"]) for offset in work["offsets"]]
    arrays = [random_array(peer, work, part.stop, seed) for seed, part in enumerate(parts)]
    a, b = (peer.download(arrays[index][-1000:]) for index in range(2))
    return Job(peer.add(arrays, parts), np.s_[-1000:], a + b)


def mean_job(peer: Peer, work: Record) -> Job:
    rows, cols, axis = work["rows"], work["cols"], AXES[work["over"]]
    padded = random_array(peer, work, rows * work["pitch"], 0).reshape(rows, -1)
    # A million random values tell the mean of all to well within the tolerance.
    parts = {None: np.s_[: 1 + PERIOD // cols, :cols], 1: np.s_[-1, :cols], 0: np.s_[:, cols - 1]}
    expected = np.asarray(peer.download(padded[parts[axis]]).mean(dtype="float64"))
    return Job(peer.mean(padded, cols, axis), () if axis is None else -1, expected, 5e-3)


def paths_job(peer: Peer, work: Record) -> Job:
    count, n = work["count"], work["n"]
    weights = random_array(peer, work, count * n * n, 0).reshape(count, n, n)
    weights = weights * peer.upload(1 - np.eye(n, dtype=DTYPES[work["type"]]))
    last = peer.download(weights[-1]).astype("float64")
    # Bellman and Ford's search from the last vertex of the last graph.
    known, better = None, last[-1]
    while known is None or (better < known).any():
        known, better = better, (better[:, None] + last).min(axis=0)
    return Job(peer.paths(weights), np.s_[-1, -1], known, 1e-5)


JOBS = {"add": add_job, "mean": mean_job, "paths": paths_job}


def measure(peer: Peer, job: Job) -> float:
    """The median of a few calls, or on the CPU the time of one that takes seconds."""
    start = time.perf_counter()
    result = job.call()
    first = time.perf_counter() - start
    np.testing.assert_allclose(peer.download(result[job.probe]), job.expected, rtol=job.tolerance)
    if peer.processor == "cpu" and first > 1:
        return first
    samples = [peer.seconds(job.call)]
    while len(samples) < 15 and sum(samples) < 0.15:
        samples.append(peer.seconds(job.call))
    return statistics.median(samples)


def takes(peer: Peer, row: Record, largest_graph: int) -> bool:
    work = row.get("work")
    if not work or work["op"] not in peer.operations:
        return False
    if not row["name"].startswith(peer.processor + "/"):
        return False
    # SciPy solves everything in f64, at one speed.
    if isinstance(peer, SciPy) and (work["type"] != "f64" or work.get("whole")):
        return False
    return bool(work.get("n", 0) <= largest_graph)


def comparison(peer: Peer, row: Record, seconds: float) -> str:
    ratio, verdict = seconds / row["seconds"], ""
    for name, rows, target in TARGETS:
        if name == peer.name and row["name"].startswith(rows):
            verdict = f", target {target} {'met' if ratio >= target else 'MISSED'}"
    return f"{peer.name} {seconds * 1e3:.5g} ({ratio:.2f}{verdict})"


def start(names: list[str]) -> list[Peer]:
    peers = []
    for name in names:
        try:
            peer = PEERS[name]()
            peer.upload(np.zeros(1))
            print(f"{peer.name} {peer.version()}")
            peers.append(peer)
        except Exception as error:  # Each library has its own for a missing GPU.
            print(f"{PEERS[name].name} skipped: {error}")
    return peers


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by the benchmark's --out")
    parser.add_argument("filters", nargs="*", help="time only rows whose names contain one")
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: all")
    parser.add_argument("--largest-graph", type=int, default=4096, metavar="N")
    parser.add_argument("--out", type=Path, default=os.devnull, help="write JSON lines here")
    args = parser.parse_args()
    rows = [json.loads(line) for line in args.results.read_text().splitlines()]
    peers, failed = start(args.peer or list(PEERS)), 0
    print("Milliseconds, and in brackets each peer's time over ferrokern's")
    with args.out.open("w", buffering=1) as out:
        for row in rows:
            if not any(part in row.get("name", "") for part in args.filters or [""]):
                continue
            cells = []
            for peer in (peer for peer in peers if takes(peer, row, args.largest_graph)):
                try:
                    seconds = measure(peer, JOBS[row["work"]["op"]](peer, row["work"]))
                except Exception as error:  # One failure must not cost the other figures.
                    cells.append(f"{peer.name} FAILED ({' '.join(str(error).split())[:200]})")
                    failed += 1
                    continue
                cells.append(comparison(peer, row, seconds))
                record = {"name": row["name"], "by": peer.name, "seconds": seconds}
                print(json.dumps(record), file=out)
            if cells:
                print(f"{row['name']:35} {row['seconds'] * 1e3:.4g}", *cells, sep="  ", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
