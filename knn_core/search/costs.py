"""Rough times in nanoseconds, by which the compiled methods choose their course.

They were measured on an AMD Zen 5. Only their ratios matter, and a wrong choice costs only time.
"""

from math import log, log2

import numpy as np

from knn_core.arrays import Array
from knn_core.metrics import Metric
from knn_core.search.codes import Coder
from knn_core.search.cpu import VECTOR_BYTES
from knn_core.search.tiles import panel_shape

_VECTOR_STEP = 0.135  # One vector instruction of a tile.


def code_pair(coder: Coder) -> float:
    """Return the time to compare the codes of one query and one point."""
    code_bytes: int = coder.width * np.dtype(coder.dtype).itemsize
    return _VECTOR_STEP * (2 + code_bytes) / VECTOR_BYTES


def measured_pair(points: Array, metric: Metric) -> float:
    """Return the time that the scan takes to measure one pair that the codes let through."""
    slow_columns = {"minkowski": 0.8, "cosine": 0.25}
    column = slow_columns.get(metric.name, 0.02 * points.itemsize)
    return float(20 + column * points.shape[1])


def heap_change(k: int) -> float:
    """Return the time to put a neighbor in a heap of k."""
    return 6 * log2(k)


def least_measured(count: int, k: int) -> float:
    """Return how many of `count` points in random order are ever among the k nearest so far."""
    return k * (1 + log(count / k))


def swept_query(points: Array, k: int, together: int) -> float:
    """Return the time that the sweep takes for a query, when it has so many `together`."""
    count, width = points.shape
    idle_lanes = max(1, panel_shape(np.float64)[0] / together)
    pair = 0.5 + _VECTOR_STEP * width * 8 / VECTOR_BYTES
    return float(count * pair * idle_lanes + 30 * k + 2000)
