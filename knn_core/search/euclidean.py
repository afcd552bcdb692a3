"""Short int16 codes whose Euclidean distances are lower bounds on those of the rows."""

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.search.compiling import kernel
from knn_core.search.tiles import TILE_ROWS, pack, pad, tile_store


class EuclideanCoder:
    """Rounds rows to a grid inside a ball, and may then keep only their principal axes.

    For any two rows, `|code(a) - code(b)| <= scale * |a - b| + slack`. docs/search.md has the proof.
    """

    def __init__(self, sample: Floats, axes: int) -> None:
        width = sample.shape[1]
        self._center = np.quantile(sample[:128], 0.5, axis=0, method="lower")
        with np.errstate(over="ignore"):
            lengths = np.sqrt(np.square(sample - self._center).sum(axis=1))
            extent = min(lengths.max(), 4 * np.quantile(lengths, 0.9, method="higher"))
        self.scale = _radius(width) / extent if 0 < extent < np.inf else 1.0
        self.slack = np.sqrt(width) + 1
        self.width = width
        self._axes = None
        if axes + 1 < width:
            whole = _normalized(_principal_axes(self._to_grid(sample), axes))
            self._axes = pack(whole)
            self._count = axes
            gram = _product(whole, self._axes)
            self._shrink = 1 / np.sqrt(np.abs(gram).sum(axis=1).max() + 1.0)
            self.slack += np.sqrt(axes + 1)
            self.width = axes + 1

    def encode(self, rows: Array) -> tuple[Array, Array]:
        """Return the codes, and half of each code's squared length, rounded down."""
        codes = self._to_grid(rows)
        if self._axes is not None:
            grid, codes = codes, np.empty((len(rows), self.width), np.int16)
            _shorten(_squares(grid), _product(grid, self._axes), self._shrink, codes)
        return codes, _squares(codes) // 2

    def _to_grid(self, rows: Array) -> Array:
        return _to_grid(rows, self._center, self.scale)


def _radius(width: int) -> float:
    return float(2**15 - 2 - np.sqrt(width))


def _to_grid(rows: Array, center: Floats, scale: float) -> Array:
    grid = np.empty(rows.shape, np.int16)
    rows = np.ascontiguousarray(rows).view()
    rows.flags.writeable = False
    _round_into_ball(rows, center, scale, _radius(rows.shape[1]), grid)
    return grid


def _normalized(rows: Array) -> Array:
    rows = np.asarray(rows, dtype=np.float64)
    longest = np.sqrt(np.einsum("ij,ij->i", rows, rows).max())
    return _to_grid(rows, np.zeros(rows.shape[1]), _radius(rows.shape[1]) / (longest or 1))


def _principal_axes(grid: Array, count: int) -> Floats:
    columns = _normalized(grid.T)
    axes = _orthonormal(grid[:count].astype(np.float64))
    for _ in range(3):
        along = _product(grid, pack(_normalized(axes)))[:, :count].T
        along = along / np.maximum(np.abs(along).max(axis=1, keepdims=True), 1)
        axes = _orthonormal(_product(columns, pack(_normalized(along)))[:, :count].T)
    return axes


def _orthonormal(rows: Array) -> Floats:
    axes = np.array(rows, dtype=np.float64, order="C")
    for number, axis in enumerate(axes):
        earlier = axes[:number]
        axis -= np.einsum("i,ij", np.einsum("ij,j", earlier, axis), earlier)
        length = np.sqrt(np.einsum("i,i", axis, axis))
        axis *= 1 / length if length > 1 else 0
    return axes


def _product(grid: Array, panels: Array) -> Array:
    padded = pad(grid)
    out = np.empty((len(padded), len(panels) * panels.shape[2]), np.int32)
    _multiply(padded, panels, out)
    return out[: len(grid)]


def _squares(grid: Array) -> Array:
    out = np.empty(len(grid), np.int32)
    _square(grid, out)
    return out


@kernel
def _multiply(grid: Array, panels: Array, out: Array) -> None:
    for first in range(0, len(grid), TILE_ROWS):
        for panel in range(len(panels)):
            tile_store(grid, first, panels, panel, out)


@kernel
def _square(grid: Array, out: Array) -> None:
    for row in range(len(grid)):
        total = np.int32(0)
        for i in range(grid.shape[1]):
            total = np.int32(total + grid[row, i] * grid[row, i])
        out[row] = total


@kernel
def _round_into_ball(rows: Array, center: Floats, scale: float, radius: float, grid: Array) -> None:
    moved = np.empty(len(center))
    for row in range(len(rows)):
        total = 0.0
        for i in range(len(center)):
            moved[i] = min(max((rows[row, i] - center[i]) * scale, -radius), radius)
            total += moved[i] * moved[i]
        shrink = radius / max(np.sqrt(total), radius)
        for i in range(len(center)):
            grid[row, i] = np.int32(np.rint(moved[i] * shrink))


@kernel
def _shorten(squares: Array, products: Array, shrink: float, codes: Array) -> None:
    last = codes.shape[1] - 1
    for row in range(len(codes)):
        rest = np.float64(squares[row])
        for i in range(last):
            along = products[row, i] * shrink
            rest -= along * along
            codes[row, i] = np.int32(np.rint(along))
        codes[row, last] = np.int32(np.rint(np.sqrt(max(rest, 0.0))))
