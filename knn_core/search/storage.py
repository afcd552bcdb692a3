"""Rows as kernels read them: one layout and three types, so that little has to be compiled."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Pixels, as_rows
from knn_core.search.threads import map_blocks

CACHE_LINE = 64
_BLOCK_CELLS = 2**20  # Enough work to repay handing it to a thread.


def readable(rows: Array) -> Array:
    """Return `rows` read-only and in C order, as uint8, float32 or float64, copied if need be."""
    view = np.ascontiguousarray(rows, _kernel_type(rows)).view()
    view.flags.writeable = False
    return view


def empty_aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """Make an array in which no vector straddles two cache lines, which would cost two loads."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return np.ndarray(shape, dtype, memory, start)


def private_copy(points: ArrayLike) -> Array:
    """Check `points`, and copy them to the form that the scan would convert them to anyway."""
    rows = np.asarray(points)
    if rows.size < _BLOCK_CELLS or rows.ndim != 2 or rows.dtype.kind not in "buif":
        rows = as_rows(rows, "points")
    if rows.dtype != np.uint8 and (small := as_bytes(rows)) is not None:
        return small
    copy = np.empty(rows.shape, _kernel_type(rows))

    def copy_finite(block: slice) -> bool:
        copy[block] = rows[block]
        return rows.dtype.kind != "f" or bool(np.isfinite(copy[block]).all())

    if not all(map_blocks(copy_finite, len(rows), _block_rows(rows))):
        as_rows(copy, "points")  # It raises, and names the cell.
    return readable(copy)


def as_bytes(rows: Array) -> Pixels | None:
    """Return `rows` as uint8 if they are all whole numbers from 0 to 255, as pixels often are."""
    if np.can_cast(rows.dtype, np.uint8):
        return readable(rows)
    small = np.empty(rows.shape, np.uint8)

    def converts(block: slice) -> bool:
        with np.errstate(invalid="ignore"):
            small[block] = rows[block]
        return bool((small[block] == rows[block]).all())

    spread_out = slice(None, None, 1 + len(rows) // 16)  # These few rows settle most cases.
    if converts(spread_out) and all(map_blocks(converts, len(rows), _block_rows(rows))):
        return readable(small)
    return None


def _kernel_type(rows: Array) -> Any:
    return next((t for t in (np.uint8, np.float32) if np.can_cast(rows.dtype, t)), np.float64)


def _block_rows(rows: Array) -> int:
    return max(1, _BLOCK_CELLS // int(rows.shape[1]))
