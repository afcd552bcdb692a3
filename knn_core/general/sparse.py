"""Search sparse rows, such as TF-IDF, without making them dense."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.metrics import DistanceMetric, pairwise_distances
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from knn_core.arrays import Floats, Ints
from knn_core.general.direct import DirectSearch, search_tables
from knn_core.neighbors import Neighbors
from knn_core.search.threads import limit_threads

# A product is off by about 1e-16 of the rows' squared lengths. A squared distance below this
# share of them would keep under ten digits, so it is measured again by direct differences.
_CANCELLED = 1e-6
_PAIRS_AT_ONCE = 2**14
_WORTH_COMPILING = 5e8  # Multiplications that take about as long as loading Numba does.

_multiplied = 0

Product = Callable[[csr_matrix, csr_matrix], Floats]


class _InvertedIndex(NamedTuple):
    """For each column, the points that use it. Beside that, each point's squared length."""

    columns: csr_matrix
    squares: Floats


class SparseSearch(DirectSearch):
    """Cosine and Euclidean distance come from products, which touch only the shared columns."""

    def search(self, queries: Any, k: int) -> Neighbors:
        """Return the k nearest points to each query, which may be dense or sparse."""
        queries, count = self._prepared(queries), self.points.shape[0]
        if self.metric.name not in ("cosine", "euclidean"):
            return super().search(queries, k)
        columns, squares = self._inverted
        multiplications = columns.indptr[queries.indices + 1] - columns.indptr[queries.indices]
        product = _choose_product(int(multiplications.sum(dtype=np.int64)))
        # scikit-learn's product holds the GIL, so more threads would only wait for each other.
        with limit_threads(None if product is _compiled_product else 1):
            if self.metric.name == "cosine":
                between = partial(self._cosine, product, _inverse(np.sqrt(squares)))
                return search_tables(between, queries, count, k)
            found = search_tables(partial(self._squared_euclidean, product), queries, count, k)
        return Neighbors(np.sqrt(found.distances), found.indices)

    def between(self, queries: csr_matrix) -> Floats:
        """Return the distance from each query to each point, pair by pair."""
        options = dict(self.metric.options)
        if self.metric.name == "pyfunc":
            function = partial(options.pop("func"), **options)
            return np.asarray(pairwise_distances(queries, self._sorted, function), np.float64)
        measure = options.get("measure") or DistanceMetric.get_metric(self.metric.name)
        return np.asarray(measure.pairwise(queries, self._sorted), np.float64)

    def _cosine(self, product: Product, inverse_lengths: Floats, queries: csr_matrix) -> Floats:
        table = product(queries, self._inverted.columns)
        table *= inverse_lengths
        np.subtract(1, table, out=table)
        cells = np.flatnonzero(table < _CANCELLED)
        table.flat[cells] = self._squared_gaps(queries, cells) / 2
        return table

    def _squared_euclidean(self, product: Product, queries: csr_matrix) -> Floats:
        squares = row_norms(queries, squared=True)[:, None]
        table = product(-2 * queries, self._inverted.columns)
        table += self._inverted.squares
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
    def _sorted(self) -> csr_matrix:
        return self._prepared(self.points)

    @cached_property
    def _inverted(self) -> _InvertedIndex:
        columns = self.points.tocsc()
        columns.sum_duplicates()  # Quick here, since the conversion has sorted the entries.
        had_repeats = columns.nnz < self.points.nnz
        rows = columns.tocsr() if had_repeats else self.points
        return _InvertedIndex(columns.T, row_norms(rows, squared=True))


def _choose_product(multiplications: int) -> Product:
    """Use scikit-learn's product until this process has done enough to repay loading our own."""
    global _multiplied
    _multiplied += multiplications
    if _multiplied > _WORTH_COMPILING:
        return _compiled_product
    return partial(safe_sparse_dot, dense_output=True)


def _compiled_product(queries: csr_matrix, columns: csr_matrix) -> Floats:
    from knn_core.general.sparse_kernel import add_products  # This imports Numba.

    table = np.zeros((queries.shape[0], columns.shape[1]))
    add_products(
        (queries.data, queries.indices, queries.indptr),
        (columns.data, columns.indices, columns.indptr),
        table,
    )
    return table


def _inverse(lengths: Floats) -> Floats:
    """Return 1 / length. A zero row stays zero, and so is at distance 1 from everything."""
    return np.asarray(np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0))
