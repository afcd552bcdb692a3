"""Search in few dimensions: SciPy's k-d tree proposes neighbors, and the metric confirms them."""

import numpy as np
from scipy.spatial import KDTree

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import nearest_norm, reach
from knn_core.search.direct import BLOCK_CELLS, Direct, smallest


def tree_pays(count: int, k: int, metric: Metric) -> bool:
    """Say whether a tree finds k of `count` points sooner than measuring them all."""
    return count > 60 + 16 * k


class Tree:
    """Asks the tree for more than k points, until the last is too far to be a neighbor.

    The tree breaks ties as it likes, and is quick only in three norms. Looking past the k-th
    point settles the ties, and lets one of those norms stand in for any other metric.
    """

    def __init__(self, points: Array, metric: Metric) -> None:
        rows = metric.prepare(points)
        self._metric = metric
        self._norm = nearest_norm(metric, (2, 1, np.inf))
        self._reach = reach(metric, self._norm, rows.shape[1])
        self._tree = KDTree(rows, leafsize=16, balanced_tree=False)
        self._direct = Direct(points, metric)

    def block_size(self, k: int) -> int:
        """Return how many queries to search at a time."""
        return max(1, min(BLOCK_CELLS // k, 8192 // self._tree.m))

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        return self._search(queries, k, 2 * k + 2 if self._metric.name == "minkowski" else k + 1)

    def _search(self, queries: Array, k: int, asked: int) -> Neighbors:
        if not tree_pays(self._tree.n, asked - 1, self._metric):
            return _in_blocks(self._direct, queries, k)
        found, sure = self._propose(self._metric.prepare(queries), k, asked)
        unsure = np.flatnonzero(~sure)
        step = max(1, BLOCK_CELLS // asked)
        for start in range(0, len(unsure), step):
            again = unsure[start : start + step]
            found.distances[again], found.indices[again] = self._search(
                queries[again], k, 3 * asked
            )
        return found

    def _propose(self, queries: Floats, k: int, asked: int) -> tuple[Neighbors, Bools]:
        """Return the best k of the tree's `asked` points, and whether no other could beat them."""
        apart, rows = self._tree.query(queries, asked, p=self._norm)
        rows = np.minimum(rows, self._tree.n - 1)  # The tree lists no point whose norm overflows.
        rows.sort(axis=1)
        distances, places = smallest(self._measure(queries, rows), k)
        last = np.sqrt(distances[:, -1]) if self._metric.name == "cosine" else distances[:, -1]
        sure = np.isfinite(apart[:, -1]) & (
            apart[:, -1] > self._reach.gain * last + self._reach.floor
        )
        return Neighbors(distances, np.take_along_axis(rows, places, axis=1)), sure

    def _measure(self, queries: Floats, rows: Ints) -> Floats:
        points = self._tree.data.take(rows, axis=0)
        return self._metric.paired(queries.T[:, :, None], np.moveaxis(points, 2, 0))


def _in_blocks(direct: Direct, queries: Array, k: int) -> Neighbors:
    step = direct.block_size(k)
    starts = range(0, len(queries), step)
    return Neighbors.stack([direct.search(queries[start : start + step], k) for start in starts])
