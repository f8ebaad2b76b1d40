"""How each of the other libraries adds, takes means, solves graphs and tells the time."""

import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = Any
Call = Callable[[], Array]


class Peer:
    """What the libraries have in common, in NumPy's words."""

    name = "NumPy"
    module = "numpy"
    processor = "cpu"
    operations: tuple[str, ...] = ("add", "mean")

    def __init__(self) -> None:
        self.xp = importlib.import_module(self.module)

    def version(self) -> str:
        return str(sys.modules[self.module.split(".")[0]].__version__)

    def upload(self, values: NDArray[Any]) -> Array:
        return self.xp.asarray(values)

    def download(self, values: Array) -> NDArray[Any]:
        return np.asarray(values)

    def seconds(self, call: Call) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    def add(self, arrays: list[Array], parts: list[slice]) -> Call:
        a, b, out = (array[part] for array, part in zip(arrays, parts, strict=True))
        return lambda: self.xp.add(a, b, out=out)

    def mean(self, padded: Array, cols: int, axis: int | None) -> Call:
        matrix = padded[:, :cols]
        return lambda: matrix.mean(axis=axis)

    def paths(self, weights: Array) -> Call:
        def solve() -> Array:
            d = weights + 0
            for k in range(d.shape[1]):
                self.xp.minimum(d, d[:, :, k, None] + d[:, None, k, :], out=d)
            return d

        return solve


class SciPy(Peer):
    name = "SciPy"
    operations = ("paths",)

    def version(self) -> str:
        return str(importlib.import_module("scipy").__version__)

    def paths(self, weights: Array) -> Call:
        csgraph = importlib.import_module("scipy.sparse.csgraph")
        return lambda: np.stack([csgraph.floyd_warshall(graph) for graph in weights])


class GpuPeer(Peer):
    processor = "gpu"
    operations = ("add", "mean", "paths")


class PyTorch(GpuPeer):
    name = "PyTorch"
    module = "torch"

    def upload(self, values: NDArray[Any]) -> Array:
        return self.xp.asarray(values, device="cuda")

    def download(self, values: Array) -> NDArray[Any]:
        return np.asarray(values.cpu())

    def seconds(self, call: Call) -> float:
        start, end = (self.xp.cuda.Event(enable_timing=True) for _ in range(2))
        # A busy GPU does not wait for Python between the first event and the first kernel.
        self.xp.cuda._sleep(1_000_000)
        start.record()
        call()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3

    def mean(self, padded: Array, cols: int, axis: int | None) -> Call:
        matrix = padded[:, :cols]
        dtype = None if matrix.is_floating_point() else self.xp.float32
        return lambda: matrix.mean(dim=axis, dtype=dtype)


class CuPy(GpuPeer):
    name = "CuPy"
    module = "cupy"

    def __init__(self) -> None:
        super().__init__()
        self.ballast = self.xp.empty(1 << 28, dtype="int32")

    def download(self, values: Array) -> NDArray[Any]:
        return np.asarray(values.get())

    def seconds(self, call: Call) -> float:
        start, end = self.xp.cuda.Event(), self.xp.cuda.Event()
        # Keeps the GPU busy, as for PyTorch.
        self.ballast.fill(1)
        start.record()
        call()
        end.record()
        end.synchronize()
        return float(self.xp.cuda.get_elapsed_time(start, end)) / 1e3


class Jax(GpuPeer):
    """It has neither events nor views: a host clock times it, and slices are compiled in."""

    name = "JAX"
    module = "jax.numpy"

    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__()
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)

    def upload(self, values: NDArray[Any]) -> Array:
        return self.jax.device_put(values, self.jax.devices("gpu")[0])

    def compiled(self, function: Callable[..., Array], *arrays: Array) -> Call:
        jitted = self.jax.jit(function)
        return lambda: jitted(*arrays).block_until_ready()

    def add(self, arrays: list[Array], parts: list[slice]) -> Call:
        return self.compiled(lambda a, b: a[parts[0]] + b[parts[1]], *arrays[:2])

    def mean(self, padded: Array, cols: int, axis: int | None) -> Call:
        return self.compiled(lambda matrix: matrix[:, :cols].mean(axis=axis), padded)

    def paths(self, weights: Array) -> Call:
        def relax(k: Array, d: Array) -> Array:
            return self.xp.minimum(d, d[:, :, k, None] + d[:, None, k, :])

        return self.compiled(lambda d: self.jax.lax.fori_loop(0, d.shape[1], relax, d), weights)


PEERS = {peer.name.lower(): peer for peer in (PyTorch, CuPy, Jax, Peer, SciPy)}
