"""From a table of neighbors to an answer: weights, tallies, tie rules and averages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.neighbors import Neighbors

WEIGHTS = ("uniform", "distance")
TIE_RULES = ("lowest", "nearest", "shrink", "random")

Weights = str | Callable[[Floats], Floats] | None

# scikit-learn's own wording, since programs written for it match on the text.
_NO_WEIGHT = (
    "All neighbors of some sample is getting zero weights. Please modify 'weights' to avoid this "
    "case if you are using a user-defined function."
)


@dataclass(frozen=True)
class VoteRule:
    """How neighbors are weighted, and who wins when classes have equal tallies.

    `ties` is "lowest" (the lowest label), "nearest" (the tied class with the nearest neighbor),
    "shrink" (drop the farthest neighbor until one class leads) or "random". The random draw
    depends only on `seed` and on who the neighbors are, so it is the same in any batch.
    """

    weights: Weights = "uniform"
    ties: str = "lowest"
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.weights is None or callable(self.weights) or self.weights in WEIGHTS):
            raise ValueError(
                f"weights must be 'uniform', 'distance' or a function, got {self.weights!r}."
            )
        if self.ties not in TIE_RULES:
            raise ValueError(f"ties must be one of {', '.join(TIE_RULES)}, got {self.ties!r}.")
        if not isinstance(self.seed, Integral):
            raise ValueError(f"The seed must be a whole number, got {self.seed!r}.")


MAJORITY = VoteRule()


def seed_from(random_state: int | np.random.RandomState | None) -> int:
    """Return a whole number as it is. Draw one from a generator, or from NumPy's for `None`."""
    if random_state is None:
        return int(np.random.randint(2**31 - 1))  # noqa: NPY002 (np.random.seed must govern it)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return random_state


class Vote(NamedTuple):
    """The outcome for each query. Classes are numbered from 0, in the order of their labels."""

    tally: Floats
    winner: Ints
    tied: Bools

    @property
    def shares(self) -> Floats:
        """Each class's share of the vote, shape (queries, classes)."""
        return np.asarray(self.tally / self.tally.sum(axis=1, keepdims=True))

    @property
    def margin(self) -> Floats:
        """The leader's share minus the runner-up's."""
        ranked = np.sort(np.pad(self.shares, ((0, 0), (1, 0))), axis=1)
        return np.asarray(ranked[:, -1] - ranked[:, -2])


def weigh(distances: Floats, weights: Weights) -> Floats:
    """Return each neighbor's weight. By distance it is 1/d, and exact matches take all."""
    if callable(weights):
        return _checked(np.asarray(weights(distances), dtype=np.float64), distances.shape)
    if weights != "distance":
        return np.ones(distances.shape)
    with np.errstate(divide="ignore", over="ignore"):
        inverse = 1 / distances
    exact = np.isinf(inverse[:, 0])
    inverse[exact] = np.isinf(inverse[exact])
    return inverse


def vote(neighbors: Neighbors, codes: Array, n_classes: int, rule: VoteRule = MAJORITY) -> Vote:
    """Hold each query's vote. `codes` gives every training row's class number."""
    ballots, weights = codes[neighbors.indices], weigh(neighbors.distances, rule.weights)
    return _decide(_count(ballots, weights, n_classes), ballots, weights, neighbors.indices, rule)


def votes_by_k(
    neighbors: Neighbors, codes: Array, n_classes: int, rule: VoteRule = MAJORITY
) -> Iterator[Vote]:
    """Yield what `vote` gives at k = 1, 2, 3, ..., adding one neighbor at a time."""
    ballots, weights = codes[neighbors.indices], weigh(neighbors.distances, rule.weights)
    queries = np.arange(len(ballots))
    tally = np.zeros((n_classes, len(ballots))).T
    for k in range(1, ballots.shape[1] + 1):
        tally = tally.copy(order="F")
        tally[queries, ballots[:, k - 1]] += weights[:, k - 1]
        yield _decide(tally, ballots[:, :k], weights[:, :k], neighbors.indices[:, :k], rule)


