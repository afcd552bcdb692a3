"""int16 codes whose Euclidean distances bound those of the rows. docs/search.md has the proof."""

from collections.abc import Iterator

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.search.compiling import kernel
from knn_core.search.grid import principal_axes, product, radius, squares, to_grid

_SHORT_WIDTHS = (16, 32, 64, 96, 128)


class EuclideanCoder:
    """Rounds rows to a grid. Given `axes`, it keeps the parts along them and the rest's length.

    For any two rows, `|code(a) - code(b)| <= scale * |a - b| + slack`.
    """

    def __init__(self, center: Floats, scale: float, axes: Array | None = None) -> None:
        self._center, self._axes, self.scale = center, axes, scale
        # Rounding moves each of two rows by at most sqrt(columns) / 2. The 1 is for float64.
        self.slack = float(np.sqrt(len(center)) + 1)
        if axes is not None:
            self.slack += np.sqrt(len(axes) + 1)
            # By Gershgorin's theorem, the axes stretch no row once they are shrunk by this.
            self._shrink = 1 / np.sqrt(np.abs(product(axes, axes)).sum(axis=1).max() + 1.0)

    def encode(self, rows: Array) -> tuple[Array, Array]:
        """Return the codes, and as offsets half of their squared lengths, rounded down."""
        codes = to_grid(rows, self._center, self.scale)
        if self._axes is not None:
            grid, codes = codes, np.empty((len(rows), len(self._axes) + 1), np.int16)
            _shorten(squares(grid), product(grid, self._axes).copy(), self._shrink, codes)
        return codes, squares(codes) // 2


def euclidean_coders(sample: Floats, shorten: bool) -> Iterator[EuclideanCoder]:
    """Yield coders that suit rows like `sample`, from the shortest codes to the longest."""
    width = sample.shape[1]
    some = sample[:65]
    center = np.sort(some, axis=0)[len(some) // 2]
    with np.errstate(over="ignore"):
        moved = sample - center
        lengths = np.sort(np.sqrt(np.einsum("ij,ij->i", moved, moved)))
        # A few outliers must not coarsen the grid for all: they are pulled in instead.
        extent = min(lengths[-1], 4 * lengths[len(lengths) * 9 // 10] or np.inf)
    scale = float(radius(width) / extent) if 0 < extent < np.inf else 1.0
    widths = [short for short in _SHORT_WIDTHS if shorten and 2 * short <= width]
    if widths:
        axes = principal_axes(to_grid(sample, center, scale), widths[-1] - 1)
        yield from (EuclideanCoder(center, scale, axes[: short - 1]) for short in widths)
    yield EuclideanCoder(center, scale)


@kernel
def _shorten(squared: Array, products: Array, shrink: float, codes: Array) -> None:
    last = codes.shape[1] - 1
    for row in range(len(codes)):
        rest = np.float64(squared[row])
        for i in range(last):
            along = products[row, i] * shrink
            rest -= along * along
            codes[row, i] = np.int32(np.rint(along))
        codes[row, last] = np.int32(np.rint(np.sqrt(max(rest, 0.0))))
