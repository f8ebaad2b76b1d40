"""The NetworkX backend against the installed NetworkX."""

import os
import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from ferrokern import _networkx

THEIR_TESTS = [
    "shortest_paths.tests.test_dense",
    "shortest_paths.tests.test_dense_numpy",
    "shortest_paths.tests.test_generic",
    "shortest_paths.tests.test_unweighted",
    "shortest_paths.tests.test_weighted",
    "centrality.tests.test_closeness_centrality",
    "centrality.tests.test_harmonic_centrality",
    "tests.test_distance_measures",
    "tests.test_wiener",
]


def test_networkxs_own_tests_pass_and_reach_every_function(tmp_path):
    modules = [f"networkx.algorithms.{name}" for name in THEIR_TESTS]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "networkx_calls", "--pyargs", *modules]
    settings = {
        "NETWORKX_TEST_BACKEND": "ferrokern",
        "NETWORKX_FALLBACK_TO_NX": "True",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr
    assert set((tmp_path / "answered").read_text().split()) == set(_networkx.__all__)


def random_graph(kind, seed):
    """Labels of several types, parallel edges, loops, and some weights missing."""
    random, graph = np.random.default_rng(seed), kind()
    labels = ["a", (1, 2), 7, frozenset(), 2.5, "z", -1]
    graph.add_nodes_from(labels)
    if seed % 2:
        nx.add_cycle(graph, labels, cost=20)
    for u, v, cost in random.integers(0, 7, (9, 3)).tolist():
        graph.add_edge(labels[u], labels[v], **({"cost": cost / 4} if cost != 3 else {}))
    return graph


def outcome(name, graph, **keywords):
    try:
        result = getattr(nx, name)(graph, **keywords)
        result = dict(result) if isinstance(result, Iterator) else result
    except nx.NetworkXException as error:
        return type(error)
    if name == "floyd_warshall_predecessor_and_distance":
        return {node: set(tree) for node, tree in result[0].items()}, result[1]
    return result.tolist() if isinstance(result, np.ndarray) else result


@pytest.mark.parametrize("name", _networkx.__all__)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.filterwarnings("ignore:Note. conversions")
def test_results_agree(name, kind):
    keyword = "distance" if name.endswith("centrality") else "weight"
    for seed in range(4):
        for keywords in [{}] + [{keyword: "cost"}] * (name != "all_pairs_shortest_path_length"):
            expected = outcome(name, random_graph(kind, seed), **keywords)
            found = outcome(name, random_graph(kind, seed), **keywords, backend="ferrokern")
            assert found == (pytest.approx(expected) if name.endswith("centrality") else expected)


def test_whole_weights_give_integers_and_changed_weights_count():
    graph = nx.path_graph(3)
    assert repr(nx.diameter(graph, weight="w", backend="ferrokern")) == "2"
    graph[0][1]["w"] = 0.5
    with pytest.warns(UserWarning, match="cache"):
        assert nx.diameter(graph, weight="w", backend="ferrokern") == 1.5


@pytest.mark.parametrize("weight", [Fraction(1, 3), 2**60, -1, float("nan")])
def test_it_declines_what_it_would_get_wrong(weight):
    with pytest.raises(NotImplementedError):
        nx.diameter(nx.Graph([(0, 1, {"w": weight})]), weight="w", backend="ferrokern")
