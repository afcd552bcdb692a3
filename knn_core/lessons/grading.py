"""Checks a student's kNN predictions, and looks for the mistake that would explain them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.search import Index
from knn_core.voting import MAJORITY, VoteRule, vote

_SAME = 1e-9  # Distances this close, relatively, may come out in either order.


@dataclass(frozen=True, eq=False)
class Task:
    """Predict each query by Euclidean distance and an unweighted vote of k neighbors."""

    points: Array
    codes: Ints
    names: tuple[str, ...]
    queries: Array
    k: int

    @cached_property
    def answers(self) -> Ints:
        """This package's own predictions."""
        return self.predict(self.k)

    @cached_property
    def acceptable(self) -> Bools:
        """Which classes a correct program may answer, shape (queries, classes)."""
        return self.allowed(self._distances, self.k)

    @cached_property
    def _distances(self) -> Floats:
        return _measure(self, EUCLIDEAN.between)

    def predict(self, k: int, rule: VoteRule = MAJORITY) -> Ints:
        """Return the winners of a vote by Euclidean distance."""
        found = Index(self.points).search(self.queries, k)
        return vote(found, self.codes, len(self.names), rule).winner

    def allowed(self, distances: Floats, k: int) -> Bools:
        """Mark each class that wins under some choice among equal distances and equal votes."""
        ballots = np.eye(len(self.names))[self.codes]
        edge = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
        level = np.isclose(distances, edge, rtol=_SAME, atol=0)
        sure, optional = ((distances < edge) & ~level) @ ballots, level @ ballots
        best = np.minimum(sure + optional, sure + k - sure.sum(axis=1, keepdims=True))
        # A class can lead if the k seats can be filled with no class above its best count.
        seats = np.minimum((sure + optional)[:, None, :], best[:, :, None]).sum(axis=2)
        return np.asarray((best >= sure.max(axis=1, keepdims=True)) & (seats >= k))

    def mistakes(self) -> Iterator[tuple[str, Bools]]:
        """Yield each common mistake, with the answers that a program making it may give."""
        k = self.k
        for other in (k + 1, k - 1):
            if 1 <= other <= len(self.points):
                cause = f"k is off by one: these are the answers for k = {other}"
                yield cause, self.allowed(self._distances, other)
        yield "it takes the farthest points, not the nearest", self.allowed(-self._distances, k)
        if k > 2:
            yield "only the nearest neighbor votes", self.allowed(self._distances, 1)
        weighted = self.predict(k, VoteRule("distance"))
        yield "votes are weighted by distance", np.eye(len(self.names), dtype=bool)[weighted]
        for name in ("manhattan", "chebyshev", "cosine"):
            distances = _measure(self, get_metric(name).between)
            yield f"it uses {name.title()} distance, not Euclidean", self.allowed(distances, k)
        if self.points.dtype == np.uint8:
            cause = "uint8 overflow: convert the pixels to float before you subtract"
            for wrapped in (_wrapped_squares, _wrapped_differences):
                yield cause, self.allowed(_measure(self, wrapped), k)


class Grade(NamedTuple):
    """`wrong` lists the queries that no correct program answers so. `cause` may be empty."""

    wrong: Ints
    tie_choices: int
    cause: str


def grade(task: Task, predictions: Ints) -> Grade:
    """Compare class numbers with what a correct program may answer.

    A mistake is named if it accounts for nearly all answers, and for more than no mistake does.
    """
    if len(predictions) != len(task.queries):
        raise ValueError(f"Expected {len(task.queries)} predictions, got {len(predictions)}.")
    queries = np.arange(len(predictions))
    right = task.acceptable[queries, predictions]
    cause = ""
    if not right.all():
        # Among mistakes that fit equally, the one that leaves the least open is the likeliest.
        fit, _, likeliest = max(
            (allowed[queries, predictions].mean(), -allowed.sum(), text)
            for text, allowed in task.mistakes()
        )
        cause = likeliest if fit >= 0.97 and fit > right.mean() else ""
    return Grade(np.flatnonzero(~right), int((right & (predictions != task.answers)).sum()), cause)


def _measure(task: Task, between: Callable[[Array, Array], Array]) -> Floats:
    blocks = np.array_split(task.points, -(-len(task.points) // 200))
    return np.hstack([between(task.queries, block) for block in blocks], dtype=np.float64)


def _wrapped_squares(queries: Array, points: Array) -> Array:
    return np.array([((points - query) ** 2).sum(axis=1) for query in queries])


def _wrapped_differences(queries: Array, points: Array) -> Array:
    return np.array([np.linalg.norm(points - query, axis=1) for query in queries])
