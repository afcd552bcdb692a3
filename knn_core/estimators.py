"""The scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knn_core.arrays import Array, Floats, Ints, check_k
from knn_core.explanation import Explanation, explain_average, explain_vote, search_past_ties
from knn_core.metrics import get_metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.voting import Vote, VoteRule, Weights, average, vote


class _NeighborsModel(BaseEstimator):  # type: ignore[misc]
    """The search that both estimators share."""

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        metric: str = "minkowski",
        p: float = 2,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.p = p

    def _remember(self, X: Array) -> None:
        check_k(self.n_neighbors, name="n_neighbors")
        self._rule()
        self._index = Index(X, get_metric(self.metric, self.p))
        self.n_samples_fit_ = len(X)

    def _rule(self) -> VoteRule:
        return VoteRule(self.weights)

    def _search(self, X: ArrayLike | None, k: int | None = None) -> Neighbors:
        check_is_fitted(self)
        k = self.n_neighbors if k is None else k
        check_k(k, self.n_samples_fit_ - (X is None), "n_neighbors")
        if X is None:
            return self._index.search_self(k)
        return self._index.search(validate_data(self, X, reset=False), k)

    def _search_one(self, x: Any) -> Neighbors:
        check_is_fitted(self)
        if hasattr(x, "to_frame"):  # A row of a DataFrame keeps its column names.
            x = x.to_frame().T
        row = validate_data(self, [x] if np.ndim(x) == 1 else x, reset=False)
        if len(row) != 1:
            raise ValueError(f"explain takes one row, got {len(row)}.")
        index = self._index
        return search_past_ties(lambda k: index.search(row, k), self.n_neighbors, len(index))

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Neighbors | Ints:
        """Return `(distances, indices)`, each of shape (n_queries, n_neighbors), nearest first.

        With no `X`, each training row is a query and is not its own neighbor.
        """
        found = self._search(X, n_neighbors)
        return found if return_distance else found.indices

    def kneighbors_graph(
        self, X: ArrayLike | None = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> csr_matrix:
        """Return the neighbors as a sparse (n_queries, n_samples_fit) matrix."""
        if mode not in ("connectivity", "distance"):
            raise ValueError(f"mode must be 'connectivity' or 'distance', got {mode!r}.")
        distances, indices = self._search(X, n_neighbors)
        values = distances.ravel() if mode == "distance" else np.ones(indices.size)
        starts = np.arange(0, indices.size + 1, indices.shape[1])
        return csr_matrix((values, indices.ravel(), starts), (len(indices), self.n_samples_fit_))


class KNNClassifier(ClassifierMixin, _NeighborsModel):  # type: ignore[misc]
    """Classify by the vote of the nearest training rows. Equal distances go to the lower row.

    Args:
        n_neighbors: How many neighbors vote.
        weights: "uniform", "distance" (1/d), or a function from distances to weights.
        metric: "euclidean", "manhattan", "chebyshev", "minkowski" or "cosine".
        p: The power of the Minkowski metric.
        ties: Who wins a tied vote: "lowest", "nearest", "shrink" or "random".
        random_state: The seed of `ties="random"`.

    >>> model = KNNClassifier(n_neighbors=3).fit([[0], [1], [2], [9]], ["cat", "cat", "dog", "dog"])
    >>> model.explain([1.2]).tally
    {'cat': 2.0, 'dog': 1.0}
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        metric: str = "minkowski",
        p: float = 2,
        ties: str = "lowest",
        random_state: int = 0,
    ) -> None:
        super().__init__(n_neighbors, weights=weights, metric=metric, p=p)
        self.ties = ties
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember `X`, shape (n_samples, n_features), and its labels, shape (n_samples,)."""
        rows, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self._remember(rows)
        self.classes_, self._codes = np.unique(labels, return_inverse=True)
        return self

    def predict(self, X: ArrayLike | None) -> Array:
        """Return a label for each row. `None` predicts each training row from the others."""
        winner = self._vote(X).winner
        return np.asarray(self.classes_[winner])

    def predict_proba(self, X: ArrayLike | None) -> Floats:
        """Return each class's share of the vote, shape (n_queries, n_classes)."""
        return self._vote(X).shares

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the prediction for one row, with its neighbors and their vote."""
        found = self._search_one(x)
        return explain_vote(found, self.n_neighbors, self._codes, self.classes_, self._rule())

    def _rule(self) -> VoteRule:
        return VoteRule(self.weights, self.ties, self.random_state)

    def _vote(self, X: ArrayLike | None) -> Vote:
        return vote(self._search(X), self._codes, len(self.classes_), self._rule())


class KNNRegressor(MultiOutputMixin, RegressorMixin, _NeighborsModel):  # type: ignore[misc]
    """Predict the mean target of the nearest training rows.

    It takes `n_neighbors`, `weights`, `metric` and `p` as `KNNClassifier` does.

    >>> KNNRegressor(n_neighbors=2).fit([[0], [1], [5]], [10, 20, 90]).predict([[0.4]]).tolist()
    [15.0]
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember `X` and its targets, shape (n_samples,) or (n_samples, n_outputs)."""
        rows, targets = validate_data(self, X, y, multi_output=True, y_numeric=True)
        self._remember(rows)
        self._targets = np.asarray(targets, dtype=np.float64)
        return self

    def predict(self, X: ArrayLike | None) -> Floats:
        """Return a target for each row. `None` predicts each training row from the others."""
        return average(self._search(X), self._targets, self.weights)

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the prediction for one row, with the neighbors that were averaged."""
        return explain_average(self._search_one(x), self.n_neighbors, self._targets, self.weights)
