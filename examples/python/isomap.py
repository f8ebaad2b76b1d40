"""Isomap unrolls a curved sheet of points. Its slow step is the geodesics: the distances along a
graph that joins each point to its nearest neighbours."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import KernelPCA
from sklearn.neighbors import kneighbors_graph

import ferrokern


def isomap(points: NDArray[np.float64], neighbours: int = 10) -> NDArray[np.float64]:
    graph = kneighbors_graph(points, neighbours, mode="distance")
    geodesics = ferrokern.Network(graph, directed=False).distances()
    return np.asarray(KernelPCA(2, kernel="precomputed").fit_transform(-0.5 * geodesics**2))


if __name__ == "__main__":
    points, turns = make_swiss_roll(2000, random_state=0)
    agreement = abs(np.corrcoef(isomap(points)[:, 0], turns)[0, 1])
    print(f"The first coordinate follows the roll with a correlation of {agreement:.3f}.")
