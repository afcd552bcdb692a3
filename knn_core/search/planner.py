"""Choose the method for each search, and keep what was built for it.

Every method gives the same answers, so each threshold here costs only time. They lie about where
two methods took equally long in `python -m benchmarks.search.shapes`. The compiled methods import
Numba, so each is imported only when it is chosen.
"""

import sys
from collections.abc import Callable
from functools import partial
from threading import RLock
from time import perf_counter_ns
from typing import Protocol

import numpy as np

from knn_core.arrays import Array, Progress
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import BOUNDED_METRICS, VECTOR_METRICS
from knn_core.search.direct import Direct
from knn_core.search.storage import readable
from knn_core.search.tree import Tree, tree_pays

_TINY_WORK = 600_000  # Pairs times (columns + 10): about a quarter of a millisecond.
_WIDEST_COMPILED = 2**22  # Sums of codes must fit int32.
_ALWAYS_TREE_COLUMNS, _EVER_TREE_COLUMNS = 4, 15
# Work within these limits is light: it is over long before a compiler would be.
_LIGHT_POINTS, _LIGHT_PAIRS, _LIGHT_QUERIES_IN_PLANE = 20_000, 2_000_000, 100_000
_LARGEST_BOX_TREE_K = 1024  # Its rankings take time in the square of k.
_IMAGE_SET_CELLS = 2 * 10**7  # So many bytes get short codes at once, which take far less memory.
_TRIAL_QUERIES = 32
_MANY_QUERIES = 10**6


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
        self._verdicts: dict[tuple[int, int], Method] = {}

    def expect_many(self) -> None:
        """Choose from now on as if there had been many queries."""
        self._asked += _MANY_QUERIES

    def choose(self, queries: Array, k: int, progress: Progress | None) -> Method:
        """Return the method that should be quickest, built and ready."""
        count, width = self._points.shape
        self._asked += len(queries)
        tiny = len(queries) * count * (width + 10) < _TINY_WORK
        if tiny or self._metric.name not in BOUNDED_METRICS or width > _WIDEST_COMPILED:
            return Direct(self._points, self._metric)
        if width == 2 and count <= _LIGHT_POINTS and len(queries) <= _LIGHT_QUERIES_IN_PLANE:
            return self._for_light_work(k, progress)
        if width > _EVER_TREE_COLUMNS:
            return self._scan_or_sweep(queries, k, progress)
        light = count <= _LIGHT_POINTS and len(queries) * count < _LIGHT_PAIRS
        if light and not _box_tree_is_compiled() and self._has_few_ties():
            return self._for_light_work(k, progress)
        return self._in_few_columns(queries, k, progress)

    def _for_light_work(self, k: int, progress: Progress | None) -> Method:
        """Never wait for a compiler, and use compiled code only where it gives the same bits."""
        same_bits = self._metric.name in ("euclidean", "manhattan", "chebyshev")
        small_k = k <= min(_LARGEST_BOX_TREE_K, len(self._points) // 2)
        if same_bits and small_k and _box_tree_is_compiled():
            return self._tree(k, progress)
        if tree_pays(len(self._points), k, self._metric):
            return self._scipy_tree()
        return Direct(self._points, self._metric)

    def _has_few_ties(self) -> bool:
        """Guess from some values. SciPy's tree must be asked again after a tie at the k-th."""
        values = self._points[:: 1 + len(self._points) // 32]
        return self._metric.name != "cosine" and len(np.unique(values)) > values.size // 2

    def _in_few_columns(self, queries: Array, k: int, progress: Progress | None) -> Method:
        from knn_core.search import costs

        points = self._points
        sweeping = costs.swept_query(points, self._metric, len(queries))
        saving = sweeping + costs.swept_neighbors(points, k) - costs.tree_query(points, k)
        if saving * self._asked < costs.tree_building(points):
            return self._scan_or_sweep(queries, k, progress)
        if points.shape[1] <= _ALWAYS_TREE_COLUMNS:
            return self._tree(k, progress)
        # A verdict holds until k or the number of queries has doubled.
        occasion = k.bit_length(), self._asked.bit_length()
        if occasion not in self._verdicts:
            self._verdicts[occasion] = self._quicker_of_scan_and_tree(queries, k, progress)
        return self._verdicts[occasion]

    def _quicker_of_scan_and_tree(
        self, queries: Array, k: int, progress: Progress | None
    ) -> Method:
        """Try both on a few queries: their speed depends on how the points really spread."""
        from knn_core.search import costs

        trial = queries[:: max(1, len(queries) // _TRIAL_QUERIES)][:_TRIAL_QUERIES]
        scan = self._scan_or_sweep(queries, k, progress)
        scanning = _nanoseconds_a_query(scan, trial, k)
        saving = scanning - costs.tree_query(self._points, k)
        if saving * self._asked < costs.tree_building(self._points):
            return scan
        tree = self._tree(k, progress)
        return tree if _nanoseconds_a_query(tree, trial, k) < scanning else scan

    def _scan_or_sweep(self, queries: Array, k: int, progress: Progress | None) -> Method:
        """Sweep until the time that codes would have saved repays their making."""
        from knn_core.search import costs
        from knn_core.search.scan import build_scan
        from knn_core.search.sweep import Sweep

        points, metric = self._points, self._metric
        sweeping = costs.swept_query(points, metric, len(queries))
        saving = sweeping - costs.scanned_query(points, metric, k)
        many_images = points.dtype == np.uint8 and points.size > _IMAGE_SET_CELLS
        building = costs.scan_building(points, metric)
        if saving < 0 or (saving * self._asked < building and not many_images):
            return self._keep("sweep", lambda: Sweep(readable(points), metric))
        on_full_codes = self._asked * len(points) * costs.full_code_pair(points)
        shorten = many_images or on_full_codes > 2 * costs.shortening(points)
        build = partial(build_scan, points, metric, queries, shorten, progress)
        if not shorten:
            return self._keep("scan", build)
        self._built.pop("scan", None)
        return self._keep("short scan", build)

    def _tree(self, k: int, progress: Progress | None) -> Method:
        if self._metric.name not in VECTOR_METRICS or k > _LARGEST_BOX_TREE_K:
            return self._scipy_tree()
        from knn_core.search.box_tree import BoxTree

        return self._keep("box tree", lambda: BoxTree(self._points, self._metric, progress))

    def _scipy_tree(self) -> Method:
        return self._keep("SciPy's tree", lambda: Tree(self._points, self._metric))

    def _keep(self, name: str, build: Callable[[], Method]) -> Method:
        if method := self._built.get(name):
            return method
        with self._building:
            method = self._built[name] = self._built.get(name) or build()
        return method


def _box_tree_is_compiled() -> bool:
    is_compiled = getattr(sys.modules.get("knn_core.search.box_tree"), "is_compiled", None)
    return is_compiled is not None and bool(is_compiled())


def _nanoseconds_a_query(method: Method, queries: Array, k: int) -> float:
    """Time a search. A first one, of one query, takes any wait for the compiler."""
    method.search(queries[:1], k)
    start = perf_counter_ns()
    method.search(queries, k)
    return (perf_counter_ns() - start) / len(queries)
