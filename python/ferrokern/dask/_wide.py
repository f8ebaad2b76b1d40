"""Blocks whose sums have left the range of their type.

Such a sum is harmless if a later round finds a shorter way. So it is kept, and judged at the end.
NumPy passes the calls here on to CuPy for its arrays.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array, no_edge
from .._errors import DistanceOverflowError

# More than the arcs of any path in a dense matrix.
_HEADROOM = 2.0**32
_NAMES = {"int32": "i32", "float32": "f32", "float64": "f64"}


@dataclass(frozen=True)
class Wide:
    cells: Array
    """`float64`, divided by the headroom so that no path overflows."""
    dtype: np.dtype[Any]
    """The type of the weights."""

    def __sizeof__(self) -> int:
        return int(self.cells.nbytes)

    @staticmethod
    def of(block: Array) -> "Wide":
        with np.errstate(under="ignore", invalid="ignore"):
            exact = block.astype(np.float64)
            cells = exact / _HEADROOM
            # The tiniest weights round up, so that no cycle turns negative.
            is_low = cells * _HEADROOM < exact
            cells[is_low] = np.nextafter(cells[is_low], np.inf)
        cells[block == no_edge(block.dtype)] = np.inf
        return Wide(cells, block.dtype)

    def narrowed(self, corner: tuple[int, int]) -> Array:
        is_reached = np.isfinite(self.cells)
        with np.errstate(over="ignore"):
            distances = self.cells * _HEADROOM
            if self.dtype.kind == "i":
                fits = (distances >= -(2**31)) & (distances < no_edge(self.dtype))
            else:
                fits = np.isfinite(distances.astype(self.dtype))
        is_beyond = is_reached & ~fits
        if is_beyond.any():
            down, across = divmod(int(is_beyond.argmax()), is_beyond.shape[1])
            row, col = corner[0] + down, corner[1] + across
            name = _NAMES[self.dtype.name]
            error = DistanceOverflowError(
                f"the distance from vertex {row} to vertex {col} overflows {name}"
            )
            error.cell = row, col
            raise error
        distances[~is_reached] = no_edge(self.dtype)
        return distances.astype(self.dtype)
