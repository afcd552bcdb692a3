"""Codes whose Euclidean distances bound those of the rows. docs/search.md has the proof."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.fft import dct

from knn_core.arrays import Array, Floats
from knn_core.search.codes import Codes
from knn_core.search.compiling import kernel
from knn_core.search.cpu import BYTE_DOT
from knn_core.search.grid import compare, fill_grid, principal_axes, product, radius, round_rows
from knn_core.search.tiles import INT8_BIAS, pack

_SHORT_WIDTHS = (128, 96, 64, 32, 16)
_INT8_WIDTHS = range(32, 2**14)  # Narrower codes save little. Wider ones could overflow int32.
_HEADROOM = 8  # Of int16's 15 bits, 3 are left for queries that lie outside the points.
_FLOAT_ERROR = 0.01  # The most that float64 moves a row on a grid, with room to spare.


class Projection:
    """Keeps a row's parts along some axes, and the length of the rest. No distance grows."""

    def __init__(self, center: Floats, scale: float, axes: Array) -> None:
        self._center, self._panels, self.scale = center, pack(axes), scale
        self._count = len(axes)
        # By Gershgorin's theorem, the axes stretch no row once they are shrunk by this.
        self._shrink = 1 / np.sqrt(np.abs(product(axes, axes)).sum(axis=1).max() + 1.0)

    def apply(self, rows: Array) -> tuple[Floats, Floats]:
        """Return the short rows, which are `scale` times as large, and the error of each."""
        grid = round_rows(rows, self._center, self.scale)
        short = np.empty((len(rows), self._count + 1))
        _shorten(grid.squares, compare(grid.rows, self._panels), self._shrink, short)
        return short, grid.errors + _FLOAT_ERROR


class EuclideanCoder:
    """Rounds rows like `sample` to `dtype`, after a `projection` if it is given one."""

    norm = 2

    def __init__(self, sample: Array, dtype: Any, projection: Projection | None = None) -> None:
        self._projection, self.dtype = projection, dtype
        rows, _ = self._project(sample)
        self._center, self._stretch = _fit_grid(rows, dtype)
        self.width = rows.shape[1]
        self.scale = self._stretch * (projection.scale if projection else 1)

    def encode_points(self, rows: Array) -> Codes:
        """Return the codes. An offset is half a code's squared length, less what the bias adds."""
        codes = self._encode(rows)
        if self.dtype != np.int8:
            return codes
        sums = np.einsum("ij->i", codes.rows, dtype=np.int32)
        return codes._replace(offsets=codes.offsets - INT8_BIAS * sums)

    def encode_queries(self, rows: Array) -> Codes:
        """Return the codes negated: half a squared distance is both offsets minus the product."""
        codes = self._encode(rows)
        negated = -codes.rows
        if self.dtype == np.int8:
            negated = (negated.view(np.uint8) + INT8_BIAS).view(np.int8)
        return codes._replace(rows=negated)

    def _encode(self, rows: Array) -> Codes:
        short, moved = self._project(rows)
        codes, squares, errors = round_rows(short, self._center, self._stretch, self.dtype)
        rests = short[:, -1] * self._stretch if self._projection else 0.0
        return Codes(codes, squares // 2, errors + moved * self._stretch + _FLOAT_ERROR, rests)

    def _project(self, rows: Array) -> tuple[Array, Floats | float]:
        return self._projection.apply(rows) if self._projection else (rows, 0.0)


def euclidean_coders(sample: Array, shorten: bool) -> Iterator[EuclideanCoder]:
    """Yield coders that suit rows like `sample`. The widest come first, and int8 before int16."""
    some = sample[:128]  # Enough to find the range of the values.

    def of_width(width: int, projection: Projection | None) -> Iterator[EuclideanCoder]:
        if BYTE_DOT and width in _INT8_WIDTHS:
            yield EuclideanCoder(some, np.int8, projection)
        yield EuclideanCoder(some, np.int16, projection)

    yield from of_width(sample.shape[1], None)
    widths = [width for width in _SHORT_WIDTHS if shorten and 2 * width <= sample.shape[1]]
    if not widths:
        return
    center, scale = _fit_grid(some, np.int16)
    axes = principal_axes(round_rows(sample, center, scale).rows, widths[0] - 1)
    for width in widths:
        # Turning the axes among themselves evens out their ranges, so all use the type's bits.
        turned = fill_grid(dct(axes[: width - 1], axis=0, norm="ortho"))
        yield from of_width(width, Projection(center, scale, turned))


def _fit_grid(sample: Array, dtype: Any) -> tuple[Floats, float]:
    """Return a center and a scale with which rows like `sample` use the range of `dtype`."""
    some = sample[:65]
    center = np.sort(some, axis=0)[len(some) // 2].astype(np.float64)
    with np.errstate(over="ignore"):
        moved = sample - center
        if dtype == np.int8:
            # Clipping the largest value of one row in ten loses less than a coarser grid would.
            peaks = np.sort(np.abs(moved).max(axis=1))
            extent = (peaks[len(peaks) * 9 // 10] or peaks[-1]) / np.iinfo(np.int8).max
        else:
            # A few outliers must not coarsen the grid for all: they are pulled in instead.
            lengths = np.sort(np.sqrt(np.einsum("ij,ij->i", moved, moved)))
            usual = lengths[len(lengths) * 9 // 10] or lengths[-1]
            extent = _HEADROOM * usual / radius(len(center))
    return center, float(1 / extent) if 1e-300 < extent < 1e300 else 1.0


@kernel
def _shorten(squares: Array, products: Array, shrink: float, short: Floats) -> None:
    last = short.shape[1] - 1
    for row in range(len(short)):
        rest = np.float64(squares[row])
        for i in range(last):
            along = products[row, i] * shrink
            short[row, i] = along
            rest -= along * along
        short[row, last] = np.sqrt(max(rest, 0.0))
