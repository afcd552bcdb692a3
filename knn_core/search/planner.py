"""Choose the method for each search, and keep what was built for it.

Every method gives the same answers, so each threshold here costs only time. They lie about where
two methods took equally long in `python -m benchmarks.search.shapes`. The compiled methods import
Numba, so each is imported only when it is chosen.
"""

from collections.abc import Callable
from threading import RLock
from time import perf_counter
from typing import Protocol

import numpy as np

from knn_core.arrays import Array, Progress
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import BOUNDED_METRICS, VECTOR_METRICS
from knn_core.search.direct import Direct
from knn_core.search.storage import readable
from knn_core.search.tree import Tree, tree_pays

_TINY_WORK = 600_000  # Pairs times (columns + 10): about a third of a millisecond.
_FIRST_QUERIES = 4  # These cost less to measure than the points do to prepare.
_WIDEST_SCAN = 2**22  # Sums of codes must fit int32.
_ALWAYS_TREE_COLUMNS, _EVER_TREE_COLUMNS = 4, 15
_FEW_POINTS = 20_000  # On these SciPy's tree spares light work the wait for a compiler.
_LIGHT_PAIRS = 2_000_000
_LIGHT_NEIGHBORS = 10**7  # In up to four columns.
_TREE_QUERIES = 200  # With fewer, even the sweep is done before a tree is built.
_TREE_SECONDS_A_POINT = 1e-7  # To build it.
_TRIAL_QUERIES = 16


class Method(Protocol):
    """One way to search. All give the same answers."""

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""


class Planner:
    """Knows one set of points, and how many queries they have had."""

    def __init__(self, points: Array, metric: Metric) -> None:
        self._points, self._metric = points, metric
        self._built: dict[str, Method] = {}
        self._building = RLock()
        self._asked = 0
        self._winners: dict[int, Method] = {}  # Of the trials, by the size of k.

    def choose(self, queries: Array, k: int, progress: Progress | None) -> Method:
        """Return the method that should be quickest, built and ready."""
        width = self._points.shape[1]
        self._asked += len(queries)
        if self._should_measure_all(len(queries), k):
            return Direct(self._points, self._metric)
        if width > _EVER_TREE_COLUMNS:
            return self._scan_or_sweep(queries, k, progress)
        if self._is_light(len(queries), k):
            return self._scipy_tree()
        if width <= _ALWAYS_TREE_COLUMNS:
            return self._tree(progress)
        if self._asked < _TREE_QUERIES:
            return self._scan_or_sweep(queries, k, progress)
        return self._quicker_of_scan_and_tree(queries, k, progress)

    def _should_measure_all(self, queries: int, k: int) -> bool:
        (count, width), name = self._points.shape, self._metric.name
        if name not in BOUNDED_METRICS or width > _WIDEST_SCAN:
            return True
        if queries * count * (width + 10) < _TINY_WORK:
            return True
        if width <= _EVER_TREE_COLUMNS and not tree_pays(count, k, self._metric):
            return True
        needs_no_converting = self._points.dtype == np.float64 and name != "cosine"
        return self._asked <= _FIRST_QUERIES and bool(needs_no_converting)

    def _is_light(self, queries: int, k: int) -> bool:
        count, width = self._points.shape
        if count > _FEW_POINTS:
            return False
        if width <= _ALWAYS_TREE_COLUMNS:
            return queries * k < _LIGHT_NEIGHBORS
        return queries * len(self._points) < _LIGHT_PAIRS

    def _quicker_of_scan_and_tree(
        self, queries: Array, k: int, progress: Progress | None
    ) -> Method:
        """Try both on a few queries: a tree's speed depends on how the points really spread."""
        if k.bit_length() in self._winners:
            return self._winners[k.bit_length()]
        trial = queries[:: max(1, len(queries) // _TRIAL_QUERIES)]
        scan = self._scan_or_sweep(queries, k, progress)
        scan_seconds = _seconds(scan, trial, k)
        if scan_seconds * self._asked / len(trial) < _TREE_SECONDS_A_POINT * len(self._points):
            return scan
        tree = self._tree(progress)
        winner = tree if _seconds(tree, trial, k) < scan_seconds else scan
        if len(trial) >= _TRIAL_QUERIES:
            self._winners[k.bit_length()] = winner
        return winner

    def _scan_or_sweep(self, queries: Array, k: int, progress: Progress | None) -> Method:
        from knn_core.search.scan import build_scan, scan_pays
        from knn_core.search.sweep import Sweep

        points, metric = self._points, self._metric
        if scan_pays(points, metric, len(queries), k):
            return self._keep("scan", lambda: build_scan(points, metric, queries, progress))
        return self._keep("sweep", lambda: Sweep(readable(points), metric))

    def _tree(self, progress: Progress | None) -> Method:
        if self._metric.name not in VECTOR_METRICS:
            return self._scipy_tree()
        from knn_core.search.box_tree import BoxTree

        return self._keep("box tree", lambda: BoxTree(self._points, self._metric, progress))

    def _scipy_tree(self) -> Method:
        return self._keep("SciPy's tree", lambda: Tree(self._points, self._metric))

    def _keep(self, name: str, build: Callable[[], Method]) -> Method:
        if name not in self._built:
            with self._building:
                if name not in self._built:
                    self._built[name] = build()
        return self._built[name]


def _seconds(method: Method, queries: Array, k: int) -> float:
    method.search(queries[:1], k)  # Compiles it, if need be.
    start = perf_counter()
    method.search(queries, k)
    return perf_counter() - start
