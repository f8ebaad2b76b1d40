"""A NetworkX graph as a network."""

from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import LARGEST_EXACT
from .._network import Network


class Converted:
    """The network of a graph, whose vertices are the places of its nodes in `nodes`.

    `weight` is the name of an attribute, a function as NetworkX takes one, or `None`.
    """

    def __init__(
        self,
        graph: Any,
        weight: Any,
        *,
        reverse: bool = False,
        may_be_negative: bool = False,
        missing: float = 1,
    ) -> None:
        rows = dict(graph.adjacency())
        self.nodes: list[Hashable] = list(rows)
        self.places = {node: place for place, node in enumerate(self.nodes)}
        degrees = np.fromiter(map(len, rows.values()), np.intp, len(rows))
        tails = np.arange(len(rows), dtype=np.uint32).repeat(degrees)
        neighbours = chain.from_iterable(rows.values())
        heads = np.fromiter(map(self.places.__getitem__, neighbours), np.uint32, len(tails))
        weights, self.is_whole = None, isinstance(missing, int)
        if weight is not None:
            given = _weights(
                rows, weight, missing, graph.is_multigraph(), reverse and graph.is_directed()
            )
            if any(value is None for value in given):
                is_shown = np.array([value is not None for value in given])
                tails, heads = tails[is_shown], heads[is_shown]
                given = [value for value in given if value is not None]
            weights, self.is_whole = _numbers(given, may_be_negative)
        if reverse:
            tails, heads = heads, tails
        self.network = Network.from_arcs(tails, heads, weights, vertices=len(rows))

    def vertices(self, nodes: Iterable[Hashable]) -> NDArray[np.uint32]:
        return np.fromiter(map(self.places.__getitem__, nodes), np.uint32)

    def lengths(self, distances: NDArray[Any]) -> list[Any]:
        """Finite distances as Python's numbers, which are integers if all weights are."""
        lengths: list[Any] = (distances.astype(np.int64) if self.is_whole else distances).tolist()
        return lengths


def _weights(
    rows: dict[Any, Any], weight: Any, missing: float, is_multigraph: bool, is_reversed: bool
) -> list[Any]:
    if callable(weight):
        arcs = ((u, v, data) for u, row in rows.items() for v, data in row.items())
        return [weight(v, u, data) if is_reversed else weight(u, v, data) for u, v, data in arcs]
    edges = chain.from_iterable(row.values() for row in rows.values())
    if is_multigraph:
        return [min(data.get(weight, missing) for data in keyed.values()) for keyed in edges]
    return [data.get(weight, missing) for data in edges]


def _numbers(given: list[Any], may_be_negative: bool) -> tuple[NDArray[np.float64], bool]:
    """The weights, and whether they are integers. It declines what floats would get wrong."""
    types = set(map(type, given))
    is_whole = all(issubclass(kind, int | np.integer) for kind in types)
    if not all(issubclass(kind, int | float | np.integer | np.floating) for kind in types):
        raise NotImplementedError("ferrokern takes only integers and floats as weights")
    if is_whole and sum(abs(int(value)) for value in given) > LARGEST_EXACT:
        raise NotImplementedError("ferrokern cannot add integers this large exactly")
    weights = np.array(given, dtype=np.float64)
    if not np.isfinite(weights).all():
        raise NotImplementedError("ferrokern takes only finite weights from NetworkX")
    if not may_be_negative and (weights < 0).any():
        raise NotImplementedError("NetworkX does not define this function for negative weights")
    return weights, is_whole
