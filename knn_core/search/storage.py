"""Rows as kernels read them: one layout and three types, so that little has to be compiled."""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Pixels, as_rows


def readable(rows: Array) -> Array:
    """Return `rows` read-only and in C order, as uint8, float32 or float64, copied if need be."""
    kind = next((t for t in (np.uint8, np.float32) if np.can_cast(rows.dtype, t)), np.float64)
    view = np.ascontiguousarray(rows, kind).view()
    view.flags.writeable = False
    return view


def private_copy(points: ArrayLike) -> Array:
    """Check `points`, and copy them to the form that the search would convert them to anyway."""
    rows = as_rows(points, "points")
    small = as_bytes(rows)
    kept = readable(rows) if small is None else small
    return readable(kept.copy()) if np.may_share_memory(kept, rows) else kept


def as_bytes(rows: Array) -> Pixels | None:
    """Return `rows` as uint8 if they are all whole numbers from 0 to 255, as pixels often are."""
    if np.can_cast(rows.dtype, np.uint8):
        return readable(rows)
    small = np.empty(rows.shape, np.uint8)
    step = max(16, 2**16 // rows.shape[1])
    with np.errstate(invalid="ignore"):
        for start in range(0, len(rows), step):
            block = slice(start, start + step)
            small[block] = rows[block]
            if (small[block] != rows[block]).any():
                return None
    return readable(small)
