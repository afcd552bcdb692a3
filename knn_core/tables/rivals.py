"""A linear model and a decision tree from scikit-learn, scored on the same rows as kNN."""

import math
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from knn_core.arrays import Floats, Ints, Progress
from knn_core.tables.dataset import Dataset
from knn_core.tables.measures import Outcome
from knn_core.tables.scoring import Result, outcome_of, score_steps
from knn_core.tables.space import Space
from knn_core.tables.splits import Split

LEAF_ROWS = 5
"""The fewest rows in a leaf. With one, a tree learns its training rows by heart, as k=1 does."""

MAX_ITERATIONS = 1_000

# A tree takes a few tenths of a second on so many. ISLR's Caravan data still fit.
_MOST_CELLS, _MOST_ROWS = 500_000, 10_000
_FEWEST_ROWS = 1_000


def row_step(dataset: Dataset, split: Split) -> int:
    """Return n, where a rival learns from every n-th training row. It is 1 but on large tables."""
    rows = np.clip(_MOST_CELLS // dataset.width, _FEWEST_ROWS, _MOST_ROWS)
    return math.ceil(len(split.train) / int(rows))


def rival_models(regression: bool) -> dict[str, Any]:
    """Return each rival by its name, not yet fitted."""
    if regression:
        return {
            "Linear regression": LinearRegression(),
            "Decision tree": DecisionTreeRegressor(min_samples_leaf=LEAF_ROWS, random_state=0),
        }
    return {
        "Logistic regression": LogisticRegression(max_iter=MAX_ITERATIONS),
        "Decision tree": DecisionTreeClassifier(min_samples_leaf=LEAF_ROWS, random_state=0),
    }


def assess_rivals(
    dataset: Dataset, split: Split, progress: Progress | None = None
) -> dict[str, Result]:
    """Return each rival's result. They always get standardized numbers, which suits both."""

    def step(fit: Ints, held: Ints, is_test: bool, report: Progress | None) -> dict[str, Outcome]:
        fit = fit[:: row_step(dataset, split)]
        space = Space(dataset.features, "standard", dataset.x(fit))
        points = space.place(dataset.x(held))
        outcomes: dict[str, Outcome] = {}
        for name, model in rival_models(dataset.regression).items():
            if report:
                report(len(outcomes) / 2)
            predicted = _predict(dataset, model, space.points, fit, points)
            outcomes[name] = outcome_of(dataset, predicted, held, is_test)
        return outcomes

    return score_steps(dataset, split, step, progress)


def _predict(dataset: Dataset, model: Any, known: Floats, fit: Ints, points: Floats) -> Floats:
    y = dataset.y[fit]
    if dataset.regression:
        return np.asarray(model.fit(known, y).predict(points))
    seen = np.unique(y)
    probabilities = np.zeros((len(points), len(dataset.classes)))
    probabilities[:, seen] = model.fit(known, y).predict_proba(points) if len(seen) > 1 else 1
    return probabilities
