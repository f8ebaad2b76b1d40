"""Floyd-Warshall on dense matrices."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, Place, Progress, as_weights, checked_output, on_host, place_of
from ._errors import Error, InvalidInputError

# Fewer relaxations end within a second. Watching for Ctrl-C would only slow them down.
_WATCHED_ON_HOST = 10**9
_WATCHED_ON_DEVICE = 2 * 10**12

Failures = dict[int, Error]


def floyd_warshall(
    matrix: Array,
    *,
    return_predecessors: bool = False,
    out: Array | None = None,
    method: str = "auto",
    progress: Progress = None,
) -> Any:
    """The shortest distances of a square matrix of weights, in which infinity is no edge.

    `matrix` may also be a batch with three axes, or a list of matrices of any sizes, which gives a
    list. `out=matrix` solves in place. With `return_predecessors` the result is a pair, whose
    second part `path` reads. `progress` is called with the fraction done.

    >>> inf = np.inf
    >>> floyd_warshall([[0, 4, 9], [inf, 0, 3], [inf, inf, 0]])[0]
    array([0., 4., 7.])
    >>> [len(graph) for graph in floyd_warshall([np.ones((2, 2)), np.ones((5, 5))])]
    [2, 5]
    """
    is_list = isinstance(matrix, list | tuple) and (not matrix or _depth(matrix[0]) >= 2)
    if is_list and out is not None:
        raise TypeError("a list of matrices takes no out: pass a batch with three axes")
    with place_of(out, *(matrix if is_list else [matrix])) as place:
        solver = _Solver(place, return_predecessors, method, progress)
        distances, trees, failures = solver.many(matrix) if is_list else solver.one(matrix, out)
    result = (distances, trees) if return_predecessors else distances
    if failures:
        graph = min(failures)
        first = failures[graph]
        error = type(first)(f"graph {graph}: {first}")
        error.vertex, error.cell = first.vertex, first.cell
        error.graph, error.failures, error.result = graph, dict(sorted(failures.items())), result
        raise error
    return result


def _depth(value: Any) -> int:
    if isinstance(value, list | tuple):
        return 1 + _depth(value[0]) if value else 1
    return int(getattr(value, "ndim", 0))


@dataclass
class _Solver:
    place: Place
    wants_trees: bool
    method: str
    progress: Progress

    def square(self, value: Array, name: str, most_axes: int) -> Array:
        array = as_weights(self.place, self.place.take(value, name), name)
        shape = tuple(array.shape)
        if not 2 <= len(shape) <= most_axes or shape[-1] != shape[-2]:
            wanted = "n x n, or count x n x n for a batch" if most_axes == 3 else "n x n"
            raise InvalidInputError(f"{name} has the shape {shape}: pass {wanted}")
        return array

    def solve(self, cells: Any, shape: tuple[int, ...], progress: Progress) -> tuple[Any, Failures]:
        """Solves in place, and returns the predecessors."""
        place, n = self.place, shape[-1]
        batch = (shape[0], n) if len(shape) == 3 else None
        trees = place.empty(shape, np.int32) if self.wants_trees else None
        # A cell costs about 30 relaxations to survey and to copy.
        work = (batch[0] if batch else 1) * n * n * (n + 30) * (3 if self.wants_trees else 1)
        is_long = work > (_WATCHED_ON_DEVICE if place.is_device else _WATCHED_ON_HOST)
        failures = _native.floyd_warshall(
            place.site,
            cells,
            batch,
            None if trees is None else place.fresh(trees),
            self.method,
            (is_long or progress is not None, progress),
        )
        return trees, dict(failures)

    def one(self, value: Array, out: Array | None) -> tuple[Array, Array, Failures]:
        place, matrix = self.place, self.square(value, "matrix", 3)
        shape = tuple(matrix.shape)
        if out is not None:
            given = checked_output(place, out, shape, place.dtype(matrix))
            cells = place.target(given) if place.is_same(given, matrix) else None
            if cells is not None:
                return out, *self.solve(cells, shape, self.progress)
        distances = place.duplicate(matrix)
        trees, failures = self.solve(place.fresh(distances), shape, self.progress)
        return place.deliver(distances, out), trees, failures

    def many(self, values: Sequence[Array]) -> tuple[list[Array], list[Array], Failures]:
        """Solves the graphs of each size and type as one batch."""
        place = self.place
        matrices = [self.square(value, f"matrix {i}", 2) for i, value in enumerate(values)]
        groups: dict[tuple[int, object], list[int]] = defaultdict(list)
        for index, matrix in enumerate(matrices):
            groups[matrix.shape[0], place.dtype(matrix)].append(index)
        distances: list[Array] = [None] * len(matrices)
        trees: list[Array] = [None] * len(matrices)
        failures: Failures = {}
        done, total = 0, sum(len(matrix) ** 3 + 1 for matrix in matrices)
        for (n, _), members in groups.items():
            work = len(members) * (n**3 + 1)
            batch = place.duplicate(place.xp.stack([matrices[index] for index in members]))
            part = _part(self.progress, done, work, total)
            found, failed = self.solve(place.fresh(batch), (len(members), n, n), part)
            failures |= {members[graph]: error for graph, error in failed.items()}
            for results, stacked in ((distances, place.deliver(batch)), (trees, found)):
                for index, result in zip(members, () if stacked is None else stacked, strict=False):
                    results[index] = result
            done += work
        return distances, trees, failures


def _part(progress: Progress, done: int, work: int, total: int) -> Progress:
    if progress is None:
        return None
    return lambda fraction: progress((done + fraction * work) / total)


def path(predecessors: Array, source: int, target: int) -> list[int] | None:
    """The vertices of a shortest path with both ends, or `None` if there is no path.

    `predecessors` is the source's row, or the square matrix of all rows.

    >>> path([-1, 0, 1], 0, 2)
    [0, 1, 2]
    """
    source, target = operator.index(source), operator.index(target)
    shape = np.shape(predecessors)
    if not (len(shape) == 1 or (len(shape) == 2 and shape[0] == shape[1])):
        raise InvalidInputError(f"predecessors has the shape {shape}: pass one row, or n x n")
    if not (0 <= source < shape[0] and 0 <= target < shape[0]):
        raise InvalidInputError(f"pass a source and a target from 0 to {shape[0] - 1}")
    row = on_host(predecessors[source] if len(shape) == 2 else predecessors, "predecessors")
    if source != target and row[target] < 0:
        return None
    vertices = [target]
    while vertices[-1] != source:
        vertices.append(int(row[vertices[-1]]))
        if not 0 <= vertices[-1] < len(row) or len(vertices) > len(row):
            raise InvalidInputError(f"these predecessors do not lead back to vertex {source}")
    return vertices[::-1]
