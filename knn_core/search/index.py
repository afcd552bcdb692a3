"""The one entry point to exact search."""

from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Progress, as_rows, check_k, part_of
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.neighbors import Neighbors
from knn_core.search.planner import Planner
from knn_core.search.storage import private_copy
from knn_core.search.threads import allowed_threads, limit_threads, map_blocks

# One block is still shared among threads if it has this many queries, and queries × cells.
_SHARED_QUERIES, _SHARED_WORK = 64, 3 * 10**7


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
        self._planner = Planner(self.points, metric)

    def __len__(self) -> int:
        return len(self.points)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.metric)

    def prepare(self, progress: Progress | None = None) -> None:
        """Build and compile now for a long run of searches, so that none of them has to wait."""
        self._planner.expect_many()
        self.search(self.points[:1], 1, progress)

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
        method = self._planner.choose(rows, k, part_of(progress, 0, 0))
        found = Neighbors(np.empty((count, k)), np.empty((count, k), np.intp))

        def fill(block: slice) -> None:
            found.distances[block], found.indices[block] = method.search(rows[block], k)

        blocks = ceil(count / method.block_size(k))
        if blocks > 1 or (count >= _SHARED_QUERIES and count * self.points.size > _SHARED_WORK):
            blocks += -blocks % allowed_threads()  # No core idles through the last round.
        map_blocks(fill, count, ceil(count / blocks), progress)
        return found
