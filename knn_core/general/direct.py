"""The general path: measure every distance, a block of queries at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from knn_core.arrays import Floats
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.direct import smallest
from knn_core.search.threads import limit_threads, map_blocks

_BLOCK_CELLS = 2**18  # 2 MB of distances: enough to outweigh a call, and it stays in the cache.
_FEWEST_QUERIES = 8  # Some metrics convert all the points at each call.


class DirectSearch:
    """Compares each query with each point, under any metric."""

    def __init__(self, points: Any, metric: Metric) -> None:
        self.points = _private_floats(points)
        self.metric = metric

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        # A Python function holds the GIL anyway, and may not be safe to call from two threads.
        with limit_threads(1 if self.metric.name == "pyfunc" else None):
            return search_tables(self.between, queries, self.points.shape[0], k)

    def search_self(self, k: int) -> Neighbors:
        """Return the k nearest other points to each point."""
        return self.search(self.points, k + 1).without(np.arange(self.points.shape[0]))

    def between(self, queries: Any) -> Floats:
        """Return the distance from each query to each point."""
        return self.metric.between(queries, self.points)


def _private_floats(points: Any) -> Any:
    """Return a float64 copy. A sparse matrix's own `astype` would also sort it, which is slow."""
    if issparse(points):
        return csr_matrix(points, dtype=np.float64, copy=True)
    return np.array(points, np.float64, order="C")


def search_tables(between: Callable[[Any], Floats], queries: Any, width: int, k: int) -> Neighbors:
    """Keep the k smallest of each row of `between(block of queries)`, which has `width` columns."""

    def search(block: slice) -> Neighbors:
        table = between(queries[block])
        if table.view(np.int64).min() >= 0:  # No sign bit is set, which `smallest` relies on.
            return smallest(table, k)
        order = np.argsort(table, axis=1, kind="stable")[:, :k]
        return Neighbors(np.take_along_axis(table, order, axis=1), order)

    size = max(_FEWEST_QUERIES, _BLOCK_CELLS // width)
    return Neighbors.stack(map_blocks(search, queries.shape[0], size))
