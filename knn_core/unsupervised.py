"""Neighbor search with no labels: an estimator to query, and a transformer for pipelines."""

from typing import Any, Self

from sklearn import neighbors
from sklearn.utils.validation import check_is_fitted

from knn_core.estimator_base import ExactSearchMixin, rows_of


class NearestNeighbors(ExactSearchMixin, neighbors.NearestNeighbors):  # type: ignore[misc]
    """Find the nearest training rows. It takes the options of scikit-learn's class.

    >>> NearestNeighbors(n_neighbors=2).fit([[0], [3], [4]]).kneighbors([[5]])
    Neighbors(distances=array([[1., 2.]]), indices=array([[2, 1]]))
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Copy `X`, shape (n_samples, n_features). `y` is ignored."""
        self._remember(self._validate(rows_of(X)))
        self._by_radius: Any = None
        return self

    def radius_neighbors(
        self,
        X: Any = None,
        radius: Any = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Any:
        """Return the rows within `radius` of each query, by scikit-learn's own search."""
        check_is_fitted(self)
        if self._by_radius is None:
            search = neighbors.NearestNeighbors(**self._scikit_learns_options())
            self._by_radius = search.fit(self._index.points.astype(float))
        queries = None if X is None else self._queries(X)
        radius = self.radius if radius is None else radius
        return self._by_radius.radius_neighbors(queries, radius, return_distance, sort_results)


class KNeighborsTransformer(ExactSearchMixin, neighbors.KNeighborsTransformer):  # type: ignore[misc]
    """Turn rows into a sparse graph of their neighbors, for estimators that take "precomputed".

    It takes the options of scikit-learn's class. As there, a training row is its own first
    neighbor, and `mode="distance"` stores one neighbor more to make up for it.

    >>> KNeighborsTransformer(n_neighbors=1).fit_transform([[0], [3], [4]]).toarray().tolist()
    [[0.0, 3.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Copy `X`, shape (n_samples, n_features). `y` is ignored."""
        if self.mode not in ("distance", "connectivity"):
            raise ValueError(f"mode must be 'distance' or 'connectivity', got {self.mode!r}.")
        self._remember(self._validate(rows_of(X)))
        self._n_features_out = self.n_samples_fit_  # `get_feature_names_out` reads it.
        return self
