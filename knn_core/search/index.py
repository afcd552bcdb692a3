"""The one entry point to exact search, and the choice among its methods."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from threading import RLock
from time import perf_counter
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Progress, as_rows, check_k, part_of
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import BOUNDED_METRICS
from knn_core.search.direct import Direct
from knn_core.search.storage import private_copy
from knn_core.search.threads import allowed_threads, limit_threads, map_blocks
from knn_core.search.tree import Tree, tree_pays

_ALWAYS_TREE_COLUMNS = 4
_OFTEN_TREE_COLUMNS = 6
_EVER_TREE_COLUMNS = 15
_WIDEST_SCAN = 2**22  # Sums of codes must fit int32.


class Method(Protocol):
    """One way to search. All give the same answers."""

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""


class Index:
    """Finds the nearest of a fixed set of points. Equal distances go to the lower row.

    `points` must not change afterwards, unless `copy` is true. Whatever speeds up a search is
    built when first needed, and kept. Any number of threads may search at once.

    >>> Index([[0, 0], [3, 4], [1, 0]]).search([[0, 0]], k=2)
    Neighbors(distances=array([[0., 1.]]), indices=array([[0, 2]]))
    """

    def __init__(
        self, points: ArrayLike, metric: Metric = EUCLIDEAN, *, copy: bool = False
    ) -> None:
        self.points = private_copy(points) if copy else as_rows(points, "points")
        self.metric = metric
        self._built: dict[str, Method] = {}
        self._building = RLock()
        self._asked = 0

    def __len__(self) -> int:
        return len(self.points)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.metric)

    def search(
        self,
        queries: ArrayLike,
        k: int,
        progress: Progress | None = None,
        *,
        n_jobs: int | None = None,
    ) -> Neighbors:
        """Return the k nearest points to each query.

        `progress` hears the share done, on the calling thread, and cancels by raising. `n_jobs`
        caps this call's threads: `None` and -1 mean every core, -2 all but one.
        """
        rows = as_rows(queries, "queries", self.points.shape[1])
        check_k(k, len(self))
        with limit_threads(n_jobs):
            return self._search(rows, int(k), progress)

    def search_self(
        self, k: int, progress: Progress | None = None, *, n_jobs: int | None = None
    ) -> Neighbors:
        """Return the k nearest other points to each point. A twin counts; the row does not."""
        check_k(k, len(self) - 1)
        with limit_threads(n_jobs):
            return self._search(self.points, int(k) + 1, progress).without(np.arange(len(self)))

    def _search(self, rows: Array, k: int, progress: Progress | None) -> Neighbors:
        count = len(rows)
        self._asked += count
        method = self._method(rows, k, part_of(progress, 0, 0))
        found = Neighbors(np.empty((count, k)), np.empty((count, k), np.intp))

        def fill(block: slice) -> None:
            found.distances[block], found.indices[block] = method.search(rows[block], k)

        blocks = ceil(count / method.block_size(k))
        if blocks > 1:
            blocks += -blocks % allowed_threads()  # No core idles through the last round.
        map_blocks(fill, count, ceil(count / blocks), progress)
        return found

    def _method(self, rows: Array, k: int, progress: Progress | None) -> Method:
        queries, (count, width) = len(rows), self.points.shape
        if self.metric.name not in BOUNDED_METRICS:
            return Direct(self.points, self.metric)
        narrow = width <= _EVER_TREE_COLUMNS
        tiny = queries * count * (width + 10) < 600_000
        # The first few queries cost less to measure than the points do to prepare, if they
        # need no converting.
        few = self._asked <= 4 and self.points.dtype == np.float64 and self.metric.name != "cosine"
        if tiny or few or width > _WIDEST_SCAN or (narrow and not tree_pays(count, k, self.metric)):
            return Direct(self.points, self.metric)
        if width <= _ALWAYS_TREE_COLUMNS:
            return self._tree()
        if narrow and count <= 20_000 and queries * count < 2_000_000:
            return self._tree()  # It needs no compiler.
        # On many points a tree repays its building only after thousands of queries. In more
        # columns it also depends on how few directions the points really spread in.
        if count > 20_000 and width <= _OFTEN_TREE_COLUMNS and self._asked > 2000:
            return self._tree()
        if count > 20_000 and narrow and self._asked > 20_000:
            rivals = self._tree(), self._scan(progress)
            return self._keep("quicker", partial(_quicker, rivals, rows[:32], k))
        return self._scan(progress)

    def _tree(self) -> Method:
        return self._keep("tree", partial(Tree, self.points, self.metric))

    def _scan(self, progress: Progress | None) -> Method:
        from knn_core.search.scan import build_scan  # This imports Numba.

        return self._keep("scan", partial(build_scan, self.points, self.metric, progress))

    def _keep(self, name: str, build: Callable[[], Method]) -> Method:
        if name not in self._built:
            with self._building:
                if name not in self._built:
                    self._built[name] = build()
        return self._built[name]


def _quicker(methods: Sequence[Method], queries: Array, k: int) -> Method:
    def seconds(method: Method) -> float:
        start = perf_counter()
        method.search(queries, k)
        return perf_counter() - start

    return min(methods, key=seconds)
