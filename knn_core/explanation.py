"""One prediction with everything that led to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_core.arrays import Array, Floats, Ints, check_k
from knn_core.neighbors import Neighbors
from knn_core.voting import MAJORITY, VoteRule, Weights, average, vote, weigh


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why one query got its prediction. The arrays list the k neighbors, nearest first.

    Attributes:
        neighbors: Their training rows.
        distances: How far each is from the query.
        weights: How much each counts.
        labels: Their labels, or their targets in a regression.
        tally: The total weight of each label that got any. Empty in a regression.
        prediction: The winning label, or the weighted mean.
        tied: Whether the tie rule had to decide.
        equally_near: Rows as near as the k-th neighbor, left out for being higher rows.
    """

    neighbors: Ints
    distances: Floats
    weights: Floats
    labels: Array
    tally: dict[Any, float]
    prediction: Any
    tied: bool
    equally_near: Ints

    @property
    def leaders(self) -> list[Any]:
        """The labels with the highest tally: more than one in a tie."""
        top = max(self.tally.values(), default=0)
        return [label for label, total in self.tally.items() if total == top]


def search_past_ties(search: Callable[[int], Neighbors], k: int, available: int) -> Neighbors:
    """Call `search(width)` for one query until the table holds all rows as near as the k-th."""
    check_k(k, available)
    width = min(k + 1, available)
    while True:
        found = search(width)
        if width == available or found.distances[0, -1] > found.distances[0, k - 1]:
            return found
        width = min(4 * width, available)


def explain_vote(
    found: Neighbors, k: int, codes: Array, classes: Array, rule: VoteRule = MAJORITY
) -> Explanation:
    """Explain the vote of the k nearest in a one-query table, which may be wider than k."""
    nearest = found.first(k)
    outcome = vote(nearest, codes, len(classes), rule)
    names = classes.tolist()
    tally = {names[c]: float(outcome.tally[0, c]) for c in np.flatnonzero(outcome.tally[0])}
    labels = classes[codes[nearest.indices[0]]]
    prediction, tied = names[outcome.winner[0]], bool(outcome.tied[0])
    return _explanation(found, rule.weights, labels, tally, prediction, tied)


def explain_average(
    found: Neighbors, k: int, targets: Array, weights: Weights = "uniform"
) -> Explanation:
    """Explain the mean of the k nearest in a one-query table, which may be wider than k."""
    nearest = found.first(k)
    mean = average(nearest, targets, weights)[0].tolist()
    return _explanation(found, weights, targets[nearest.indices[0]], {}, mean, False)


def _explanation(
    found: Neighbors,
    weights: Weights,
    labels: Array,
    tally: dict[Any, float],
    prediction: Any,
    tied: bool,
) -> Explanation:
    k = len(labels)
    distances, rows = found.distances[0], found.indices[0]
    return Explanation(
        neighbors=rows[:k],
        distances=distances[:k],
        weights=weigh(found.distances[:, :k], weights)[0],
        labels=labels,
        tally=tally,
        prediction=prediction,
        tied=tied,
        equally_near=rows[k:][distances[k:] == distances[k - 1]],
    )