def average(neighbors: Neighbors, targets: Array, weights: Weights = "uniform") -> Floats:
    """Return the weighted mean of each query's neighbors' targets, which may have columns."""
    weight = weigh(neighbors.distances, weights)
    shares = weight / _some(weight.sum(axis=1, keepdims=True))
    return np.asarray(np.einsum("qk,qk...->q...", shares, targets[neighbors.indices]))


def averages_by_k(neighbors: Neighbors, targets: Array, weights: Weights = "uniform") -> Floats:
    """Return what `average` gives for 1D targets at every k, shape (queries, k)."""
    weight = weigh(neighbors.distances, weights)
    sums = np.cumsum(weight * targets[neighbors.indices], axis=1)
    return np.asarray(sums / _some(np.cumsum(weight, axis=1)))


def _checked(weights: Floats, shape: tuple[int, ...]) -> Floats:
    if weights.shape != shape:
        raise ValueError(f"weights must return an array of shape {shape}, got {weights.shape}.")
    if np.isnan(weights).any():
        raise ValueError("weights returned NaN.")
    return weights


def _some(totals: Floats) -> Floats:
    """Refuse totals of weight that are zero: no neighbor has a say, so there is no answer."""
    if not totals.all():
        raise ValueError(_NO_WEIGHT)
    return totals


def _count(ballots: Ints, weights: Floats, n_classes: int) -> Floats:
    # Stored class by class, since NumPy reduces across a few long columns far faster.
    queries = len(ballots)
    cells = ballots * np.intp(queries) + np.arange(queries)[:, None]
    tally = np.bincount(cells.ravel(), weights.ravel(), minlength=n_classes * queries)
    return np.asarray(tally, dtype=np.float64).reshape(n_classes, queries).T


def _decide(tally: Floats, ballots: Ints, weights: Floats, indices: Ints, rule: VoteRule) -> Vote:
    leaders = tally == _some(tally.max(axis=1, keepdims=True))
    winner, tied = leaders.argmax(axis=1), leaders.sum(axis=1) > 1
    if rule.ties == "nearest":
        winner[tied] = _nearest_leader(leaders[tied], ballots[tied])
    elif rule.ties == "shrink":
        winner[tied] = _shrink(winner[tied], ballots[tied], weights[tied], tally.shape[1])
    elif rule.ties == "random":
        winner[tied] = _random_leader(leaders[tied], indices[tied], rule.seed)
    return Vote(tally, winner, tied)


def _nearest_leader(leaders: Bools, ballots: Ints) -> Ints:
    first = np.take_along_axis(leaders, ballots, axis=1).argmax(axis=1)
    return np.asarray(ballots[np.arange(len(ballots)), first])


def _shrink(winner: Ints, ballots: Ints, weights: Floats, n_classes: int) -> Ints:
    """Drop the farthest neighbor until one class leads, or no neighbor with weight is left."""
    undecided = np.arange(len(ballots))
    for k in range(ballots.shape[1] - 1, 0, -1):
        if not undecided.size:
            break
        undecided = undecided[weights[undecided, :k].any(axis=1)]
        tally = _count(ballots[undecided, :k], weights[undecided, :k], n_classes)
        leaders = tally == tally.max(axis=1, keepdims=True)
        winner[undecided] = leaders.argmax(axis=1)
        undecided = undecided[leaders.sum(axis=1) > 1]
    return winner


def _random_leader(leaders: Bools, indices: Ints, seed: int) -> Ints:
    draw = _scramble(_scramble(indices).sum(axis=1) + np.uint64(int(seed) % 2**64))
    choice = (draw % leaders.sum(axis=1).astype(np.uint64)).astype(np.intp)
    return np.asarray((leaders.cumsum(axis=1) > choice[:, None]).argmax(axis=1))


def _scramble(numbers: Array) -> Array:
    """Hash whole numbers to evenly spread 64-bit ones (SplitMix64)."""
    bits = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))
