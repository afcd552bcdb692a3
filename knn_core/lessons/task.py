"""A homework task, and the answers that a correct program may give to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.metrics import EUCLIDEAN
from knn_core.neighbors import Neighbors
from knn_core.search.direct import smallest
from knn_core.voting import vote

SAME_DISTANCE = 1e-5
"""Distances this close, relatively, may come out in either order in float32."""

_BLOCK_ROWS = 250  # Training images converted at a time: 1.6 MB in float64.

Measure = Callable[[Array, Array], Array]
"""Takes the queries and some training rows, and returns every distance."""


@dataclass(frozen=True, eq=False)
class Task:
    """Predict each query by Euclidean distance and an unweighted vote of k neighbors."""

    points: Array
    codes: Ints
    names: tuple[str, ...]
    queries: Array
    k: int

    @property
    def is_images(self) -> bool:
        """Whether the rows are pixels, and not points on the plane."""
        return bool(self.points.dtype == np.uint8)

    @cached_property
    def nearest(self) -> Neighbors:
        """Each query's k neighbors, and all others that are as near as the k-th."""
        table = self.distances(EUCLIDEAN.between)
        edge = np.partition(table, self.k - 1, axis=1)[:, [self.k - 1]]
        return smallest(table, int((table <= edge * (1 + SAME_DISTANCE)).sum(axis=1).max()))

    @cached_property
    def answers(self) -> Ints:
        """This package's own predictions."""
        return vote(self.nearest.first(self.k), self.codes, len(self.names)).winner

    @cached_property
    def acceptable(self) -> Bools:
        """Which classes a correct program may answer, shape (queries, classes)."""
        return self.possible_winners(self.nearest, self.k)

    def distances(self, measure: Measure) -> Floats:
        """Return the distance from each query to each training row, by any measure."""
        starts = range(0, len(self.points), _BLOCK_ROWS)
        parts = [measure(self.queries, self.points[at : at + _BLOCK_ROWS]) for at in starts]
        return np.hstack(parts, dtype=np.float64)

    def possible_winners(self, ranked: Neighbors, k: int) -> Bools:
        """Mark each class that wins under some choice among equal distances and equal votes."""
        ballots, edge = self.codes[ranked.indices], ranked.distances[:, [k - 1]]
        at_edge = np.isclose(ranked.distances, edge, rtol=SAME_DISTANCE, atol=0)
        sure = self.tally(ballots, (ranked.distances < edge) & ~at_edge)
        at_most = sure + self.tally(ballots, at_edge)
        best = np.minimum(at_most, sure + k - sure.sum(axis=1, keepdims=True))
        # A class can lead if the k seats can be filled with no class above its best count.
        seats = np.minimum(at_most[:, None, :], best[:, :, None]).sum(axis=2)
        return np.asarray((best >= sure.max(axis=1, keepdims=True)) & (seats >= k))

    def tally(self, ballots: Ints, weights: Array) -> Floats:
        """Add up the weights of each query's ballots by class, shape (queries, classes)."""
        totals = np.zeros((len(ballots), len(self.names)))
        np.add.at(totals, (np.arange(len(ballots))[:, None], ballots), weights.astype(float))
        return totals
