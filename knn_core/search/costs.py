"""Rough times in nanoseconds, by which the compiled methods choose their course.

They were measured on an AMD Zen 5. Only their ratios matter, and a wrong choice costs only time.
"""

from math import ceil, log

import numpy as np

from knn_core.arrays import Array
from knn_core.metrics import Metric
from knn_core.search.bounds import VECTOR_METRICS
from knn_core.search.cpu import BYTE_DOT, VECTOR_BYTES
from knn_core.search.tiles import panel_shape

LARGEST_RANKING = 2 * VECTOR_BYTES
"""For more neighbors the sweep keeps an unsorted list, which NumPy cuts back at times."""

_TILE_BYTE = 0.135 / VECTOR_BYTES  # A tile takes 0.135 ns for each vector that it compares.


def code_pair(code_bytes: int) -> float:
    """Return the time to compare the codes of one query and one point."""
    return _TILE_BYTE * (2 + code_bytes)


def full_code_pair(points: Array) -> float:
    """Return that time for codes with all the columns."""
    return code_pair(points.shape[1] * (1 if BYTE_DOT else 2))


def measured_pair(points: Array, metric: Metric) -> float:
    """Return the time that the scan takes to measure one pair that the codes let through."""
    slow_columns = {"minkowski": 0.8, "cosine": 0.2}
    column = slow_columns.get(metric.name, 0.02 * points.itemsize)
    return float(15 + column * points.shape[1])


def scanned_query(points: Array, metric: Metric, k: int) -> float:
    """Return the time that the scan takes for a query, with good codes of all the columns."""
    count, width = points.shape
    if guessing_pays(points, metric):
        measured = 4 * k + 8
    else:
        measured = int(1.5 * _ever_nearest(count, k)) + panel_shape(np.int16)[0]
    ranking = (
        _ranked_neighbor(k) * measured if k > LARGEST_RANKING else 0
    )  # Else both methods rank.
    measuring = measured * measured_pair(points, metric)
    return float(count * full_code_pair(points) + measuring + ranking + 2 * width)


def guessing_pays(points: Array, metric: Metric) -> bool:
    """Say whether a sample's guess at the k-th distance spares the scan more than it costs."""
    return bool(metric.p == 2 and len(points) >= 256 and points.shape[1] >= 48)


def scan_building(points: Array, metric: Metric) -> float:
    """Return the time to try out full codes and to make them."""
    count, width = points.shape
    cell = 0.6 if metric.name == "euclidean" else 1.2
    return float(500_000 + count * (8 + cell * width) + 4 * min(count, 1024) * width)


def shortening(points: Array) -> float:
    """Return the further time to find and try out short codes."""
    return float(min(40_000 * points.shape[1], 30_000_000) + 0.2 * points.size)


def swept_query(points: Array, metric: Metric, together: int) -> float:
    """Return the time that the sweep takes for a query, when it has so many `together`."""
    count, width = points.shape
    reading = 5 + width * (0.5 if metric.name == "cosine" else 0.2)
    if metric.name in VECTOR_METRICS:
        measuring = min(_in_tiles(together, width), _one_by_one(together, width))
    else:
        measuring = together * measured_pair(points, metric)
    return float(count * (reading + measuring) / together)


def tree_building(points: Array) -> float:
    """Return the time to build a tree of boxes."""
    return float(300_000 + len(points) * (80 + 10 * points.shape[1]))


def tree_query(points: Array, k: int) -> float:
    """Return the least time that a tree takes for a query."""
    return float(50 * points.shape[1] + k * min(20 + _ranked_neighbor(k), 150))


def swept_neighbors(points: Array, k: int) -> float:
    """Return the time that the sweep takes to keep a query's neighbors, beyond measuring them."""
    return _ever_nearest(len(points), k) * (10 + _ranked_neighbor(min(k, LARGEST_RANKING)) / 2)


def tiles_pay(queries: int, width: int) -> bool:
    """Say whether so many queries fill enough of a tile's lanes."""
    return _in_tiles(queries, width) < _one_by_one(queries, width)


def _ever_nearest(count: int, k: int) -> float:
    """Return how many points, met in random order, are at some time among the k nearest so far."""
    return k * (1 + log(count / k))


def _ranked_neighbor(k: int) -> float:
    return 3 + k * 4 / VECTOR_BYTES


def _in_tiles(queries: int, width: int) -> float:
    lanes, _ = panel_shape(np.float64)
    return 0.7 * queries + lanes * ceil(queries / lanes) * 8 * width * _TILE_BYTE


def _one_by_one(queries: int, width: int) -> float:
    return queries * (4 + 3 * 8 * width * _TILE_BYTE)
