"""Examples in one representation, and the search among them."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from knn_core.arrays import Ints
from knn_core.general.sparse import SparseSearch
from knn_core.metrics import get_metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index

_FEW_ROWS = 1000  # So few are measured directly in about a millisecond, with no compiler.


class Space:
    """Rows, dense or sparse, under a metric."""

    def __init__(self, vectors: Any, metric: str = "cosine") -> None:
        self.vectors, self.metric = vectors, metric
        search = SparseSearch if issparse(vectors) else Index
        self._index = search(vectors, get_metric(metric))

    def __len__(self) -> int:
        return int(self.vectors.shape[0])

    def prepared(self) -> "Space":
        """Build now what a long run of single queries would build along the way."""
        if isinstance(self._index, Index) and len(self) > _FEW_ROWS:
            self._index.prepare()
        return self

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k nearest rows to each query. Equal distances go to the lower row."""
        return self._index.search(queries, k)

    def search_without(self, query: Any, k: int, left_out: Ints) -> Neighbors:
        """Return the k nearest rows to one query, among those that are not left out."""
        found = self.search(query, k + len(left_out))
        kept = np.flatnonzero(~np.isin(found.indices[0], left_out))[:k]
        return Neighbors(found.distances[:, kept], found.indices[:, kept])
