"""The classifier and the regressor. Each is a subclass of scikit-learn's, with our search."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn import neighbors
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from knn_core.arrays import Array, Floats
from knn_core.estimator_base import ExactSearchMixin, rows_of
from knn_core.explanation import Explanation, explain_average, explain_vote
from knn_core.voting import Vote, VoteRule, Weights, average, seed_from, vote


class KNNClassifier(ExactSearchMixin, neighbors.KNeighborsClassifier):  # type: ignore[misc]
    """Classify by the vote of the nearest training rows. Equal distances go to the lower row.

    Args:
        n_neighbors: How many neighbors vote.
        weights: "uniform", "distance" (1/d), or a function from distances to weights.
        algorithm: Checked as in scikit-learn. The search picks its own method, and is exact.
        leaf_size: Checked as in scikit-learn, and otherwise unused.
        p: The power of the Minkowski metric.
        metric: Any of scikit-learn's names, "precomputed", or a function of two rows.
        metric_params: The metric's own options, such as `{"VI": ...}` for "mahalanobis".
        n_jobs: The most threads to use. `None` and -1 mean every core, and -2 all but one.
        ties: Who wins a tied vote: "lowest", "nearest", "shrink" or "random".
        random_state: The seed of `ties="random"`. For `None` or a generator, `fit` draws one.

    >>> model = KNNClassifier(n_neighbors=3).fit([[0], [1], [2], [9]], ["cat", "cat", "dog", "dog"])
    >>> model.explain([1.2]).tally
    {'cat': 2.0, 'dog': 1.0}
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Weights = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
        metric: Any = "minkowski",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        ties: str = "lowest",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        super().__init__(
            n_neighbors,
            weights=weights,
            algorithm=algorithm,
            leaf_size=leaf_size,
            p=p,
            metric=metric,
            metric_params=metric_params,
            n_jobs=n_jobs,
        )
        self.ties = ties
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Copy `X`, shape (n_samples, n_features), and its labels.

        `y` has shape (n_samples,), or (n_samples, n_outputs) for several labels a row.
        """
        rows, labels = self._validate(rows_of(X), y, multi_output=True)
        if issparse(labels):
            labels = labels.toarray()
        if labels.shape[1:] == (1,):
            labels = column_or_1d(labels, warn=True)
        check_classification_targets(labels)
        # Only the random rule draws, so that the others leave NumPy's global generator alone.
        self._drawn_seed = seed_from(self.random_state) if self.ties == "random" else 0
        self._rule()
        self._remember(rows)
        self.outputs_2d_ = labels.ndim == 2
        columns = labels.reshape(len(labels), -1).T
        self._outputs = [np.unique(column, return_inverse=True) for column in columns]
        self.classes_ = self._one_or_all([classes for classes, _ in self._outputs])
        return self

    def predict(self, X: Any) -> Array:
        """Return a label for each row. `None` predicts each training row from the others."""
        outcomes = zip(self._votes(X), self._outputs, strict=True)
        labels = [classes[outcome.winner] for outcome, (classes, _) in outcomes]
        return np.column_stack(labels) if self.outputs_2d_ else np.asarray(labels[0])

    def predict_proba(self, X: Any) -> Any:
        """Return each class's share of the vote, shape (n_queries, n_classes).

        With several outputs, return a list that holds such an array for each.
        """
        return self._one_or_all([outcome.shares for outcome in self._votes(X)])

    def explain(self, x: ArrayLike, output: int = 0) -> Explanation:
        """Return the prediction for one row, with its neighbors and their vote on one output."""
        found = self._search_one(x)
        classes, codes = self._outputs[output]
        return explain_vote(found, self.n_neighbors, codes, classes, self._rule())

    def _rule(self) -> VoteRule:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return VoteRule(self.weights, self.ties, self._drawn_seed)
        return VoteRule(self.weights, self.ties, self.random_state)

    def _votes(self, X: Any) -> list[Vote]:
        found, rule = self._search(X), self._rule()
        return [vote(found, codes, len(classes), rule) for classes, codes in self._outputs]

    def _one_or_all(self, by_output: list[Array]) -> Any:
        return by_output if self.outputs_2d_ else by_output[0]


class KNNRegressor(ExactSearchMixin, neighbors.KNeighborsRegressor):  # type: ignore[misc]
    """Predict the mean target of the nearest training rows.

    It takes the options of `KNNClassifier`, but for `ties` and `random_state`.

    >>> KNNRegressor(n_neighbors=2).fit([[0], [1], [5]], [10, 20, 90]).predict([[0.4]]).tolist()
    [15.0]
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Copy `X` and its targets, shape (n_samples,) or (n_samples, n_outputs)."""
        rows, targets = self._validate(rows_of(X), y, multi_output=True, y_numeric=True)
        VoteRule(self.weights)  # Refuses bad weights now, not at the first prediction.
        self._remember(rows)
        self._targets = np.array(targets.toarray() if issparse(targets) else targets, np.float64)
        return self

    def predict(self, X: Any) -> Floats:
        """Return a target for each row. `None` predicts each training row from the others."""
        return average(self._search(X), self._targets, self.weights)

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the prediction for one row, with the neighbors that were averaged."""
        return explain_average(self._search_one(x), self.n_neighbors, self._targets, self.weights)


# These are classes, not aliases, because `make_pipeline` names a step after its class, and a
# grid such as {"kneighborsclassifier__n_neighbors": ...} has to keep working.


class KNeighborsClassifier(KNNClassifier):
    """`KNNClassifier` under scikit-learn's name."""


class KNeighborsRegressor(KNNRegressor):
    """`KNNRegressor` under scikit-learn's name."""
