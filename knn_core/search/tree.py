"""Search in few dimensions: SciPy's k-d tree proposes neighbors, and the metric confirms them."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import nearest_norm, reach
from knn_core.search.direct import BLOCK_CELLS, Direct, smallest

_WIDEST_IN_ORDER = 4  # In more columns the tree adds squares in an order of its own.


def tree_pays(count: int, k: int, metric: Metric) -> bool:
    """Say whether a tree finds k of `count` points sooner than measuring them all."""
    return _first_ask(k, metric) < _most_asked(count, metric)


def _first_ask(k: int, metric: Metric) -> int:
    """Guess how many points must be proposed: more, the less the metric is like a quick norm."""
    if metric.name != "minkowski":
        return k + 1
    return 4 * k + 4 if metric.p < 1 else 3 * k // 2 + 3


def _most_asked(count: int, metric: Metric) -> int:
    """Return how many proposals cost as much as measuring all. Powers make measuring slow."""
    slow = metric.name == "minkowski" and metric.p != 0.5
    return count // (3 if slow else 14)


class Tree:
    """Asks the tree for more than k points, until the last is too far to be a neighbor.

    The tree breaks ties as it likes, and is quick in only three norms. Looking past the k-th
    point settles the ties, and lets one of those norms stand in for any other metric.
    """

    def __init__(self, points: Array, metric: Metric) -> None:
        self._points, self._metric = points, metric
        self._norm = nearest_norm(metric, (2, 1, np.inf))
        self._reach = reach(metric, self._norm, points.shape[1])
        self._tree = KDTree(metric.prepare(points), leafsize=16, balanced_tree=False)
        self._thinned: tuple[int, Ints, Tree] | None = None

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""
        return max(1, min(BLOCK_CELLS // (2 * k), max(256, 2**14 >> self._tree.m)))

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        if self._thinned is not None and self._thinned[0] == k:
            return self._search_thinned(queries, k)
        return self._search(queries, k, _first_ask(k, self._metric))

    def _search(self, queries: Array, k: int, asked: int) -> Neighbors:
        if asked > 3 * _first_ask(k, self._metric) and self._copies_before.max() >= 2 * k:
            return self._search_thinned(queries, k)
        if asked >= _most_asked(self._tree.n, self._metric):
            direct = Direct(self._points, self._metric)
            parts = _split(queries, direct.block_size(k))
            return Neighbors.stack([direct.search(part, k) for part in parts])
        found, sure = self._propose(self._metric.prepare(queries), k, asked)
        for again in _split(np.flatnonzero(~sure), max(1, BLOCK_CELLS // asked)):
            found.distances[again], found.indices[again] = self._search(
                queries[again], k, 3 * asked
            )
        return found

    def _propose(self, queries: Floats, k: int, asked: int) -> tuple[Neighbors, Bools]:
        """Return the best k of the tree's `asked` points, and whether no other could beat them."""
        apart, rows = self._tree.query(queries, asked, p=self._norm)
        distances = apart[:, :k].copy()
        # In the tree's own norm, only a query with ties needs its points put in order.
        again: Ints | slice = slice(None)
        if self._metric.name not in ("cosine", "minkowski") and self._tree.m <= _WIDEST_IN_ORDER:
            again = np.flatnonzero((apart[:, 1:] == apart[:, :-1]).any(axis=1))
        distances[again], rows[again, :k] = self._measure(queries[again], rows[again], k)
        last = np.sqrt(distances[:, -1]) if self._metric.name == "cosine" else distances[:, -1]
        beyond = (apart[:, -1] - self._reach.floor) / self._reach.gain
        sure = np.isfinite(beyond) & (beyond > last)
        return Neighbors(distances, rows[:, :k]), sure

    def _measure(self, queries: Floats, rows: Ints, k: int) -> Neighbors:
        """Return the k nearest of each query's `rows`."""
        rows = np.minimum(rows, self._tree.n - 1)  # The tree lists no point whose norm overflows.
        rows.sort(axis=1)
        points = np.moveaxis(self._tree.data.take(rows, axis=0), 2, 0)
        distances, places = smallest(self._metric.paired(queries.T[:, :, None], points), k)
        return Neighbors(distances, np.take_along_axis(rows, places, axis=1))

    def _search_thinned(self, queries: Array, k: int) -> Neighbors:
        """Search only the first k copies of each point, since no later one can be a neighbor."""
        thinned = self._thinned
        if thinned is None or thinned[0] != k:
            kept = np.flatnonzero(self._copies_before < k)
            thinned = self._thinned = k, kept, Tree(self._points[kept], self._metric)
        _, kept, tree = thinned
        distances, rows = tree.search(queries, k)
        return Neighbors(distances, kept[rows])

    @cached_property
    def _copies_before(self) -> Ints:
        """Count, for each point, the lower rows that equal it."""
        order = np.lexsort(self._tree.data.T)
        ranked, places = self._tree.data[order], np.arange(len(order))
        is_first = np.r_[True, (ranked[1:] != ranked[:-1]).any(axis=1)]
        copies = np.empty_like(order)
        copies[order] = places - np.maximum.accumulate(places * is_first)
        return copies


def _split(rows: Array, size: int) -> list[Array]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
