"""What the estimators share: scikit-learn's options and checks, around our own search."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn import neighbors
from sklearn.utils import assert_all_finite
from sklearn.utils.validation import check_is_fitted, validate_data

from knn_core.arrays import Ints, check_k
from knn_core.explanation import search_past_ties
from knn_core.general.choice import Search, choose_search
from knn_core.general.precomputed import PrecomputedSearch
from knn_core.general.sparse import SparseSearch
from knn_core.metrics import METRICS, get_metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.search.threads import limit_threads

_TREES = ("kd_tree", "ball_tree")
_SHARED_OPTIONS = ("algorithm", "leaf_size", "metric", "metric_params", "n_jobs", "p")
_SCIKIT_LEARNS_METRICS = {name for names in neighbors.VALID_METRICS.values() for name in names}


class ExactSearchMixin:
    """Goes before one of scikit-learn's neighbors classes, and replaces its search."""

    n_neighbors: int
    algorithm: str
    metric: Any
    metric_params: dict[str, Any] | None
    n_jobs: int | None
    p: float

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Neighbors | Ints:
        """Return `(distances, indices)`, each of shape (n_queries, n_neighbors), nearest first.

        With no `X`, each training row is a query and is not its own neighbor.
        """
        found = self._search(X, n_neighbors)
        return found if return_distance else found.indices

    def _validate(self, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
        """Check all but that X is finite, which the fast search sees in a pass of its own."""
        return validate_data(self, X, y, accept_sparse="csr", ensure_all_finite=False, **checks)

    def _remember(self, rows: Any) -> None:
        """Keep a private copy of the validated training rows, ready to be searched."""
        if self.n_neighbors is not None:
            check_k(self.n_neighbors, name="n_neighbors")
        with limit_threads(self.n_jobs):
            self._index = self._new_search(rows)
        self.n_samples_fit_ = rows.shape[0]
        self._fitted_on_sparse = issparse(rows)
        # scikit-learn reads these where it takes a fitted estimator in place of X.
        self._fit_X, self._fit_method, self._tree = self._index.points, "brute", None

    def _new_search(self, rows: Any) -> Search:
        if self.metric == "precomputed":
            self._check_options(rows)
            return PrecomputedSearch(rows)
        metric = get_metric(self.metric, self.p, self.metric_params)
        self._check_options(rows)
        if issparse(rows) or metric.name not in METRICS:
            self._check_finite(rows)
        try:
            return choose_search(rows, metric, trust_function=self.algorithm == "ball_tree")
        except ValueError:
            self._check_finite(rows)  # scikit-learn's message also says how to fill gaps.
            raise

    def _check_options(self, rows: Any) -> None:
        """Have scikit-learn fit one row, so that we warn and refuse just where it does."""
        options, width = self._scikit_learns_options(), rows.shape[1]
        if self.metric == "precomputed":
            fitted = _fit_one_row(False, 1, **options)
        elif self._is_plain():
            fitted = _fit_one_row_once(issparse(rows), 1, **options)
        else:
            fitted = _fit_one_row(issparse(rows), width, **options)
        self.effective_metric_ = fitted.effective_metric_
        self.effective_metric_params_ = dict(fitted.effective_metric_params_)

    def _is_plain(self) -> bool:
        """Whether the options can give no warning, so that one check of them holds for good."""
        is_named = isinstance(self.metric, str) and self.metric in METRICS
        return (
            is_named
            and self.algorithm == "auto"
            and self.metric_params is None
            and self.p in (1, 2)
        )

    def _scikit_learns_options(self) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in _SHARED_OPTIONS}
        if isinstance(self.metric, str) and self.metric not in _SCIKIT_LEARNS_METRICS:
            metric = get_metric(self.metric, self.p, self.metric_params)
            options.update(metric=metric.between_rows, metric_params=None)
        return options

    def _check_finite(self, rows: Any) -> None:
        allow_nan = self.metric == "nan_euclidean"
        name = type(self).__name__
        assert_all_finite(rows, allow_nan=allow_nan, estimator_name=name, input_name="X")

    def _search(self, X: Any, k: int | None = None) -> Neighbors:
        check_is_fitted(self)
        k = self.n_neighbors if k is None else k
        available = self.n_samples_fit_ - 1 if X is None else self.n_samples_fit_
        check_k(k, available, "n_neighbors")
        with limit_threads(self.n_jobs):
            if X is None:
                return self._index.search_self(int(k))
            return self._index.search(self._queries(X), int(k))

    def _search_one(self, x: Any) -> Neighbors:
        """Search for one row, past the k-th neighbor to all that are as near."""
        check_is_fitted(self)
        if hasattr(x, "to_frame"):  # A row of a DataFrame keeps its column names.
            x = x.to_frame().T
        elif np.ndim(x) == 1:
            x = x.reshape(1, -1) if issparse(x) else [x]
        if np.shape(x)[:1] != (1,):
            raise ValueError(f"explain takes one row, got shape {np.shape(x)}.")
        available = self.n_samples_fit_
        if issparse(x) and isinstance(self._index, PrecomputedSearch):
            available = x.nnz
        return search_past_ties(lambda k: self._search(x, k), self.n_neighbors, available)

    def _queries(self, X: Any) -> Any:
        if isinstance(self._index, PrecomputedSearch):
            return X
        rows = self._validate(X, reset=False)
        if not isinstance(self._index, Index):  # Which looks for itself.
            self._check_finite(rows)
        if not issparse(rows) or isinstance(self._index, SparseSearch):
            return rows
        if self.algorithm in _TREES and not self._fitted_on_sparse:
            raise ValueError(f"algorithm={self.algorithm!r} takes no sparse queries. Use 'auto'.")
        return rows.toarray()


def _fit_one_row(is_sparse: bool, width: int, **options: Any) -> Any:
    row = np.zeros((1, width))
    return neighbors.NearestNeighbors(**options).fit(csr_matrix(row) if is_sparse else row)


_fit_one_row_once = lru_cache(maxsize=64, typed=True)(_fit_one_row)


def rows_of(X: Any) -> Any:
    """Return the training rows of a tree or a fitted estimator, and any other X as it is."""
    if isinstance(X, neighbors.KDTree | neighbors.BallTree):
        return np.asarray(X.data)
    return getattr(X, "_fit_X", X)
