"""Solves, with results in SciPy's form."""

import math
from typing import Any

import numpy as np
import scipy.sparse.csgraph
from numpy.typing import ArrayLike, NDArray

from .. import _errors, _native, _paths
from .._settings import host_site
from ._graph import Graph

_NO_PREDECESSOR = -9999


class NegativeCycleError(_errors.NegativeCycleError, scipy.sparse.csgraph.NegativeCycleError):  # type: ignore[misc]
    """Both SciPy's exception and ferrokern's, which carries the vertex."""


def _for_scipy(error: _errors.NegativeCycleError) -> NegativeCycleError:
    both = NegativeCycleError(str(error))
    both.vertex = error.vertex
    return both


def _sources(indices: ArrayLike | None, n: int) -> tuple[NDArray[np.uint32], tuple[int, ...]]:
    """The flat list, and the shape that it came in."""
    if indices is None:
        return np.arange(n, dtype=np.uint32), (n,)
    given = np.array(indices, dtype=np.int64)
    flat = given.reshape(-1)
    flat[flat < 0] += n
    # What is still negative is very large without its sign.
    if (flat.view(np.uint64) >= n).any():
        raise ValueError("indices out of range 0...N")
    return flat.astype(np.uint32), given.shape


def _search(
    network: _native.Network, sources: NDArray[np.uint32], n: int, wants_trees: bool, limit: float
) -> list[NDArray[Any]]:
    query = _native.Query(network, sources, None, limit, "auto", None)
    results: list[NDArray[Any]] = [np.empty((len(sources), n))]
    try:
        query.distances(host_site(), results[0], (), ())
    except _errors.NegativeCycleError as error:
        raise _for_scipy(error) from None
    if wants_trees:
        results.append(np.empty((len(sources), n), np.int32))
        query.predecessors(host_site(), results[1])
        if limit < math.inf:
            results[1][results[0] == np.inf] = -1
    return results


def from_each(
    graph: Graph, indices: ArrayLike | None, wants_trees: bool, limit: float = math.inf
) -> Any:
    sources, shape = _sources(indices, graph.n)
    cells = graph.matrix() if indices is None and limit == math.inf else None
    if cells is None:
        results = _search(graph.network(), sources, graph.n, wants_trees, limit)
    else:
        try:
            results = [cells, _paths.solve_copy(cells, wants_trees)]
        except _errors.NegativeCycleError as error:
            raise _for_scipy(error) from None
    distances = results[0].reshape((*shape, graph.n))
    if not wants_trees:
        return distances
    results[1][results[1] < 0] = _NO_PREDECESSOR
    return distances, results[1].reshape(distances.shape)


def from_nearest(
    graph: Graph, indices: ArrayLike | None, wants_trees: bool, limit: float = math.inf
) -> Any:
    n, (sources, _) = graph.n, _sources(indices, graph.n)
    found = _search(graph.network(sources), np.array([n], np.uint32), n + 1, wants_trees, limit)
    distances = found[0][0, :n]
    if not wants_trees:
        return distances
    trees = found[1][0, :n]
    # A source is its own nearest, even if another reaches it by arcs of weight 0.
    trees[sources[distances[sources] == 0]] = n
    is_root = (trees < 0) | (trees == n)
    nearest = np.where(is_root, np.arange(n, dtype=np.int32), trees)
    while not is_root[nearest].all():
        nearest = nearest[nearest]
    nearest[trees < 0] = _NO_PREDECESSOR
    trees[is_root] = _NO_PREDECESSOR
    return distances, trees, nearest
