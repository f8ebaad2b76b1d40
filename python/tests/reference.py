"""Plain NumPy answers, and graphs to ask about."""

import numpy as np


def graph(n, dtype=np.float64, density=0.3, seed=0):
    """Whole weights, so that every order of adding gives the same sums."""
    random = np.random.default_rng(seed)
    gap = 2**31 - 1 if np.dtype(dtype).kind == "i" else np.inf
    weights = random.integers(1, 50, (n, n))
    return np.where(random.random((n, n)) < density, weights, gap).astype(dtype)


def as_floats(matrix):
    return np.where(matrix == 2**31 - 1, np.inf, matrix.astype(np.float64))


def distances(matrix):
    result = as_floats(matrix)
    np.fill_diagonal(result, 0)
    for k in range(len(result)):
        result = np.minimum(result, result[:, [k]] + result[[k]])
    return result


def product(a, b):
    return (a[:, :, None] + b[None]).min(axis=1)


def check_trees(weights, lengths, trees, sources, none=-1):
    """Each predecessor lies on a shortest path, and each walk back ends at the source."""
    for source, row, tree in zip(sources, lengths, trees, strict=True):
        for vertex, before in enumerate(tree):
            assert (before == none) == (vertex == source or row[vertex] == np.inf)
            if before != none:
                assert row[before] + weights[before, vertex] == row[vertex]
                for _ in tree:
                    before = before if before == source else tree[before]
                assert before == source
