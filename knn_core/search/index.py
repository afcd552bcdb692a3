"""The one entry point to exact search."""

from threading import Lock
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Progress, as_rows, check_k
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.neighbors import Neighbors
from knn_core.search.direct import Direct
from knn_core.search.threads import map_blocks
from knn_core.search.tree import Tree, tree_pays


class Method(Protocol):
    """One way to search. All give the same answers."""

    def block_size(self, k: int) -> int:
        """Return how many queries to search at a time."""

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""


class Index:
    """Finds the nearest of a fixed set of points. Equal distances go to the lower row."""

    def __init__(self, points: ArrayLike, metric: Metric = EUCLIDEAN) -> None:
        self.points = as_rows(points, "points")
        self.metric = metric
        self._built: dict[Any, Method] = {}
        self._building = Lock()

    def __len__(self) -> int:
        return len(self.points)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.metric)

    def search(self, queries: ArrayLike, k: int, progress: Progress | None = None) -> Neighbors:
        """Return the k nearest points to each query."""
        rows = as_rows(queries, "queries", self.points.shape[1])
        check_k(k, len(self))
        k = int(k)
        method = self._method(len(rows), k)
        found = Neighbors(np.empty((len(rows), k)), np.empty((len(rows), k), np.intp))

        def fill(block: slice) -> None:
            found.distances[block], found.indices[block] = method.search(rows[block], k)

        map_blocks(fill, len(rows), method.block_size(k), progress)
        return found

    def search_self(self, k: int, progress: Progress | None = None) -> Neighbors:
        """Return the k nearest other points to each point. A twin counts; the row does not."""
        check_k(k, len(self) - 1)
        return self.search(self.points, k + 1, progress).without(np.arange(len(self)))

    def _method(self, queries: int, k: int) -> Method:
        count, width = self.points.shape
        if queries * count * width < 300_000 and count < 20_000:
            return Direct(self.points, self.metric)
        if width <= 4:
            if not tree_pays(count, k, self.metric):
                return Direct(self.points, self.metric)
            return self._build(Tree)
        from knn_core.search.scan import Scan

        return self._build(Scan)

    def _build(self, kind: Any) -> Method:
        with self._building:
            if kind not in self._built:
                self._built[kind] = kind(self.points, self.metric)
            return self._built[kind]
