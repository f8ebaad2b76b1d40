"""The number of bonds between any two atoms, for a batch of molecules that stays on the GPU. Graph
transformers use it to bias their attention."""

import torch

import ferrokern


def rings(sizes: list[int], device: str) -> torch.Tensor:
    """The bonds of ring molecules, each padded with lone atoms to the size of the largest."""
    atoms = torch.arange(max(sizes), device=device)
    size = torch.tensor(sizes, device=device)[:, None, None]
    bonds = ((atoms[:, None] + 1) % size == atoms) & (atoms[:, None] < size)
    return bonds | bonds.mT


def hops(bonds: torch.Tensor) -> torch.Tensor:
    weights = torch.where(bonds, 1.0, torch.inf)
    ferrokern.floyd_warshall(weights, out=weights)
    return weights


if __name__ == "__main__":
    batch = hops(rings([3 + index % 38 for index in range(10_000)], "cuda"))
    print(f"Distances of the shape {tuple(batch.shape)} are on {batch.device}.")
