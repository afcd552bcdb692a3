"""Scores for every k from one search, and the choice of k from validation scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Ints, Progress, as_labels
from knn_core.metrics import get_metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.voting import MAJORITY, VoteRule, Weights, seed_from, votes_by_k


def accuracy_by_k(
    x_train: ArrayLike,
    y_train: ArrayLike,
    x_test: ArrayLike,
    y_test: ArrayLike,
    max_k: int | None = None,
    *,
    weights: Weights = "uniform",
    metric: str = "minkowski",
    p: float = 2,
    ties: str = "lowest",
    random_state: int | None = 0,
    progress: Progress | None = None,
) -> Floats:
    """Return the accuracy on `x_test` at k = 1..`max_k`, from one search. Entry 0 is k=1.

    `max_k` defaults to 50, or to the number of training rows if that is less. Images are
    flattened. The other options are those of `KNNClassifier`.

    >>> accuracy_by_k([[0], [1], [5]], ["a", "a", "b"], [[4], [0]], ["b", "a"]).tolist()
    [1.0, 0.5, 0.5]
    """
    rule = VoteRule(weights, ties, seed_from(random_state))
    index, queries = Index(_flat(x_train), get_metric(metric, p)), _flat(x_test)
    labels = as_labels(y_train, "y_train", len(index))
    truth = as_labels(y_test, "y_test", len(queries))
    found = index.search(queries, min(50, len(index)) if max_k is None else max_k, progress)
    return score_table(found, labels, truth, rule)


def score_table(found: Neighbors, labels: Array, truth: Array, rule: VoteRule = MAJORITY) -> Floats:
    """Return the accuracy at each k of a table. `labels` are the training rows' labels."""
    classes, codes = np.unique(labels, return_inverse=True)
    votes = votes_by_k(found, codes, len(classes), rule)
    return np.array([np.mean(classes[outcome.winner] == truth) for outcome in votes])


def confusion(truth: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Count the rows of each true class (down) that got each prediction (across)."""
    cells = truth.astype(np.intp) * n_classes + predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def stratified_folds(labels: Array, n_folds: int = 5, seed: int = 0) -> Iterator[tuple[Ints, Ints]]:
    """Yield `(training rows, held-out rows)`, shuffled, with each class dealt out in turn.

    Unlike scikit-learn's splitter this takes any labelled set of two rows or more, however
    small its classes are. With fewer rows than folds, each row is a fold.
    """
    if len(labels) < 2:
        raise ValueError(f"Cross-validation needs at least 2 rows, got {len(labels)}.")
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    fold = np.empty(len(labels), dtype=np.intp)
    fold[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % n_folds
    for number in range(min(n_folds, len(labels))):
        yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)


@dataclass(frozen=True, eq=False)
class Validation:
    """Validation scores of shape (folds, k), where higher is better and column 0 is k=1."""

    scores: Floats

    @cached_property
    def mean(self) -> Floats:
        """The mean over the folds at each k."""
        return np.asarray(self.scores.mean(axis=0))

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation over the folds at each k."""
        return np.asarray(self.scores.std(axis=0))

    @cached_property
    def best_k(self) -> int:
        """The k with the highest mean. Among equals it is the largest, the smoothest model."""
        mean = self.mean.round(12)
        return int(np.flatnonzero(mean == mean.max())[-1]) + 1


def _flat(values: ArrayLike) -> Array:
    array = np.asarray(values)
    return array.reshape(len(array), -1) if array.ndim > 2 and array.size else array
