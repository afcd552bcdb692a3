"""Search where each query is already a row of distances to the training rows."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_array

from knn_core.general.direct import search_tables
from knn_core.neighbors import Neighbors


class PrecomputedSearch:
    """Takes full tables, or sparse graphs in which only the stored entries can be neighbors."""

    def __init__(self, table: Any) -> None:
        self.points = table.copy()
        # scikit-learn checks that the table is square, and has the rules for reading a graph.
        self._graphs = NearestNeighbors(metric="precomputed").fit(self.points)

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k smallest distances of each row."""
        count = self.points.shape[0]
        if not issparse(queries):
            queries = check_array(queries, ensure_non_negative=True, input_name="X")
        if queries.shape[1] != count:
            raise ValueError(
                f"X has {queries.shape[1]} features, but a row of precomputed distances needs "
                f"{count}, one for each training row."
            )
        if issparse(queries):
            distances, indices = self._graphs.kneighbors(queries, k)
            return Neighbors(distances.astype(np.float64), indices.astype(np.intp))
        return search_tables(lambda rows: np.ascontiguousarray(rows, np.float64), queries, count, k)

    def search_self(self, k: int) -> Neighbors:
        """Return the k nearest other points to each point."""
        return self.search(self.points, k + 1).without(np.arange(self.points.shape[0]))
