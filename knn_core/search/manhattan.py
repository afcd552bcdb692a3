"""uint8 codes whose Manhattan distances bound those of the rows. docs/search.md has the proof."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.codes import Codes
from knn_core.search.compiling import kernel
from knn_core.search.grid import fill_grid, product
from knn_core.search.storage import readable

_WIDEST_MATCHED = 2048  # Matching columns takes memory in the square of their number.
_FLOAT_ERROR = 0.5  # The most that float64 moves a code, with room to spare.


class ManhattanCoder:
    """Clips each column to `span` above `low`, adds up each group of columns, and rounds."""

    norm = 1
    dtype: Any = np.uint8

    def __init__(self, low: Floats, span: float, groups: Ints) -> None:
        sizes = np.bincount(groups)
        self._low, self._span, self._groups, self.width = low, span, groups, len(sizes)
        self.scale = float(255 / (span * sizes.max()))

    def encode_points(self, rows: Array) -> Codes:
        """Return the codes, and as offsets minus how far rounding moved each, rounded down."""
        codes, offsets = np.empty((len(rows), self.width), np.uint8), np.empty(len(rows), np.int32)
        _pool(readable(rows), self._low, self._span, self._groups, self.scale, codes, offsets)
        return Codes(codes, offsets, np.full(len(rows), _FLOAT_ERROR))

    def encode_queries(self, rows: Array) -> Codes:
        """Return what `encode_points` does."""
        return self.encode_points(rows)


def manhattan_coders(sample: Array, shorten: bool) -> Iterator[ManhattanCoder]:
    """Yield coders that suit rows like `sample`, the widest first."""
    sample = sample.astype(np.float64)
    ranked = np.sort(sample[:256], axis=0)
    outliers = len(ranked) // 100
    low = ranked[outliers].copy()
    with np.errstate(over="ignore"):
        span = float((ranked[-1 - outliers] - low).max())
        span = span if 1e-300 < span < 1e300 else 1.0
        columns = np.clip(sample - low, 0, span).T / span
    groupings = [np.arange(len(columns))]
    while shorten and len(columns) >= 32 and len(groupings) < 4:
        pairs = _pair_up(columns)
        groupings.append(pairs[groupings[-1]])
        columns = np.add.reduceat(columns[np.argsort(pairs)], np.arange(0, len(columns), 2))
    return (ManhattanCoder(low, span, groups) for groups in groupings)


def _pair_up(columns: Floats) -> Ints:
    """Number the columns in pairs that rise and fall together, so that their sum loses little."""
    if len(columns) > _WIDEST_MATCHED:
        return np.arange(len(columns)) // 2
    grid = fill_grid(columns - columns.mean(axis=1, keepdims=True))
    together = product(grid, grid)
    spread = together.diagonal() + 1.0
    likeness = together / (spread[:, None] + spread)
    order: list[int] = []
    taken = np.zeros(len(columns))  # Minus infinity, once a column has its pair.
    for column in np.argsort(-spread).tolist():
        if not taken[column]:
            taken[column] = -np.inf
            partner = int((likeness[column] + taken).argmax())
            order += [column] if taken[partner] else [column, partner]
            taken[partner] = -np.inf
    return np.argsort(order) // 2


@kernel
def _pool(
    rows: Array, low: Floats, span: float, groups: Ints, scale: float, codes: Array, offsets: Array
) -> None:
    sums = np.empty(codes.shape[1])
    for row in range(len(rows)):
        for group in range(len(sums)):
            sums[group] = 0
        for i in range(len(low)):
            sums[np.uintp(groups[i])] += min(max(rows[row, i] - low[i], 0.0), span)
        error = 0.0
        for group in range(len(sums)):
            code = np.rint(sums[group] * scale)
            error += abs(code - sums[group] * scale)
            codes[row, group] = np.int32(code)
        offsets[row] = -np.int32(np.ceil(error))
