"""Examples in one representation, and the search among them."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from knn_core.arrays import Ints
from knn_core.metrics import get_metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index

_SPARSE_BLOCK_CELLS = 500_000  # Distances worked out at a time: 4 MB.
_SPARSE_DECIMALS = 12  # Rounding here makes distances that are equal on paper equal.


class Space:
    """Rows under a metric. Sparse rows must have length 1 or 0, and are compared by cosine."""

    def __init__(self, vectors: Any, metric: str = "cosine") -> None:
        self.vectors, self.metric = vectors, metric
        self._index = None if issparse(vectors) else Index(vectors, get_metric(metric, 2))

    def __len__(self) -> int:
        return int(self.vectors.shape[0])

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k nearest rows to each query. Equal distances go to the lower row."""
        if self._index is not None:
            return self._index.search(queries, k)
        step = max(1, _SPARSE_BLOCK_CELLS // len(self))
        starts = range(0, queries.shape[0], step)
        return Neighbors.stack([self._search_sparse(queries[at : at + step], k) for at in starts])

    def search_without(self, query: Any, k: int, left_out: Ints) -> Neighbors:
        """Return the k nearest rows to one query, among those that are not left out."""
        found = self.search(query, k + len(left_out))
        kept = np.flatnonzero(~np.isin(found.indices[0], left_out))[:k]
        return Neighbors(found.distances[:, kept], found.indices[:, kept])

    def _search_sparse(self, queries: Any, k: int) -> Neighbors:
        distances = (1 - (self.vectors @ queries.T).T.toarray()).round(_SPARSE_DECIMALS).clip(0)
        limits = np.partition(distances, k - 1, axis=1)[:, k - 1]
        rows = np.empty((len(distances), k), np.intp)
        for number, (line, limit) in enumerate(zip(distances, limits, strict=True)):
            near = np.flatnonzero(line <= limit)
            rows[number] = near[np.argsort(line[near], kind="stable")[:k]]
        return Neighbors(np.take_along_axis(distances, rows, axis=1), rows)
