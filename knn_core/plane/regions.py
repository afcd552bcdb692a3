"""Decision regions: who wins at every pixel, found by asking most often near the borders."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.plane.geometry import Bounds
from knn_core.plane.index import vote_at
from knn_core.search import Index
from knn_core.voting import Vote, VoteRule

TIE = -1
_COLUMNS, _ROWS = 12, 9  # The coarsest grid. Each level halves its cells.
_LEVELS = 5
_FULL_LEVELS = 2  # Up to here every node is asked; beyond, only those in doubtful cells.
_SHARE_STEP = 0.1  # A change of vote share across a cell that is worth drawing sharply.
_BUDGET = 320_000  # Neighbors looked up for one picture, which bounds its time at large k.


class Regions(NamedTuple):
    """Two images, bottom row first, whose corner pixels lie on the corners of the bounds."""

    winner: Array
    """The winning class at each pixel, or `TIE`."""
    share: Array
    """The leading class's share of the vote."""

    @property
    def borders(self) -> Bools:
        """The pixels at which the winner changes."""
        edges = np.zeros(self.winner.shape, dtype=bool)
        edges[1:] = self.winner[1:] != self.winner[:-1]
        edges[:, 1:] |= self.winner[:, 1:] != self.winner[:, :-1]
        return edges


def knn_regions(
    index: Index, codes: Ints, k: int, rule: VoteRule, bounds: Bounds, rough: bool = False
) -> Regions:
    """Return the regions of the k-neighbor vote among the 2D points of `index`.

    A `rough` picture, for one of many that are laid over each other, does a quarter of the work.
    """
    return decision_regions(
        lambda queries: vote_at(index, codes, queries, k, rule),
        bounds,
        landmarks=index.points,
        max_queries=_BUDGET // (k + 10) // (4 if rough else 1),
    )


def decision_regions(
    classify: Callable[[Floats], Vote],
    bounds: Bounds,
    landmarks: Array | None = None,
    max_queries: int = 40_000,
) -> Regions:
    """Picture any classifier, refining a coarse grid wherever a cell's corners disagree.

    Cells that hold one of the `landmarks` are refined too, so that the small island around a
    stray point is not missed. Once `max_queries` are spent, vote shares are interpolated.
    """
    origin = np.array([bounds.left, bounds.bottom])
    size = np.array([bounds.right, bounds.top]) - origin

    def ask(nodes: Bools) -> tuple[Array, Array]:
        places = np.argwhere(nodes)[:, ::-1] / (np.array(nodes.shape[::-1]) - 1)
        outcome = classify(origin + size * places)
        return np.where(outcome.tied, TIE, outcome.winner), outcome.shares.T

    everywhere = np.ones((_ROWS + 1, _COLUMNS + 1), dtype=bool)
    winner, shares = ask(everywhere)
    winner = winner.reshape(everywhere.shape).astype(np.int16)
    shares = shares.reshape(-1, *everywhere.shape).astype(np.float32)
    max_queries -= everywhere.size
    for level in range(1, _LEVELS + 1):
        split = _spread(winner) > 0
        doubtful = split | (_spread(shares.max(axis=0)) > _SHARE_STEP) | (level <= _FULL_LEVELS)
        if landmarks is not None and level < _LEVELS:
            doubtful |= _occupied((landmarks - origin) / size, split.shape)
        shares = _interpolate(shares)
        winner = winner.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
        unsure = _new_nodes(split)
        winner[unsure] = shares[:, unsure].argmax(axis=0)
        for nodes in (_new_nodes(doubtful), unsure):
            if 0 < (count := np.count_nonzero(nodes)) <= max_queries:
                max_queries -= int(count)
                winner[nodes], shares[:, nodes] = ask(nodes)
                break
    return Regions(winner, shares.max(axis=0))


def _spread(nodes: Array) -> Array:
    """Return how far each cell's four corners differ."""
    return np.asarray(np.ptp([nodes[1:, 1:], nodes[1:, :-1], nodes[:-1, 1:], nodes[:-1, :-1]], 0))


def _occupied(places: Array, shape: tuple[int, ...]) -> Bools:
    """Mark the cells that hold a place, given as x and y from 0 to 1."""
    inside = places[((places >= 0) & (places < 1)).all(axis=1)]
    cells = np.zeros(shape, dtype=bool)
    cells[tuple((inside[:, ::-1] * shape).astype(np.intp).T)] = True
    return cells


def _new_nodes(cells: Bools) -> Bools:
    """Mark the five nodes that halving adds to each marked cell."""
    nodes = np.zeros((2 * cells.shape[0] + 1, 2 * cells.shape[1] + 1), dtype=bool)
    middle, low, high = slice(1, None, 2), slice(0, -1, 2), slice(2, None, 2)
    for where in ((middle, middle), (middle, low), (middle, high), (low, middle), (high, middle)):
        nodes[where] |= cells
    return nodes


def _interpolate(layers: Array) -> Array:
    """Put the mean between every two neighboring nodes."""
    count, rows, columns = layers.shape
    finer = np.empty((count, 2 * rows - 1, 2 * columns - 1), dtype=layers.dtype)
    finer[:, ::2, ::2] = layers
    finer[:, ::2, 1::2] = (layers[:, :, 1:] + layers[:, :, :-1]) / 2
    finer[:, 1::2] = (finer[:, 2::2] + finer[:, :-2:2]) / 2
    return finer
