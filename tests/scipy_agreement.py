#!/usr/bin/env python3
"""Holds libferrokern.so against SciPy on random graphs. FERROKERN_BACKEND picks the back end."""

import argparse
import ctypes
import os
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import NegativeCycleError, floyd_warshall

Matrix = NDArray[np.float64]

FK_OK, FK_NEGATIVE_CYCLE = 0, 4
TYPES = {"f32": "float32", "f64": "float64", "i32": "int32"}
NO_INTEGER_EDGE = np.iinfo(np.int32).max


class FkError(ctypes.Structure):
    _fields_ = (
        ("status", ctypes.c_int32),
        ("driver_code", ctypes.c_int32),
        ("message", ctypes.c_char * 248),
    )


@dataclass
class Graph:
    type: str
    # Infinity means no edge. Each weight is one that the type holds.
    weights: Matrix
    # Relative. It is 0 where no sum is rounded.
    tolerance: float
    traits: list[str]


def random_graph(rng: np.random.Generator, largest: int) -> Graph:
    n = int(np.exp(rng.uniform(np.log(2), np.log(largest + 1))))
    type_name, tolerance, traits = str(rng.choice(list(TYPES))), 0.0, []

    def has(trait: str, chance: float) -> bool:
        if chosen := rng.random() < chance:
            traits.append(trait)
        return chosen

    # Light weights are solved in 16 bits, and the middle ones overflow that on long paths.
    weights = rng.integers(0, rng.choice([4, 100, 4000, 20_000]), (n, n)).astype(np.float64)
    arcs = rng.random((n, n)) < rng.choice([0.5 / n, 1.5 / n, 4 / n, 0.3, 1])
    if has("long paths", 0.3):
        arcs[np.arange(n - 1), np.arange(1, n)] = True
    if has("zero cycles", 0.4):
        for _ in range(1 + n // 10):
            cycle = rng.choice(n, min(n, int(rng.integers(2, 6))), replace=False)
            arcs[cycle, np.roll(cycle, 1)], weights[cycle, np.roll(cycle, 1)] = True, 0
    if has("disconnected", 0.3):
        part = np.arange(n) * 3 // n
        arcs &= part[:, None] == part
    if has("negative arcs", 0.4):
        # Adding the height that each arc climbs leaves the weight of every cycle as it was.
        heights = rng.integers(0, 5000, n)
        weights += heights - heights[:, None]
        if has("a negative cycle", 0.1):
            arcs[0, -1] = arcs[-1, 0] = True
            weights[0, -1] = -weights[-1, 0] - 1
    elif type_name != "i32" and has("rounded sums", 0.4):
        weights = (weights * rng.random((n, n))).astype(TYPES[type_name]).astype(np.float64)
        tolerance = n * float(np.finfo(TYPES[type_name]).eps)
    if type_name != "i32" and has("tiny weights", 0.2):
        weights *= 2.0**-50
    order = rng.permutation(n) if has("shuffled", 0.8) else np.arange(n)
    return Graph(type_name, np.where(arcs, weights, np.inf)[order][:, order], tolerance, traits)


def scipy_distances(weights: Matrix) -> Matrix | None:
    """None for a negative cycle. The input is sparse: the dense form drops zero and tiny arcs."""
    arcs = np.nonzero(np.isfinite(weights))
    try:
        return np.asarray(floyd_warshall(csr_array((weights[arcs], arcs), shape=weights.shape)))
    except NegativeCycleError:
        return None


def solve(library: ctypes.CDLL, graph: Graph, predecessors: NDArray[Any] | None) -> Matrix | None:
    """None for a negative cycle."""
    no_edge = NO_INTEGER_EDGE if graph.type == "i32" else np.inf
    cells = np.where(np.isfinite(graph.weights), graph.weights, no_edge)
    cells = np.ascontiguousarray(cells, TYPES[graph.type])
    error = FkError()
    status = library[f"fk_floyd_warshall_{graph.type}"](
        None,
        ctypes.c_size_t(len(cells)),
        cells.ctypes,
        ctypes.c_size_t(cells.strides[0]),
        None if predecessors is None else predecessors.ctypes,
        ctypes.byref(error),
    )
    if status == FK_NEGATIVE_CYCLE:
        return None
    assert status == FK_OK, error.message.decode()
    return np.where(cells == no_edge, np.inf, cells).astype(np.float64)


def check_walks(graph: Graph, distances: Matrix, predecessors: NDArray[Any]) -> None:
    """Every walk back ends at its source, uses real arcs and adds up."""
    n = len(distances)
    source, vertex = np.indices((n, n))
    walks = np.isfinite(distances) & (source != vertex)
    assert (predecessors[~walks] == -1).all(), "a pair with no path has a predecessor"
    assert ((predecessors >= 0) & (predecessors < n))[walks].all(), "a path has no predecessor"
    back = np.where(walks, predecessors, vertex)
    length = np.where(walks, graph.weights[back, vertex], 0)
    # Each step doubles the number of arcs that `back` and `length` span.
    for _ in range(n.bit_length()):
        length, back = length + length[source, back], back[source, back]
    assert (back == source)[walks].all(), "a walk never reaches its source"
    np.testing.assert_allclose(length[walks], distances[walks], rtol=graph.tolerance)


def check(library: ctypes.CDLL, graph: Graph) -> None:
    expected = scipy_distances(graph.weights)
    for predecessors in (None, np.full(graph.weights.shape, -2, np.int32)):
        actual = solve(library, graph, predecessors)
        if actual is None or expected is None:
            assert actual is expected, "only one of the two finds a negative cycle"
            continue
        np.testing.assert_allclose(actual, expected, rtol=graph.tolerance)
        if predecessors is not None:
            check_walks(graph, expected, predecessors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libferrokern.so")
    parser.add_argument("--graphs", type=int, default=1000)
    parser.add_argument("--largest", type=int, default=300, help="the most vertices")
    args = parser.parse_args()
    library = ctypes.CDLL(args.library.resolve())
    traits: Counter[str] = Counter()
    failed = 0
    for seed in range(args.graphs):
        graph = random_graph(np.random.default_rng(seed), args.largest)
        traits.update([graph.type, *graph.traits])
        try:
            check(library, graph)
        except AssertionError as error:
            failed += 1
            if failed <= 5:
                print(f"graph {seed}, {graph.type}, n = {len(graph.weights)}, {graph.traits}:")
                print("   ", " ".join(str(error).split())[:300])
    backend = os.environ.get("FERROKERN_BACKEND", "auto")
    print(f"Back end {backend};", ", ".join(f"{trait} {n}" for trait, n in sorted(traits.items())))
    print(f"scipy: {args.graphs - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
