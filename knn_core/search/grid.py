"""Linear algebra on an int16 grid.

Products of rows on the grid are exact, and twice as fast as in float32. They also keep BLAS out of
the search, whose threads are shared by the whole process and ignore a container's quota.
"""

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.search.compiling import kernel
from knn_core.search.storage import readable
from knn_core.search.tiles import TILE_ROWS, pack, pad, tile_store


def radius(width: int) -> float:
    """Return the longest row that is still shorter than 2**15 after two roundings."""
    return float(2**15 - 2 - np.sqrt(width))


def to_grid(rows: Array, center: Floats, scale: float) -> Array:
    """Round `(rows - center) * scale` to int16, first pulling each row into the grid's ball."""
    grid = np.empty(rows.shape, np.int16)
    _round_into_ball(readable(rows), center, scale, radius(rows.shape[1]), grid)
    return grid


def fill_grid(rows: Array) -> Array:
    """Round `rows` to the grid, all scaled alike so that the longest just fits."""
    floats = np.ascontiguousarray(rows, dtype=np.float64)
    longest = np.sqrt(np.einsum("ij,ij->i", floats, floats).max())
    return to_grid(floats, np.zeros(rows.shape[1]), radius(rows.shape[1]) / (longest or 1))


def product(a: Array, b: Array) -> Array:
    """Return `a @ b.T` for rows on the grid. It fits int32, as each is shorter than 2**15."""
    rows, panels = pad(a), pack(b)
    out = np.empty((len(rows), len(panels) * panels.shape[2]), np.int32)
    _multiply(rows, panels, out)
    return out[: len(a), : len(b)]


def squares(grid: Array) -> Array:
    """Return each row's squared length."""
    out = np.empty(len(grid), np.int32)
    _square(grid, out)
    return out


def principal_axes(grid: Array, count: int) -> Array:
    """Return, on the grid, nearly orthogonal rows of equal length along which `grid` spreads most.

    A few rounds of subspace iteration are enough: poor axes cost time, never exactness.
    """
    columns = fill_grid(grid.T)
    axes = grid[:count]
    for _ in range(2):
        along = product(fill_grid(axes), grid)
        along = along / np.maximum(np.abs(along).max(axis=1, keepdims=True), 1)
        axes = _orthonormal(product(fill_grid(along), columns))
    return fill_grid(axes)


def _orthonormal(rows: Array) -> Floats:
    """Apply Gram-Schmidt to whole-number rows. One that adds less than a unit becomes zero."""
    axes = np.array(rows, dtype=np.float64, order="C")
    for number, axis in enumerate(axes):
        earlier = axes[:number]
        axis -= np.einsum("i,ij", np.einsum("ij,j", earlier, axis), earlier)
        length = np.sqrt(np.einsum("i,i", axis, axis))
        axis *= 1 / length if length > 1 else 0
    return axes


@kernel
def _round_into_ball(rows: Array, center: Floats, scale: float, limit: float, grid: Array) -> None:
    moved = np.empty(len(center))
    for row in range(len(rows)):
        total = 0.0
        for i in range(len(center)):
            moved[i] = min(max((rows[row, i] - center[i]) * scale, -limit), limit)
            total += moved[i] * moved[i]
        shrink = limit / max(np.sqrt(total), limit)
        for i in range(len(center)):
            grid[row, i] = np.int32(np.rint(moved[i] * shrink))


@kernel
def _multiply(rows: Array, panels: Array, out: Array) -> None:
    for first in range(0, len(rows), TILE_ROWS):
        for panel in range(len(panels)):
            tile_store(rows, first, panels, panel, out)


@kernel
def _square(grid: Array, out: Array) -> None:
    for row in range(len(grid)):
        total = np.int32(0)
        for i in range(grid.shape[1]):
            total = np.int32(total + grid[row, i] * grid[row, i])
        out[row] = total
