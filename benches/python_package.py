#!/usr/bin/env python3
"""Times the installed Python package against its targets, from Python objects to Python results."""

import argparse
import importlib
import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import scipy.sparse.csgraph
from scipy.sparse import csr_array

import ferrokern
import ferrokern.csgraph

SAMPLED_NODES = 50


class Row(NamedTuple):
    name: str
    seconds: float
    peer: str
    peer_seconds: float
    most_seconds: float


def best(*calls: Callable[[], object]) -> list[float]:
    """The least time of each. They take turns, so that a busy machine slows them alike."""
    least, rounds, began = [np.inf] * len(calls), 0, time.perf_counter()
    while (spent := time.perf_counter() - began) < 0.15 or (rounds < 3 and spent < 3):
        rounds += 1
        for index, call in enumerate(calls):
            start = time.perf_counter()
            result = call()
            least[index] = min(least[index], time.perf_counter() - start)
            del result
    return least


def race(name: str, ours: Callable[[], Any], peer: str, theirs: Callable[[], Any]) -> Row:
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-4)
    seconds, peer_seconds = best(ours, theirs)
    return Row(name, seconds, peer, peer_seconds, peer_seconds)


def array_rows(args: argparse.Namespace) -> Iterator[Row]:
    for size in [10**5] if args.smoke else [10**5, 10**6, 10**7, 10**8]:
        for dtype in map(np.dtype, ("float32", "float64")):
            shape = (2, size // dtype.itemsize // 125, 125)
            a, b = np.random.default_rng(0).random(shape).astype(dtype)
            name = f"{dtype}/{size // 1000}kB"
            yield race(f"add/{name}", partial(ferrokern.add, a, b), "NumPy", partial(np.add, a, b))
            for axis in (None, 0, 1):
                ours, theirs = partial(ferrokern.mean, a, axis), partial(a.mean, axis)
                yield race(f"mean/{name}/axis={axis}", ours, "NumPy", theirs)


def csgraph_rows(args: argparse.Namespace) -> Iterator[Row]:
    random = np.random.default_rng(0)
    sizes = {"sparse": [10, 100, 1000, 100_000], "dense": [10, 100, 500]}
    cases = [(kind, n) for kind in sizes for n in sizes[kind][: 1 if args.smoke else None]]
    for kind, n in cases:
        graph: Any = 1 + random.random((n, n) if kind == "dense" else 4 * n)
        if kind == "sparse":
            graph = csr_array((graph, tuple(random.integers(0, n, (2, 4 * n), np.int32))), (n, n))
        for count in (1, 10, "all") if n <= 1000 else (1, 10):
            for directed in (True, False):
                indices = np.arange(count) if isinstance(count, int) else None
                ours, theirs = (
                    partial(module.shortest_path, graph, directed=directed, indices=indices)
                    for module in (ferrokern.csgraph, scipy.sparse.csgraph)
                )
                name = f"csgraph/{kind}/{n}/{count}/{'directed' if directed else 'undirected'}"
                yield race(name, ours, "SciPy", theirs)


def closeness_rows(args: argparse.Namespace) -> Iterator[Row]:
    if args.graph:
        network = ferrokern.read(args.graph)
        graph = nx.Graph(zip(network.tails.tolist(), network.heads.tolist(), strict=True))
    else:
        graph = nx.barabasi_albert_graph(100 if args.smoke else 20_000, 4, seed=0)
    nx.config.cache_converted_graphs = False
    ours = partial(nx.closeness_centrality, graph, backend="ferrokern")
    found, (seconds,) = ours(), best(ours)

    # NetworkX searches once from each node, so a sample is timed and scaled up.
    sample = list(graph)[:: max(1, len(graph) // SAMPLED_NODES)]
    start = time.perf_counter()
    expected = [nx.closeness_centrality(graph, node) for node in sample]
    scaled = (time.perf_counter() - start) * len(graph) / len(sample)
    np.testing.assert_allclose([found[node] for node in sample], expected)
    yield Row("closeness", seconds, "NetworkX", scaled, scaled / 200)

    peers: dict[str, Callable[[Any], object]] = {
        "igraph": lambda it: it.Graph.from_networkx(graph).closeness(),
        "rustworkx": lambda it: it.closeness_centrality(it.networkx_converter(graph)),
    }
    for peer, call in peers.items():
        try:
            (peer_seconds,) = best(partial(call, importlib.import_module(peer)))
        except ImportError as error:
            print(f"{peer} skipped: {error}")
        else:
            yield Row("closeness", seconds, peer, peer_seconds, peer_seconds)


def network_seconds(work: dict[str, Any]) -> float:
    arcs = json.loads(Path(work["file"]).read_text())
    tails, heads = np.array(arcs["tails"]), np.array(arcs["heads"])
    weights = np.nan_to_num(np.array(arcs["weights"], dtype=np.float64), nan=np.inf)
    build = partial(ferrokern.Network.from_arcs, tails, heads, weights, vertices=arcs["n"])
    sources, targets = np.array(work["sources"]), np.array(work["targets"])
    return best(lambda: build().distances(sources, targets))[0]


def matrix_seconds(work: dict[str, Any]) -> float:
    """As in Rust, the weights are restored outside the timed span."""
    dtype = {"f32": np.float32, "f64": np.float64, "i32": np.int32}[work["type"]]
    shape = (work["count"], work["n"], work["n"])[work["count"] == 1 :]
    weights = np.random.default_rng(0).uniform(1, 10**6 if dtype == np.int32 else 1000, shape)
    samples = []
    for _ in range(5):
        cells = (weights.round() if work["whole"] else weights).astype(dtype)
        start = time.perf_counter()
        ferrokern.floyd_warshall(cells, out=cells)
        samples.append(time.perf_counter() - start)
    return min(samples)


def rust_rows(args: argparse.Namespace) -> Iterator[Row]:
    for row in map(json.loads, args.rust.read_text().splitlines() if args.rust else []):
        name, work, seconds = row["name"], row.get("work") or {}, row["seconds"]
        measure = {"network": network_seconds, "paths": matrix_seconds}.get(work.get("op", ""))
        if measure and name.startswith("cpu/") and not name.endswith("/matrix"):
            yield Row(name, measure(work), "Rust", seconds, max(1.05 * seconds, seconds + 20e-6))


GROUPS = {
    "arrays": array_rows,
    "csgraph": csgraph_rows,
    "closeness": closeness_rows,
    "rust": rust_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="time just this group")
    parser.add_argument("--graph", type=Path, help="the network for closeness, such as CA-CondMat")
    parser.add_argument("--rust", type=Path, help="written by the `speed` benchmark's --out")
    parser.add_argument("--smoke", action="store_true", help="only the smallest sizes")
    args = parser.parse_args()
    ferrokern.configure(backend="cpu")
    print("Milliseconds, and in brackets the peer's time over ferrokern's")
    for row in (row for group in args.only or GROUPS for row in GROUPS[group](args)):
        print(
            f"{row.name:40} {row.seconds * 1e3:10.4g}  {row.peer} {row.peer_seconds * 1e3:.4g}",
            f"({row.peer_seconds / row.seconds:.2f})",
            "met" if row.seconds <= row.most_seconds else "MISSED",
            flush=True,
        )


if __name__ == "__main__":
    main()
