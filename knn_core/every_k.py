"""The answers at every k from one table of neighbors, quick enough to send with each click.

Running sums give all the tallies at once. Ties go to `knn_core.voting`, which has the rules.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.explanation import Explanation
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule, Weights, averages_by_k, vote, weigh


def winners_by_k(found: Neighbors, codes: Array, rule: VoteRule) -> Array:
    """Return the class that wins each query's vote at each k, shape (queries, k)."""
    n_classes = int(codes.max()) + 1
    tallies = _tallies(codes[found.indices], weigh(found.distances, rule.weights), n_classes)
    top, winners = tallies[0], np.zeros(found.indices.shape, dtype=np.intp)
    for code in range(1, n_classes):
        winners[tallies[code] > top] = code
        top = np.maximum(top, tallies[code])
    if rule.ties != "lowest":
        tied = (tallies == top).sum(axis=0) > 1
        for column in np.flatnonzero(tied.any(axis=0)).tolist():
            queries = np.flatnonzero(tied[:, column])
            outcome = vote(found.first(column + 1).of(queries), codes, n_classes, rule)
            winners[queries, column] = outcome.winner
    return winners


def explain_votes(
    found: Neighbors, ks: Iterable[int], codes: Array, names: Sequence[Any], rule: VoteRule
) -> dict[int, Explanation]:
    """Return what `explain_vote` gives at each of `ks`, for a one-query table."""
    ballots, weights = codes[found.indices], weigh(found.distances, rule.weights)
    tallies = _tallies(ballots, weights, int(codes.max()) + 1)[:, 0].T
    labels, ends = np.array(names)[ballots[0]], _ends_of_ties(found)
    (distances,), (rows,), (weight,) = found.distances, found.indices, weights
    explanations = {}
    for k in ks:
        totals = tallies[k - 1].tolist()
        top = max(totals)
        winner, tied = totals.index(top), totals.count(top) > 1
        if tied:
            winner = int(vote(found.first(k), codes, len(totals), rule).winner[0])
        tally = {names[code]: total for code, total in enumerate(totals) if total}
        nearest = rows[:k], distances[:k], weight[:k], labels[:k]
        explanations[k] = Explanation(*nearest, tally, names[winner], tied, rows[k : ends[k - 1]])
    return explanations


def explain_averages(
    found: Neighbors, ks: Iterable[int], targets: Floats, weights: Weights
) -> dict[int, Explanation]:
    """Return what `explain_average` gives at each of `ks`, for a one-query table."""
    (distances,), (rows,) = found
    means, ends = averages_by_k(found, targets, weights)[0], _ends_of_ties(found)
    weight, values = weigh(found.distances, weights)[0], targets[rows]
    explanations = {}
    for k in ks:
        nearest = rows[:k], distances[:k], weight[:k], values[:k]
        mean = float(means[k - 1])
        explanations[k] = Explanation(*nearest, {}, mean, False, rows[k : ends[k - 1]])
    return explanations


def _tallies(ballots: Ints, weights: Floats, n_classes: int) -> Floats:
    """Return each class's total among the k nearest, shape (classes, queries, k)."""
    is_for = ballots == np.arange(n_classes)[:, None, None]
    return np.cumsum(is_for * weights, axis=2)


def _ends_of_ties(found: Neighbors) -> Ints:
    """Return, for each neighbor of one query, how many are as near or nearer."""
    return np.asarray(np.searchsorted(found.distances[0], found.distances[0], side="right"))
