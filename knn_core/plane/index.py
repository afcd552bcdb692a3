"""Search on the plane, where distances that are equal on paper are equal."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Ints, Progress, as_rows, check_k
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.voting import Vote, VoteRule, vote

# Floats cannot hold 6.22 or 2.97, so two distances of 0.19 can differ by 1e-15. Coordinates have
# three decimals, so Euclidean distances that differ on paper differ by more than 1e-8.
DECIMALS = 12
TOLERANCE = 10.0**-DECIMALS

# How far past the k-th neighbor to look for rows that are as near, each time that more are tied.
# A tie of more than 64 rows is a pile of copies, whose distances are equal in floats too.
_SPARE_NEIGHBORS = (1, 8, 64)
_NEIGHBORS_A_BLOCK = 100_000  # Searching and voting on so many takes about 7 MB.


class PlaneIndex(Index):
    """An index of points with few decimals, which takes no rounding error for a difference.

    >>> from knn_core.metrics import get_metric
    >>> index = PlaneIndex([[6.3, 2.9], [6.1, 3.0]], get_metric("manhattan"))
    >>> index.search([[6.22, 2.97]], k=2)
    Neighbors(distances=array([[0.15, 0.15]]), indices=array([[0, 1]]))
    """

    def search(
        self,
        queries: ArrayLike,
        k: int,
        progress: Progress | None = None,
        *,
        n_jobs: int | None = None,
    ) -> Neighbors:
        """Return the k nearest points to each query. Equal distances go to the lower row."""
        check_k(k, len(self))
        places = as_rows(queries, "queries", self.points.shape[1])
        result = Neighbors(np.empty((len(places), k)), np.empty((len(places), k), np.intp))
        unsettled = np.arange(len(places))
        for spare in _SPARE_NEIGHBORS:
            width = min(k + spare, len(self))
            still_tied = []
            for block in blocks(len(unsettled), width):
                rows = unsettled[block]
                found = _settle_ties(super().search(places[rows], width, n_jobs=n_jobs))
                result.distances[rows], result.indices[rows] = found.first(k)
                still_tied.append(rows[found.distances[:, -1] == found.distances[:, k - 1]])
            unsettled = np.concatenate(still_tied)
            if width == len(self) or not unsettled.size:
                break
        if progress:
            progress(1.0)
        return result


def rank_all(points: Floats, query: Floats, metric: Metric) -> Neighbors:
    """Return a one-query table of all the points, in the order that `PlaneIndex` gives."""
    distances = metric.between(np.asarray(query, dtype=float)[None], points)
    order = np.argsort(distances, kind="stable")
    return _settle_ties(Neighbors(np.take_along_axis(distances, order, axis=1), order))


def blocks(queries: int, k: int) -> Iterator[slice]:
    """Split queries so that a block's neighbors take little memory, however large k is."""
    size = max(1, _NEIGHBORS_A_BLOCK // k)
    return (slice(start, start + size) for start in range(0, queries, size))


def vote_at(index: Index, codes: Ints, queries: Array, k: int, rule: VoteRule) -> Vote:
    """Hold the vote of the k nearest at each query, a block at a time."""
    n_classes = int(codes.max()) + 1
    parts = [
        vote(index.search(queries[block], k), codes, n_classes, rule)
        for block in blocks(len(queries), k)
    ]
    return Vote(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def _settle_ties(found: Neighbors) -> Neighbors:
    """Give each run of nearly equal distances one value, and put its rows in order. In place."""
    distances, indices = found
    steps = np.diff(distances, axis=1, prepend=-np.inf)
    blurred = np.flatnonzero(((steps > 0) & (steps <= TOLERANCE)).any(axis=1))
    if blurred.size:
        starts_a_run = steps[blurred] > TOLERANCE
        runs, rows = starts_a_run.cumsum(axis=1), indices[blurred]
        order = np.argsort(runs * (rows.max() + 1) + rows, axis=1, kind="stable")
        indices[blurred] = np.take_along_axis(rows, order, axis=1)
        firsts = np.where(starts_a_run, distances[blurred], 0)
        distances[blurred] = np.maximum.accumulate(firsts, axis=1)
    return Neighbors(distances.round(DECIMALS, out=distances), indices)
