"""Search many points in few dimensions with a compiled tree of bounding boxes.

It is a k-d tree that skips three levels in four, so that a node's 16 children are measured at once.
"""

from typing import Any, NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import SMALLEST
from knn_core.search.boxes import (
    BRANCHES,
    gaps_to_boxes,
    largest_gaps_to_boxes,
    least_within,
    squares_to_boxes,
)
from knn_core.search.compiling import inlined, kernel
from knn_core.search.kd_order import kd_order, make_keys
from knn_core.search.measures import as_unit_rows, cosine_from
from knn_core.search.ranking import comes_after, empty_rankings, replace_farthest
from knn_core.search.storage import readable
from knn_core.search.vectors import lowest_bit

_DEEPEST = 16  # Levels of 16 branches: more than any array has rows for.
_CACHED_CELLS = 2**16  # A tree of fewer stays in a core's cache whatever the order of the queries.


class _Nodes(NamedTuple):
    """Each node's children side by side, leaves first. The last node is the root.

    A leaf's children are points. Any other's are boxes, from `lows` to `highs`, around the nodes
    that are numbered from its `first_child`. `lowest_rows` holds the lowest row within each child,
    and a row past the last where there is no child.
    """

    leaves: Floats
    lows: Floats
    highs: Floats
    first_child: Ints
    lowest_rows: Ints


class _Rule(NamedTuple):
    p: float
    cosine: bool
    past_last_row: int


class BoxTree:
    """Visits the nearest box first, and skips any box that can hold no nearer or lower row."""

    def __init__(self, points: Array, metric: Metric, progress: Progress | None = None) -> None:
        self._metric, self._count = metric, len(points)
        rows = self._prepare(points, zero_column=0)
        order = kd_order(rows, progress)
        leaves = _side_by_side(rows, order)
        lowest_rows = [_in_groups(order, self._count)]
        lows, highs, first_child = [leaves], [leaves], [np.empty(0, np.intp)]
        while len(lows) == 1 or len(lows[-1]) > 1:
            children = np.arange(len(lows[-1]))
            first_child.append(sum(map(len, lows[:-1])) + children[::BRANCHES])
            lows.append(_side_by_side(_across_children(np.minimum, lows[-1]), children))
            highs.append(_side_by_side(_across_children(np.maximum, highs[-1]), children))
            lowest_rows.append(_in_groups(lowest_rows[-1].min(axis=1), self._count))
        boxes = np.concatenate(lows[1:]), np.concatenate(highs[1:])
        self._nodes = _Nodes(
            leaves, *boxes, np.concatenate(first_child), np.concatenate(lowest_rows)
        )

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time. Each column doubles their work, or less."""
        width = self._nodes.leaves.shape[1]
        return max(16, min(2**18 // k, max(512, 2**18 >> width)))

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        rows = self._prepare(queries, zero_column=1)
        # Queries that follow each other in space find the nodes that they need in the cache.
        order = kd_order(rows) if self._nodes.leaves.size > _CACHED_CELLS else np.arange(len(rows))
        found = Neighbors(np.empty((len(rows), k)), np.empty((len(rows), k), np.intp))
        ranking = empty_rankings(1, k, self._count)
        rule = _Rule(float(self._metric.p), self._metric.name == "cosine", self._count)
        _search(self._nodes, rule, rows, order, ranking.distances[0], ranking.indices[0], *found)
        return found

    def _prepare(self, rows: Array, zero_column: int) -> Floats:
        """Convert `rows`. Under cosine, an added column gives zero rows a direction."""
        if self._metric.name != "cosine":
            return readable(np.asarray(rows, np.float64))
        units = as_unit_rows(rows)[0]
        added = np.zeros((len(rows), 2))
        added[~units.any(axis=1), zero_column] = 1
        return readable(np.hstack([units, added]))


def _side_by_side(rows: Floats, order: Ints) -> Floats:
    """Arrange `rows[order]` as (groups, columns, BRANCHES). The last row fills any gap."""
    groups = rows.take(_in_groups(order, order[-1]), axis=0)
    return np.ascontiguousarray(groups.transpose(0, 2, 1))


def _in_groups(values: Ints, filler: int) -> Ints:
    return np.append(values, np.full(-len(values) % BRANCHES, filler)).reshape(-1, BRANCHES)


def _across_children(extreme: np.ufunc, nodes: Floats) -> Floats:
    """Reduce the last axis. NumPy is several times slower at that when it is asked to directly."""
    values = nodes.ravel()
    while len(values) > nodes.size // BRANCHES:
        values = extreme(values[::2], values[1::2])
    return values.reshape(nodes.shape[:2])


@kernel
def _search(
    nodes: _Nodes,
    rule: _Rule,
    queries: Floats,
    order: Ints,
    distances: Floats,
    rows: Ints,
    found_distances: Floats,
    found_rows: Ints,
) -> None:
    """Rank each query's neighbors in `distances` and `rows`, and copy them to what is found."""
    path, waiting = np.empty(_DEEPEST, np.intp), np.empty(_DEEPEST, np.int64)
    sums, k = np.empty((_DEEPEST, BRANCHES)), found_rows.shape[1]
    for query in order:
        _descend(nodes, rule, queries[query], distances, rows, path, waiting, sums)
        for place in range(k):
            found_distances[query, k - 1 - place] = distances[place]
            found_rows[query, k - 1 - place] = rows[place]
            distances[place], rows[place] = np.inf, rule.past_last_row


