"""Short uint8 codes whose Manhattan distances are lower bounds on those of the rows."""

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.compiling import kernel


class ManhattanCoder:
    def __init__(self, sample: Floats, levels: int) -> None:
        width = sample.shape[1]
        self._low = np.quantile(sample[:256], 0.01, axis=0, method="lower")
        high = np.quantile(sample[:256], 0.99, axis=0, method="higher")
        with np.errstate(over="ignore"):
            self._span = float((high - self._low).max())
        if not 1e-300 < self._span < 1e300:
            self._span = 1.0
        self._groups = np.arange(width)
        pooled = np.ascontiguousarray(
            np.clip(sample[:512] - self._low, 0, self._span).T / self._span, np.float32
        )
        for _ in range(levels):
            pairs = _pair(pooled)
            self._groups = pairs[self._groups]
            merged = np.zeros((pairs.max() + 1, pooled.shape[1]), np.float32)
            np.add.at(merged, pairs, pooled)
            pooled = merged
        self.width = len(pooled)
        self.scale = 255 / (self._span * 2**levels)
        self.slack = 1.0

    def encode(self, rows: Array) -> tuple[Array, Array]:
        codes, offsets = np.empty((len(rows), self.width), np.uint8), np.empty(len(rows), np.int32)
        _pool(rows, self._low, self._span, self._groups, self.scale, codes, offsets)
        return codes, offsets


def _pair(columns: Array) -> Ints:
    from scipy.spatial.distance import cdist

    centered = columns - columns.mean(axis=1, keepdims=True)
    apart = cdist(centered, centered, "sqeuclidean")
    size = np.square(centered).sum(axis=1)
    apart /= size[:, None] + size + 1e-9
    np.fill_diagonal(apart, np.inf)
    pairs = np.full(len(columns), -1)
    number = 0
    for column in np.argsort(-size):
        if pairs[column] < 0:
            both = (
                [column, apart[column].argmin()] if np.isfinite(apart[column].min()) else [column]
            )
            pairs[both] = number
            apart[:, both] = np.inf
            number += 1
    return pairs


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
