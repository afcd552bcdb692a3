"""An honest score: cross-validation chooses k, and rows that were held back report it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from knn_core.arrays import Array, Floats, Ints, Progress, part_of
from knn_core.evaluation import Validation, confusion, score_table, stratified_folds
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.tables.dataset import FOLDS, Dataset
from knn_core.tables.space import Space
from knn_core.voting import WEIGHTS, VoteRule, average, averages_by_k, vote

MAX_K = 50
SEARCH_BUDGET = 3_000_000_000
"""The most that one fold may search, in scored rows × training rows × columns."""

_FEWEST_SCORED = 200


@dataclass(frozen=True, eq=False)
class Split:
    """Which of a dataset's rows do what.

    Attributes:
        train: The rows that choose k, and that are the neighbors of the test rows.
        test: The rows that only report.
        folds: The neighbors and the scored rows of each fold, all from `train`.
    """

    train: Ints
    test: Ints
    folds: list[tuple[Ints, Ints]]

    @property
    def scored(self) -> int:
        """How many rows cross-validation scores: all of `train`, or a sample of a large table."""
        return sum(len(held) for _, held in self.folds)

    @property
    def max_k(self) -> int:
        """The largest k that every fold is scored at."""
        return min(MAX_K, *(len(fit) for fit, _ in self.folds))


@dataclass(frozen=True, eq=False)
class Result:
    """How one model did. Scores are accuracies, or in a regression minus the mean absolute error.

    Attributes:
        validation: The score of each fold at each k.
        predicted: What the k that validation chose predicts for the test rows.
        score: The score of those predictions.
        close_calls: How many of them may hang on the order of equally distant rows.
    """

    validation: Validation
    predicted: Array
    score: float
    close_calls: int

    @property
    def k(self) -> int:
        """The k that cross-validation chose."""
        return self.validation.best_k


def split_rows(dataset: Dataset, seed: int = 0, budget: int = SEARCH_BUDGET) -> Split:
    """Hold back a fifth of the rows and deal the rest into folds, shuffled and stratified.

    Past the budget a random sample is scored, but every other row can still be a neighbor.
    """
    strata = np.zeros(len(dataset.y)) if dataset.regression else dataset.y
    most = max(_FEWEST_SCORED, budget // (len(strata) * dataset.width))
    random = np.random.default_rng(seed)

    def sample(rows: Ints, size: int) -> Ints:
        return rows if len(rows) <= size else np.sort(random.choice(rows, size, replace=False))

    *_, (_, fifth) = stratified_folds(strata, FOLDS, seed)
    test = sample(fifth, FOLDS * most)
    train = np.setdiff1d(np.arange(len(strata)), test)
    folds = stratified_folds(strata[train], FOLDS, seed)
    return Split(train, test, [(train[fit], sample(train[held], most)) for fit, held in folds])


def assess(
    dataset: Dataset,
    split: Split,
    scaling: str = "standard",
    metric: Metric = EUCLIDEAN,
    progress: Progress | None = None,
) -> dict[str, Result]:
    """Return the result for each of `WEIGHTS`. They share one search a fold."""
    steps = [*split.folds, (split.train, split.test)]
    marks = np.cumsum([0, *(len(held) for _, held in steps)]) / (split.scored + len(split.test))

    def search(step: int, k: int) -> Neighbors:
        fit, held = steps[step]
        space = Space(dataset.features, scaling, dataset.x(fit))
        report = part_of(progress, marks[step], marks[step + 1])
        return Index(space.points, metric).search(space.place(dataset.x(held)), k, report)

    scores: dict[str, list[Floats]] = {weights: [] for weights in WEIGHTS}
    for step, (fit, held) in enumerate(split.folds):
        found = search(step, split.max_k)
        for weights in WEIGHTS:
            scores[weights].append(_scores_by_k(dataset, found, fit, held, weights))
    validations = {weights: Validation(np.array(folds)) for weights, folds in scores.items()}
    widest = max(validation.best_k for validation in validations.values())
    found = search(len(split.folds), min(widest + 1, len(split.train)))
    results = {}
    for weights, validation in validations.items():
        k = validation.best_k
        predicted = answer(dataset, found.first(k), dataset.y[split.train], weights)
        score = _score(dataset, predicted, split.test)
        results[weights] = Result(validation, predicted, score, _close_calls(found, k, weights))
    return results


def answer(dataset: Dataset, found: Neighbors, y: Array, weights: str) -> Array:
    """Return each query's mean or class number. `y` belongs to the rows that were searched."""
    if dataset.regression:
        return average(found, y, weights)
    return vote(found, y, len(dataset.classes), VoteRule(weights)).winner


def baseline(dataset: Dataset, pairs: list[tuple[Ints, Ints]]) -> float:
    """Return the score of always guessing the mean or the majority, over `(fit, held)` pairs."""
    y = dataset.y
    guess = np.mean if dataset.regression else lambda codes: np.bincount(codes).argmax()
    return float(np.mean([_score(dataset, np.asarray(guess(y[fit])), held) for fit, held in pairs]))


def r_squared(truth: Floats, predicted: Floats) -> float | None:
    """Return R², or None where the truth does not vary and so there is nothing to explain."""
    return float(r2_score(truth, predicted)) if np.ptp(truth) else None


def class_scores(truth: Ints, predicted: Ints, names: list[str]) -> pd.DataFrame:
    """Return each class's rows, precision, recall and F1. A score that would be 0/0 is NaN."""
    counts = confusion(truth, predicted, len(names))
    right, actual, claimed = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        scores = {
            "precision": right / claimed,
            "recall": right / actual,
            "F1": 2 * right / (actual + claimed),
        }
    return pd.DataFrame({"class": names, "rows": actual, **scores})


def _score(dataset: Dataset, predicted: Array, rows: Ints) -> float:
    truth = dataset.y[rows]
    return float(np.mean(-np.abs(predicted - truth) if dataset.regression else predicted == truth))


def _scores_by_k(dataset: Dataset, found: Neighbors, fit: Ints, held: Ints, weights: str) -> Floats:
    if not dataset.regression:
        return score_table(found, dataset.y[fit], dataset.y[held], VoteRule(weights))
    means = averages_by_k(found, dataset.y[fit], weights)
    return np.array([_score(dataset, at_k, held) for at_k in means.T])


def _close_calls(found: Neighbors, k: int, weights: str) -> int:
    """Count queries whose k-th neighbor has an equal or, by distance, whose weights may tie."""
    distances = found.distances[:, (k - 1 if weights == "uniform" else 0) : k + 1]
    level = np.isclose(distances[:, :-1], distances[:, 1:], rtol=1e-9, atol=1e-12)
    return int(level.any(axis=1).sum())
