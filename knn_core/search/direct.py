"""Search by measuring every distance. It needs no preparation, so it wins on small work."""

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors

BLOCK_CELLS = 2**16
"""How many distances a block holds: few enough to stay in a core's cache."""


class Direct:
    """Compares each query with each point."""

    def __init__(self, points: Array, metric: Metric) -> None:
        self._points, self._metric = points, metric

    def block_size(self, k: int) -> int:
        """Return how many queries to search at a time."""
        return max(1, BLOCK_CELLS // len(self._points))

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        step = max(1, 16 * BLOCK_CELLS // queries.shape[1])  # Bounds the float64 copy of points.
        parts = [
            self._metric.between(queries, self._points[start : start + step])
            for start in range(0, len(self._points), step)
        ]
        return smallest(parts[0] if len(parts) == 1 else np.hstack(parts), k)


def smallest(table: Floats, k: int) -> Neighbors:
    """Return each row's k smallest distances and their columns, as a stable sort would.

    NumPy sorts integers several times faster than it argsorts. Floats from 0 up have the order of
    their bits, so each distance lends its lowest bits to its column, and those keys are sorted.
    The few rows in which the lost bits mattered are then sorted again.

    >>> smallest(np.array([[2.0, 1.0, 2.0, 1.0]]), 3).indices.tolist()
    [[1, 3, 0]]
    """
    count, width = table.shape
    low_bits = (1 << width.bit_length()) - 1
    keys = table.view(np.int64) & ~low_bits
    keys |= np.arange(width)
    if width > max(64, 2 * k):
        keys.partition(k, axis=1)
        keys = keys[:, : k + 1]
    keys.sort(axis=1)
    columns = (keys[:, :k] & low_bits).astype(np.intp, copy=False)
    distances = table.take(columns + width * np.arange(count)[:, None])

    wrong = (distances[:, 1:] < distances[:, :-1]).any(axis=1)
    if k < width:
        close = np.flatnonzero((keys[:, k - 1] ^ keys[:, k]) <= low_bits)
        last = distances[close, -1:]
        wrong[close] |= (table[close] < last).sum(axis=1) > (distances[close] < last).sum(axis=1)
    if wrong.any():
        distances[wrong], columns[wrong] = _smallest_in_full(table[wrong], k, low_bits)
    return Neighbors(distances, columns)


def _smallest_in_full(table: Floats, k: int, low_bits: int) -> Neighbors:
    """Sort by key, and then stably by distance, which is quick on what is nearly in order."""
    keys = np.sort(table.view(np.int64) & ~low_bits | np.arange(table.shape[1]), axis=1)
    contenders = (keys <= keys[:, k - 1 : k] | low_bits).sum(axis=1).max()
    columns = (keys[:, :contenders] & low_bits).astype(np.intp, copy=False)
    order = np.argsort(np.take_along_axis(table, columns, axis=1), axis=1, kind="stable")
    columns = np.take_along_axis(columns, order[:, :k], axis=1)
    return Neighbors(np.take_along_axis(table, columns, axis=1), columns)
