"""Elementwise addition."""

import numpy as np

from . import _native
from ._arrays import Array, checked_output, place_of
from ._errors import InvalidInputError
from ._settings import host_site

_TYPES = ("uint8", "int32", "int64", "float32", "float64")


def add(a: Array, b: Array, out: Array | None = None) -> Array:
    """The sum of two arrays of one shape. Integers wrap, and `out` may be one of the two.

    >>> add([1.0, 2.0], [10.0, 20.0])
    array([11., 22.])
    """
    # Adding 100 kB takes as long as the general checks would.
    if out is None:
        if (sums := _native.sums(host_site(), a, b)) is not None:
            return sums
    elif (
        type(a) is type(b) is type(out) is np.ndarray
        and a.shape == b.shape == out.shape
        and _native.add(host_site(), a, b, out)
    ):
        return out

    with place_of(out, a, b) as place:
        a, b = place.take(a, "a"), place.take(b, "b")
        shape, dtype = tuple(a.shape), np.result_type(place.dtype(a), place.dtype(b))
        if tuple(b.shape) != shape:
            raise InvalidInputError(
                f"a has the shape {shape} and b {tuple(b.shape)}: pass arrays of one shape"
            )
        if dtype.name not in _TYPES:
            raise TypeError(f"{dtype} cannot be added: pass one of {', '.join(_TYPES)}")
        terms = [place.dense(place.cast(term, dtype)) for term in (a, b)]
        if out is not None:
            target = place.target(checked_output(place, out, shape, dtype), dense=True)
            if target is not None:
                _native.add(place.site, terms[0], terms[1], target)
                return out
            if place.is_device:
                raise ValueError("out has gaps: on the GPU, pass a contiguous array")
        sums = place.empty(shape, dtype)
        _native.add(place.site, terms[0], terms[1], place.fresh(sums))
        return place.deliver(sums, out)
