"""Hands the C library device pointers and streams of PyTorch and CuPy. Needs a GPU.

Usage: frameworks.py LIBFERROKERN.SO pytorch|cupy
"""

import ctypes
import importlib
import sys
from ctypes import c_int32, c_size_t, c_void_p
from types import ModuleType
from typing import Any

# A tensor of PyTorch or an array of CuPy. Neither is installed where this is type-checked.
Array = Any

FK_EACH_ROW = 1
ROWS, COLS, STRIDE = 300, 201, 256


class Error(ctypes.Structure):
    _fields_ = (("status", c_int32), ("driver_code", c_int32), ("message", ctypes.c_char * 248))


def call(name: str, stream: int, *arguments: object) -> None:
    error = Error()
    function = ctypes.CDLL(sys.argv[1])[f"fk_cuda_{name}"]
    if function(None, c_void_p(stream), *arguments, ctypes.byref(error)) != 0:
        raise RuntimeError(f"{name}: {error.message.decode()}")


def address(array: Array) -> c_void_p:
    return c_void_p(array.__cuda_array_interface__["data"][0])


def check_operations(xp: ModuleType, stream: int, field: Array) -> None:
    """Nothing here synchronizes between the framework's work and ours: the stream orders it."""
    pitch = c_size_t(STRIDE * 8)
    for _ in range(50):
        field = (field * 7 + 3) % 1009
    flat = field.reshape(-1)
    sums = xp.zeros_like(flat[1:])
    call("add_f64", stream, c_size_t(len(sums)), address(flat), address(flat[1:]), address(sums))
    assert bool((sums == flat[:-1] + flat[1:]).all())

    window = field[:, 3 : 3 + COLS]
    means = xp.zeros_like(flat[:ROWS])
    shape = (c_size_t(ROWS), c_size_t(COLS))
    call("mean_f64", stream, *shape, address(window), pitch, FK_EACH_ROW, address(means))
    assert bool(xp.allclose(means, window.mean(1), rtol=1e-12, atol=0))

    dist = window[:COLS]
    expected = dist + 0
    expected.reshape(-1)[:: COLS + 1] = 0
    for k in range(COLS):
        expected = xp.minimum(expected, expected[:, k : k + 1] + expected[k : k + 1])
    call("floyd_warshall_f64", stream, c_size_t(COLS), address(dist), pitch, None)
    assert bool((dist == expected).all())


def check_pytorch() -> None:
    torch = importlib.import_module("torch")
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        field = torch.arange(ROWS * STRIDE, dtype=torch.float64, device="cuda")
        check_operations(torch, stream.cuda_stream, field.reshape(ROWS, STRIDE))


def check_cupy() -> None:
    cupy = importlib.import_module("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        field = cupy.arange(ROWS * STRIDE, dtype=cupy.float64)
        check_operations(cupy, stream.ptr, field.reshape(ROWS, STRIDE))


if __name__ == "__main__":
    {"pytorch": check_pytorch, "cupy": check_cupy}[sys.argv[2]]()
