"""Rounding rows to small integers, and linear algebra on a grid of int16.

Products of rows on the grid are exact, and twice as fast as in float32. They also keep BLAS out of
the search, whose threads are shared by the whole process and ignore a container's quota.
"""

from typing import Any, NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.search.compiling import kernel
from knn_core.search.storage import readable
from knn_core.search.tiles import TILE_ROWS, pack, pad, tile_of_codes


class Rounded(NamedTuple):
    """Rows of integers, the squared length of each, and how far rounding moved it."""

    rows: Array
    squares: Array
    errors: Floats


def radius(width: int) -> float:
    """Return the longest row that is still shorter than 2**15 once it is rounded."""
    return float(2**15 - 2 - np.sqrt(width))


def round_rows(rows: Array, center: Floats, scale: float, dtype: Any = np.int16) -> Rounded:
    """Round `(rows - center) * scale`, once it is pulled into `dtype`'s range and the ball."""
    count, width = rows.shape
    rounded = Rounded(np.empty(rows.shape, np.int16), np.empty(count, np.int32), np.empty(count))
    _round(readable(rows), center, scale, float(np.iinfo(dtype).max), radius(width), *rounded)
    return rounded._replace(rows=rounded.rows.astype(dtype, copy=False))


def fill_grid(rows: Array) -> Array:
    """Round `rows` to the grid, all scaled alike so that the longest just fits."""
    floats = np.ascontiguousarray(rows, dtype=np.float64)
    longest = np.sqrt(np.einsum("ij,ij->i", floats, floats).max())
    return round_rows(floats, np.zeros(rows.shape[1]), radius(rows.shape[1]) / (longest or 1)).rows


def product(a: Array, b: Array) -> Array:
    """Return `a @ b.T` for rows on the grid. It fits int32, as each is shorter than 2**15."""
    return compare(a, pack(b))[:, : len(b)]


def compare(codes: Array, panels: Array) -> Array:
    """Return the table of what `tiles.py` makes of each row of `codes` and each of `panels`."""
    rows = pad(codes)
    table = np.empty((len(rows), len(panels) * panels.shape[2]), np.int32)
    _compare(rows, panels, table)
    return table[: len(codes)]


def principal_axes(grid: Array, count: int) -> Floats:
    """Return nearly orthonormal rows along which `grid` spreads most, the widest spread first.

    A few rounds of subspace iteration are enough: poor axes cost time, never exactness.
    """
    columns = fill_grid(grid.T)
    axes = grid[:count].astype(np.float64)
    for _ in range(2):
        along = product(fill_grid(axes), grid)
        along = along / np.maximum(np.abs(along).max(axis=1, keepdims=True), 1)
        axes = product(fill_grid(along), columns).astype(np.float64, order="C")
        _make_orthonormal(axes)
    return axes


@kernel
def _make_orthonormal(axes: Floats) -> None:
    """Apply Gram-Schmidt to whole-number rows. One that adds less than a unit becomes zero."""
    for number in range(len(axes)):
        for other in range(number + 1):
            along = 0.0
            for i in range(axes.shape[1]):
                along += axes[number, i] * axes[other, i]
            if other == number:  # Taking this share of itself away leaves length 1, or nothing.
                along = 1 - 1 / np.sqrt(along) if along > 1 else 1.0
            for i in range(axes.shape[1]):
                axes[number, i] -= along * axes[other, i]


@kernel
def _round(
    rows: Array,
    center: Floats,
    scale: float,
    peak: float,
    longest: float,
    rounded: Array,
    squares: Array,
    errors: Floats,
) -> None:
    for row in range(len(rows)):
        shrink = 1.0
        while True:  # The rare row that lies outside the ball takes a second round.
            length = square = error = 0.0
            for i in range(len(center)):
                value = min(max((rows[row, i] - center[i]) * scale, -peak), peak) * shrink
                whole = np.rint(value)
                rounded[row, i] = np.int32(whole)
                length += value * value
                square += whole * whole
                error += (value - whole) ** 2
            if shrink < 1 or np.sqrt(length) <= longest:
                break
            shrink = longest / np.sqrt(length)
        squares[row], errors[row] = square, np.sqrt(error)


@kernel
def _compare(rows: Array, panels: Array, table: Array) -> None:
    for first in range(0, len(rows), TILE_ROWS):
        for panel in range(len(panels)):
            tile_of_codes(rows, first, panels, panel, table)
