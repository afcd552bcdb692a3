"""The compiled scan: test every point's bound, and measure only the points that pass."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.compiling import inlined, kernel
from knn_core.search.measures import cosine, minkowski
from knn_core.search.tiles import TILE_ROWS, tile_hits
from knn_core.search.vectors import lowest_bit, prefetch

_NONE, _ALL = -(2**31), 2**31 - 1  # Limits that no point passes, and that every point passes.
_CACHE_LINE = 64


class Rule(NamedTuple):
    """The metric, and how a distance becomes a radius among codes: `gain * d + slack`."""

    p: float
    cosine: bool
    gain: float
    slack: float


class Coded(NamedTuple):
    """Rows with their codes, packed for points and padded for queries, and the codes' offsets."""

    rows: Array
    codes: Array
    offsets: Array


@kernel
def scan(
    rule: Rule, points: Coded, units: Floats, queries: Coded, distances: Floats, indices: Ints
) -> int:
    """Fill `distances` and `indices`, which start as infinity and a row past the last.

    Each query's row of both is a heap with its farthest neighbor first, until it is sorted at the
    end. Points come in order, so one that ties with the farthest loses. `units` holds each point's
    `unit_factors` under cosine. Returns how many distances were measured.
    """
    limits = np.empty(len(queries.codes), np.int32)
    for query in range(len(limits)):
        limits[query] = _ALL if query < len(distances) else _NONE
    pairs = np.empty((len(limits) * points.codes.shape[2], 2), np.intp)
    measured = 0
    for panel in range(len(points.codes)):
        passed = _passing_pairs(points, panel, queries.codes, limits, pairs)
        _measure(rule, points, units, queries, pairs[:passed], limits, distances, indices)
        measured += passed
    _sort_heaps(distances, indices)
    return measured


@inlined
def _passing_pairs(points: Coded, panel: int, codes: Array, limits: Array, pairs: Array) -> int:
    """List each query and point of the panel whose bound passes, and start to fetch those rows."""
    rows, start = points.rows, panel * points.codes.shape[2]
    passed = fetched = 0
    for first in range(0, len(codes), TILE_ROWS):
        hits = tile_hits(codes, first, points.codes, panel, points.offsets, limits)
        while hits:
            bit = lowest_bit(hits)
            hits &= hits - 1
            place = bit & 15
            if start + place >= len(rows):
                continue
            pairs[passed, 0], pairs[passed, 1] = first + (bit >> 4), start + place
            passed += 1
            if not fetched >> place & 1:
                fetched |= 1 << place
                for line in range(0, min(rows.strides[0], 16 * _CACHE_LINE), _CACHE_LINE):
                    prefetch(rows.ctypes.data + (start + place) * rows.strides[0] + line)
    return passed


@inlined
def _measure(
    rule: Rule,
    points: Coded,
    units: Floats,
    queries: Coded,
    pairs: Array,
    limits: Array,
    distances: Floats,
    indices: Ints,
) -> None:
    """Measure each pair. A point that is among the nearest so far tightens its query's limit."""
    k, squared = distances.shape[1], queries.codes.itemsize == 2
    for pair in range(len(pairs)):
        query, row = pairs[pair, 0], pairs[pair, 1]
        farthest = distances[query, 0]
        if rule.cosine:
            distance = cosine(points.rows[row], units[row], queries.rows[query])
        else:
            distance = minkowski(points.rows[row], queries.rows[query], rule.p, farthest)
        if distance < farthest or row < k:
            _replace_farthest(distances[query], indices[query], k, distance, row)
            limits[query] = _limit(rule, distances[query, 0], queries.offsets[query], squared)


@inlined
def _limit(rule: Rule, farthest: float, offset: int, squared: bool) -> int:
    """Return the highest score that a point nearer than `farthest` can have."""
    if farthest == 0:
        return _NONE
    radius = rule.gain * (np.sqrt(farthest) if rule.cosine else farthest) + rule.slack
    limit = (radius * radius / 2 if squared else radius) - offset + 1
    return int(limit) if limit < _ALL else _ALL


@inlined
def _sort_heaps(distances: Floats, indices: Ints) -> None:
    for query in range(len(distances)):
        for last in range(distances.shape[1] - 1, 0, -1):
            distance, row = distances[query, last], indices[query, last]
            distances[query, last], indices[query, last] = distances[query, 0], indices[query, 0]
            _replace_farthest(distances[query], indices[query], last, distance, row)


@inlined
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


@inlined
def _after(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))
