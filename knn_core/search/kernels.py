"""The compiled scan: test every point's bound, and measure only the points that pass."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.compiling import kernel
from knn_core.search.tiles import TILE_ROWS, lowest_bit, tile_hits

_NONE, _ALL = -(2**31), 2**31 - 1  # Limits that no point passes, and that every point passes.


class Rule(NamedTuple):
    """The metric, and how a distance becomes a radius among codes: `gain * d + slack`."""

    p: float
    cosine: bool
    gain: float
    slack: float


@kernel
def scan(
    rule: Rule,
    points: Array,
    units: Floats,
    panels: Array,
    offsets: Array,
    queries: Array,
    codes: Array,
    query_offsets: Array,
    distances: Floats,
    indices: Ints,
) -> int:
    """Fill `distances` and `indices`, which start as infinity and a row past the last.

    Each query's row of both is a heap with its farthest neighbor first, until it is sorted at the
    end. Points come in order, so one that ties with the farthest loses. Returns how many distances
    were measured.
    """
    count, k = distances.shape
    limits = np.empty(len(codes), np.int32)
    for query in range(len(codes)):
        limits[query] = _ALL if query < count else _NONE
    squared = codes.itemsize == 2
    measured = 0
    for panel in range(len(panels)):
        for first in range(0, count, TILE_ROWS):
            hits = tile_hits(codes, first, panels, panel, offsets, limits)
            while hits:
                bit = lowest_bit(hits)
                hits &= hits - 1
                query, row = first + (bit >> 4), panel * panels.shape[2] + (bit & 15)
                if row >= len(points):
                    continue
                measured += 1
                farthest = distances[query, 0]
                if rule.cosine:
                    distance = _cosine(points[row], units[row, 0], units[row, 1], queries[query])
                else:
                    distance = _minkowski(points[row], queries[query], rule.p, farthest)
                if distance < farthest or row < k:
                    _replace_farthest(distances[query], indices[query], k, distance, row)
                    limits[query] = _limit(rule, distances[query, 0], query_offsets[query], squared)
    for query in range(count):
        for last in range(k - 1, 0, -1):
            distance, row = distances[query, last], indices[query, last]
            distances[query, last], indices[query, last] = distances[query, 0], indices[query, 0]
            _replace_farthest(distances[query], indices[query], last, distance, row)
    return measured


@kernel
def _limit(rule: Rule, farthest: float, offset: int, squared: bool) -> int:
    """Return the highest score that a point nearer than `farthest` can have."""
    if farthest == 0:
        return _NONE
    radius = rule.gain * (np.sqrt(farthest) if rule.cosine else farthest) + rule.slack
    limit = (radius * radius / 2 if squared else radius) - offset + 1
    return int(limit) if limit < _ALL else _ALL


@kernel
def _replace_farthest(distances: Floats, rows: Ints, size: int, distance: float, row: int) -> None:
    """Put a neighbor in place of the top of a heap that is ordered by distance, then by row."""
    place, child = 0, 1
    while child < size:
        other = min(child + 1, size - 1)
        child += _after(distances[other], rows[other], distances[child], rows[child])
        if not _after(distances[child], rows[child], distance, row):
            break
        distances[place], rows[place] = distances[child], rows[child]
        place, child = child, 2 * child + 1
    distances[place], rows[place] = distance, row


@kernel
def _after(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))


@kernel
def _minkowski(point: Array, query: Array, p: float, farthest: float) -> float:
    """Return the distance, or just some value from `farthest` up if it is no less than that."""
    if isinstance(query[0], np.uint8):  # The casts keep Numba from widening to 64 bits.
        whole = np.int32(0)
        if p == 2:
            for i in range(len(point)):
                step = np.int32(point[i]) - np.int32(query[i])
                whole = np.int32(whole + step * step)
            return float(np.sqrt(np.float64(whole)))
        if p == 1:
            for i in range(len(point)):
                step = np.int32(point[i]) - np.int32(query[i])
                whole = np.int32(whole + abs(np.int32(step)))
            return float(np.float64(whole))
    total = 0.0
    if p == 2:
        for i in range(len(point)):
            total += (np.float64(point[i]) - query[i]) ** 2
        return float(np.sqrt(total))
    if p == 1:
        for i in range(len(point)):
            total += abs(np.float64(point[i]) - query[i])
        return total
    if p == np.inf:
        for i in range(len(point)):
            total = max(total, abs(np.float64(point[i]) - query[i]))
            if total >= farthest:
                break
        return total
    for i in range(len(point)):
        gap = abs(np.float64(point[i]) - query[i])
        if gap:
            total += gap**p
    return float(total ** (1 / p))


@kernel
def _cosine(point: Array, peak: float, shrink: float, query: Array) -> float:
    apart = opposed = 0.0
    for i in range(len(point)):
        unit = point[i] / peak * shrink
        apart += (unit - query[i]) ** 2
        opposed += (unit + query[i]) ** 2
    return 2 * apart / (apart + opposed) if apart + opposed else 1.0
