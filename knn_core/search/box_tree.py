"""Search many points in few dimensions with a compiled tree of bounding boxes.

It is a k-d tree that skips three levels in four, so that a node's 16 children are measured at once.
"""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import SMALLEST
from knn_core.search.boxes import BRANCHES, gaps_to_boxes, largest_gaps_to_boxes, squares_to_boxes
from knn_core.search.compiling import inlined, kernel
from knn_core.search.heaps import comes_after, empty_heaps, replace_farthest, sort_heaps
from knn_core.search.kd_order import kd_order
from knn_core.search.measures import as_unit_rows, cosine_from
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
        found = empty_heaps(len(rows), k, self._count)
        _search(
            self._nodes, float(self._metric.p), self._metric.name == "cosine", rows, order, *found
        )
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
    p: float,
    cosine: bool,
    queries: Floats,
    order: Ints,
    distances: Floats,
    rows: Ints,
) -> None:
    path, waiting = np.empty(_DEEPEST, np.intp), np.empty(_DEEPEST, np.int64)
    sums = np.empty((_DEEPEST, BRANCHES))
    for query in order:
        _descend(
            nodes, p, cosine, queries[query], distances[query], rows[query], path, waiting, sums
        )
    sort_heaps(distances, rows)


@inlined
def _descend(
    nodes: _Nodes,
    p: float,
    cosine: bool,
    query: Floats,
    distances: Floats,
    rows: Ints,
    path: Ints,
    waiting: Array,
    sums: Floats,
) -> None:
    """Fill one heap. For each node on the `path`, `waiting` has a bit a child yet to visit."""
    leaves, past_last, limit = len(nodes.leaves), rows[0], np.inf
    node, depth = len(nodes.lowest_rows) - 1, -1
    while node >= 0:
        depth += 1
        if node < leaves:
            lows = highs = nodes.leaves[node]
        else:
            lows, highs = nodes.lows[node - leaves], nodes.highs[node - leaves]
        path[depth], waiting[depth] = node, _measure(p, query, lows, highs, limit, sums[depth])
        node = -1
        while node < 0 and depth >= 0:
            parent = path[depth]
            child, waiting[depth] = _take_nearest(sums[depth], waiting[depth], limit)
            if child < 0:
                depth -= 1
                continue
            distance = _distance(sums[depth, child], p, cosine, len(query))
            row = nodes.lowest_rows[parent, child]
            if row == past_last or not comes_after(distances[0], rows[0], distance, row):
                continue
            if parent < leaves:
                replace_farthest(distances, rows, len(rows), distance, row)
                limit = _largest_sum(distances[0], p, cosine)
            else:
                node = nodes.first_child[parent - leaves] + child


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
def _take_nearest(sums: Floats, waiting: int, limit: float) -> tuple[int, int]:
    """Return the nearest waiting child within `limit`, or -1, and the others that are within it."""
    nearest, least, within = -1, np.inf, 0
    while waiting:
        child = lowest_bit(waiting)
        waiting &= waiting - 1
        within |= int(sums[child] <= limit) << child
        if (sums[child] < least) | (nearest < 0):
            nearest, least = child, sums[child]
    return (nearest, within & ~(1 << nearest)) if within else (-1, 0)


@inlined
def _distance(total: float, p: float, cosine: bool, width: int) -> float:
    if cosine:
        return cosine_from(total, 2, width)
    return float(np.sqrt(total)) if p == 2 else total


@inlined
def _largest_sum(distance: float, p: float, cosine: bool) -> float:
    """Undo `_distance`, with a wide margin for its rounding."""
    if cosine:
        total = 2 * distance
    elif p == 2:
        total = distance * distance
    else:
        total = distance
    return total * (1 + 1e-12) + SMALLEST