@inlined
def _descend(
    nodes: _Nodes,
    rule: _Rule,
    query: Floats,
    distances: Floats,
    rows: Ints,
    path: Ints,
    waiting: Array,
    sums: Floats,
) -> None:
    """Fill one ranking. For each node on the `path`, `waiting` marks the children to visit."""
    leaves, limit = len(nodes.leaves), np.inf
    node, depth = len(nodes.lowest_rows) - 1, 0
    while node >= 0:
        if node < leaves:
            points = nodes.leaves[node]
            within = _measure(rule.p, query, points, points, limit, sums[depth])
            while within:
                child = lowest_bit(within)
                within &= within - 1
                distance = _distance(rule, sums[depth, child], len(query))
                row = nodes.lowest_rows[node, child]
                if row < rule.past_last_row and comes_after(distances[0], rows[0], distance, row):
                    replace_farthest(distances, rows, distance, row)
            limit = _largest_sum(rule, distances[0])
            depth -= 1
        else:
            lows, highs = nodes.lows[node - leaves], nodes.highs[node - leaves]
            path[depth] = node
            waiting[depth] = _measure(rule.p, query, lows, highs, limit, sums[depth])
        node = -1
        while node < 0 and depth >= 0:
            nearest = least_within(sums[depth], waiting[depth], limit)
            if not nearest:
                depth -= 1
                continue
            parent, child = path[depth], lowest_bit(nearest)
            waiting[depth] &= ~(1 << child)
            distance = _distance(rule, sums[depth, child], len(query))
            row = nodes.lowest_rows[parent, child]
            if row < rule.past_last_row and comes_after(distances[0], rows[0], distance, row):
                node = nodes.first_child[parent - leaves] + child
        depth += 1


@inlined
def _measure(
    p: float, query: Floats, lows: Floats, highs: Floats, limit: float, sums: Floats
) -> int:
    if p == 2:
        return int(squares_to_boxes(query, lows, highs, limit, sums))
    if p == 1:
        return int(gaps_to_boxes(query, lows, highs, limit, sums))
    return int(largest_gaps_to_boxes(query, lows, highs, limit, sums))


@inlined
def _distance(rule: _Rule, total: float, width: int) -> float:
    if rule.cosine:
        return cosine_from(total, 2, width)
    return float(np.sqrt(total)) if rule.p == 2 else total


@inlined
def _largest_sum(rule: _Rule, distance: float) -> float:
    """Undo `_distance`, with a wide margin for its rounding."""
    if rule.cosine:
        total = 2 * distance
    elif rule.p == 2:
        total = distance * distance
    else:
        total = distance
    return total * (1 + 1e-12) + SMALLEST


def is_compiled() -> bool:
    """Say whether a tree can be built and searched with no wait for a compiler."""
    kernels: list[Any] = [_search, make_keys]
    return all(compiled.signatures for compiled in kernels)
