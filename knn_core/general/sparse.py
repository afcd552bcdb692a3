"""Search sparse rows, such as TF-IDF, without making them dense."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.metrics import DistanceMetric, pairwise_distances
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from knn_core.arrays import Floats, Ints
from knn_core.general.direct import DirectSearch
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors

# A product is off by about 1e-16 of the rows' squared lengths. A squared distance below this
# share of them would keep under ten digits, so it is measured again by direct differences.
_CANCELLED = 1e-6
_PAIRS_AT_ONCE = 2**14


class SparseSearch(DirectSearch):
    """Cosine and Euclidean distance come from products, which touch only the shared columns."""

    def __init__(self, points: csr_matrix, metric: Metric) -> None:
        super().__init__(csr_matrix(points), metric)

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k nearest points to each query, which may be dense or sparse."""
        if self.metric.name in ("cosine", "euclidean"):
            _ = self._by_column  # Built once, before the threads need it.
        found = super().search(self._prepared(queries), k)
        if self.metric.name == "euclidean":
            np.sqrt(found.distances, out=found.distances)
        return found

    def between(self, queries: csr_matrix) -> Floats:
        """Return the distance from each prepared query to each point, squared if Euclidean."""
        if self.metric.name == "cosine":
            return self._cosine(queries)
        if self.metric.name == "euclidean":
            return self._squared_euclidean(queries)
        options = dict(self.metric.options)
        if self.metric.name == "pyfunc":
            function = partial(options.pop("func"), **options)
            return np.asarray(pairwise_distances(queries, self.points, function), np.float64)
        measure = options.get("measure") or DistanceMetric.get_metric(self.metric.name, **options)
        return np.asarray(measure.pairwise(queries, self._by_row), np.float64)

    def _cosine(self, queries: csr_matrix) -> Floats:
        table: Floats = safe_sparse_dot(queries, self._by_column, dense_output=True)
        np.subtract(1, table, out=table)
        cells = np.flatnonzero(table < _CANCELLED)
        table.flat[cells] = self._squared_gaps(queries, cells) / 2
        return table

    def _squared_euclidean(self, queries: csr_matrix) -> Floats:
        squares = row_norms(queries, squared=True)[:, None]
        table: Floats = safe_sparse_dot(-2 * queries, self._by_column, dense_output=True)
        table += self._squares
        table += squares
        # A point that near to a query is about as long as the query.
        cells = np.flatnonzero(table < _CANCELLED * squares)
        table.flat[cells] = self._squared_gaps(queries, cells)
        return table

    def _squared_gaps(self, queries: csr_matrix, cells: Ints) -> Floats:
        """Return `|query - point|²` for the given cells of a flattened table."""
        gaps = np.empty(len(cells))
        for start in range(0, len(cells), _PAIRS_AT_ONCE):
            batch = slice(start, start + _PAIRS_AT_ONCE)
            rows, columns = np.divmod(cells[batch], self.points.shape[0])
            difference = queries[rows] - self._prepared(self.points[columns])
            gaps[batch] = row_norms(difference, squared=True)
        return gaps

    def _prepared(self, rows: Any) -> csr_matrix:
        """Return a copy with sorted columns and no repeats, of length 1 under cosine."""
        rows = csr_matrix(rows, dtype=np.float64, copy=True)
        rows.sum_duplicates()
        if self.metric.name == "cosine":
            rows.data *= np.repeat(_inverse(row_norms(rows)), np.diff(rows.indptr))
        return rows

    @cached_property
    def _by_row(self) -> csr_matrix:
        return self._prepared(self.points)

    @cached_property
    def _by_column(self) -> csr_matrix:
        """An inverted index: for each column, the points that use it."""
        columns = self.points.T.tocsr()
        columns.sum_duplicates()  # Quick here, since transposing has sorted the entries.
        if self.metric.name == "cosine":
            columns.data *= _inverse(np.sqrt(self._column_squares(columns))).take(columns.indices)
        return columns

    @cached_property
    def _squares(self) -> Floats:
        return self._column_squares(self._by_column)

    @staticmethod
    def _column_squares(columns: csr_matrix) -> Floats:
        squared = csr_matrix((columns.data**2, columns.indices, columns.indptr), columns.shape)
        return np.asarray(np.ones(columns.shape[0]) @ squared)


def _inverse(lengths: Floats) -> Floats:
    """Return 1 / length. A zero row stays zero, and so is at distance 1 from everything."""
    return np.asarray(np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0))
