"""Choose the search that suits the training rows and the metric."""

from typing import Any, Protocol

import numpy as np
from scipy.sparse import issparse

from knn_core.general.ball_tree import BallTreeSearch
from knn_core.general.direct import DirectSearch
from knn_core.general.sparse import SparseSearch
from knn_core.metrics import EUCLIDEAN, METRICS, REGISTRY, Metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index

_TREE_COLUMNS = 15  # scikit-learn's own limit for choosing a tree.
_TREE_ROWS = 1000  # Below this, measuring every distance takes no longer.
_MOSTLY_FULL = 0.25  # From this density a dense copy is at most three times the size.


class Search(Protocol):
    """Finds the nearest of a private copy of the points. Equal distances go to the lower row."""

    points: Any

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k nearest points to each query."""

    def search_self(self, k: int) -> Neighbors:
        """Return the k nearest other points to each point."""


def choose_search(points: Any, metric: Metric, trust_function: bool = False) -> Search:
    """Return a search of `points`, an array or a CSR matrix.

    A tree is wrong for a function that breaks the triangle inequality, so a function gets one
    only with `trust_function`.
    """
    count, width = points.shape
    if issparse(points):
        if metric.name in METRICS and points.nnz >= _MOSTLY_FULL * count * width:
            return Index(points.toarray(), metric, copy=True)
        return SparseSearch(points, metric)
    if metric.name in METRICS:
        return Index(points, metric, copy=True)
    if metric.name == "sqeuclidean" and not metric.options:
        return _SquaredSearch(points)
    if metric.name == "pyfunc" and trust_function:
        return BallTreeSearch(points, metric)
    weighted = metric.name == "weighted_minkowski" and 1 <= metric.options["p"] < np.inf
    tree_is_exact = weighted or REGISTRY[metric.name].ball_tree
    if tree_is_exact and width <= _TREE_COLUMNS and count >= _TREE_ROWS:
        return BallTreeSearch(points, metric)
    return DirectSearch(points, metric)


class _SquaredSearch:
    """Squaring keeps the order of distances, so the fast Euclidean search does the work."""

    def __init__(self, points: Any) -> None:
        self._index = Index(points, EUCLIDEAN, copy=True)
        self.points = self._index.points

    def search(self, queries: Any, k: int) -> Neighbors:
        distances, indices = self._index.search(queries, k)
        return Neighbors(distances**2, indices)

    def search_self(self, k: int) -> Neighbors:
        distances, indices = self._index.search_self(k)
        return Neighbors(distances**2, indices)
