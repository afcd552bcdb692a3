"""An honest score: cross-validation chooses k, and rows that were held back report it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress, part_of
from knn_core.evaluation import Validation
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.tables import measures
from knn_core.tables.dataset import Dataset
from knn_core.tables.measures import MAJORITY, THRESHOLDS, Outcome
from knn_core.tables.notes import TableError
from knn_core.tables.space import Space
from knn_core.tables.splits import Split, split_rows
from knn_core.voting import WEIGHTS, VoteRule, averages_by_k, votes_by_k

__all__ = ["Result", "assess", "baseline", "outcome_of", "score_steps", "split_rows"]

_ROUNDING = 1e-9  # Far more than two ways of computing one distance differ by.

Step = Callable[[Ints, Ints, bool, Progress | None], dict[str, Outcome]]
"""Fits on some rows and scores others, which may be the test rows, for each of several models."""


@dataclass(frozen=True, eq=False)
class Result:
    """How one model did, by one measure. Higher is better, so an error is given as minus itself.

    Attributes:
        folds: The outcome of each fold.
        test: The outcome of the test rows.
        threshold: For two classes, the percentage of the vote that the positive one must pass.
    """

    folds: list[Outcome]
    test: Outcome
    measure: str
    threshold: int = MAJORITY

    def judged_by(self, measure: str, threshold: int = MAJORITY) -> "Result":
        """Return the same predictions under another measure or threshold, with no new search."""
        if measure not in self.test.scores:
            raise TableError(f"measure must be one of {list(self.test.scores)}, got {measure!r}.")
        if threshold not in THRESHOLDS:
            raise TableError(f"threshold must be 5, 10, ... or 95, got {threshold!r}.")
        return replace(self, measure=measure, threshold=threshold)

    @cached_property
    def validation(self) -> Validation:
        """The score of each fold at each k."""
        return Validation(np.array([self._row(fold.scores[self.measure]) for fold in self.folds]))

    @cached_property
    def k(self) -> int:
        """The k that cross-validation chose."""
        return self.validation.best_k

    @property
    def score(self) -> float:
        """The score of the test rows at that k."""
        return float(self.test_scores()[self.k - 1])

    def test_scores(self, measure: str | None = None) -> Floats:
        """Return the score of the test rows at each k. Entry 0 is k=1."""
        return self._row(self.test.scores[measure or self.measure])

    def matrix(self, k: int) -> Ints:
        """Return the test rows of each true class (down) that got each prediction (across)."""
        if self.test.matrices is None:
            raise TableError("A regression has no confusion matrix.")
        return np.asarray(self._row(self.test.matrices)[k - 1])

    def may_tie(self, k: int) -> bool:
        """Whether a score at k could hang on the order of equally distant rows."""
        return any(outcome.first_tie <= k for outcome in (*self.folds, self.test))

    def _row(self, by_threshold: Array) -> Array:
        row = THRESHOLDS.index(self.threshold) if len(by_threshold) > 1 else 0
        return np.asarray(by_threshold[row])


def assess(
    dataset: Dataset,
    split: Split,
    scaling: str = "standard",
    metric: Metric = EUCLIDEAN,
    progress: Progress | None = None,
) -> dict[str, Result]:
    """Return the result for each of `WEIGHTS`, by accuracy or mean absolute error.

    They share one search a fold, and so does every k.
    """

    def step(fit: Ints, held: Ints, is_test: bool, report: Progress | None) -> dict[str, Outcome]:
        space = Space(dataset.features, scaling, dataset.x(fit))
        index = Index(space.points, metric)
        found = index.search(space.place(dataset.x(held)), split.max_k, report)
        outcomes = {w: _knn_outcome(dataset, found, fit, held, w, is_test) for w in WEIGHTS}
        first_tie = _first_tie(found)
        return {w: replace(outcome, first_tie=first_tie) for w, outcome in outcomes.items()}

    return score_steps(dataset, split, step, progress)


def baseline(dataset: Dataset, split: Split) -> Result:
    """Return the result of always guessing the mean, or the largest class. Its one k is 1."""

    def step(fit: Ints, held: Ints, is_test: bool, _: Progress | None) -> dict[str, Outcome]:
        y = dataset.y[fit]
        if dataset.regression:
            guesses = np.full(len(held), y.mean())
        else:
            guesses = np.zeros((len(held), len(dataset.classes)))
            guesses[:, np.bincount(y).argmax()] = 1
        return {"guess": outcome_of(dataset, guesses, held, is_test)}

    return score_steps(dataset, split, step)["guess"]


def score_steps(
    dataset: Dataset, split: Split, step: Step, progress: Progress | None = None
) -> dict[str, Result]:
    """Take `step` for each fold and then for the test rows, and gather each model's outcomes."""
    pairs = [*split.folds, (split.train, split.test)]
    marks = np.cumsum([0, *(len(held) for _, held in pairs)]) / (split.scored + len(split.test))
    *folds, test = (
        step(fit, held, held is split.test, part_of(progress, marks[n], marks[n + 1]))
        for n, (fit, held) in enumerate(pairs)
    )
    measure = measures.MAE if dataset.regression else measures.ACCURACY
    return {name: Result([fold[name] for fold in folds], test[name], measure) for name in test}


def outcome_of(dataset: Dataset, predicted: Floats, held: Ints, is_test: bool) -> Outcome:
    """Score a model that has no k, from each row's amount or its probability of each class."""
    truth = dataset.y[held]
    if dataset.regression:
        return measures.amount_outcome(predicted[:, None], truth, is_test)
    return measures.class_outcome([predicted], truth, dataset.positive, is_test)


def _first_tie(found: Neighbors) -> int:
    """Return the first place whose distance, for some query, all but equals the next one's."""
    nearer, farther = found.distances[:, :-1], found.distances[:, 1:]
    tied = (farther - nearer <= _ROUNDING * np.maximum(farther, 1e-3)).any(axis=0)
    return int(np.append(tied, True).argmax()) + 1  # What follows the last place is not known.


def _knn_outcome(
    dataset: Dataset, found: Neighbors, fit: Ints, held: Ints, weights: str, is_test: bool
) -> Outcome:
    known, truth = dataset.y[fit], dataset.y[held]
    if dataset.regression:
        return measures.amount_outcome(averages_by_k(found, known, weights), truth, is_test)
    votes = votes_by_k(found, known, len(dataset.classes), VoteRule(weights))
    return measures.class_outcome((vote.tally for vote in votes), truth, dataset.positive, is_test)
