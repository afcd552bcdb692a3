"""The one entry point to exact search."""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Progress, as_rows, check_k
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.neighbors import Neighbors


class Index:
    """Finds the nearest of a fixed set of points. Equal distances go to the lower row."""

    def __init__(self, points: ArrayLike, metric: Metric = EUCLIDEAN) -> None:
        self.points = as_rows(points, "points")
        self.metric = metric

    def __len__(self) -> int:
        return len(self.points)

    def search(self, queries: ArrayLike, k: int, progress: Progress | None = None) -> Neighbors:
        """Return the k nearest points to each query."""
        rows = as_rows(queries, "queries", self.points.shape[1])
        check_k(k, len(self))
        step = max(1, 4_000_000 // len(self))
        parts = []
        for start in range(0, len(rows), step):
            distances = self.metric.between(rows[start : start + step], self.points)
            order = np.argsort(distances, axis=1, kind="stable")[:, :k]
            parts.append(Neighbors(np.take_along_axis(distances, order, axis=1), order.copy()))
            if progress:
                progress(min(1.0, (start + step) / len(rows)))
        return Neighbors.stack(parts)

    def search_self(self, k: int, progress: Progress | None = None) -> Neighbors:
        """Return the k nearest other points to each point. A twin counts; the row does not."""
        check_k(k, len(self) - 1)
        return self.search(self.points, k + 1, progress).without(np.arange(len(self)))
