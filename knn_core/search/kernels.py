"""The compiled scan: test every point's bound, and measure only the points that pass."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.search.compiling import inlined, kernel
from knn_core.search.measures import cosine, just_past, minkowski, unit_square
from knn_core.search.ranking import comes_after, replace_farthest
from knn_core.search.storage import CACHE_LINE
from knn_core.search.tiles import TILE_ROWS, tile_hits
from knn_core.search.vectors import lowest_bit, prefetch

_NONE, _ALL = -(2**31), 2**31 - 1  # Limits that no point passes, and that every point passes.
_PREFETCH_BYTES = 16 * CACHE_LINE  # The CPU's own prefetcher follows a longer row from there.


class Rule(NamedTuple):
    """The metric, and how a distance becomes a radius among codes: `gain * d + slack`."""

    p: float
    cosine: bool
    gain: float
    squared: bool


class Points(NamedTuple):
    """Rows, their factors under cosine, their packed codes, and the order to visit the panels."""

    rows: Array
    factors: Floats
    panels: Array
    offsets: Array
    order: Ints


class Queries(NamedTuple):
    """Rows, their factors under cosine, their padded codes, and the slack of each one's radius."""

    rows: Array
    factors: Floats
    codes: Array
    offsets: Array
    slacks: Floats


@kernel
def scan(
    rule: Rule,
    points: Points,
    queries: Queries,
    k: int,
    budget: float,
    distances: Floats,
    indices: Ints,
    measured: Ints,
) -> None:
    """Fill `distances` and `indices`, which start as `empty_rankings` or with a nearer ceiling.

    `measured` counts each query's distances from 0. A query that is on course to measure more than
    `budget` is given up, and its count becomes -1.
    """
    panel_rows = points.panels.shape[2]
    limits = np.empty(len(queries.codes), np.int32)
    for query in range(len(limits)):
        real = query < len(distances)  # The rest only fill up the last tile.
        limits[query] = _limit(rule, distances[query, 0], queries, query) if real else _NONE
    hits, passing = np.empty(len(limits), np.int64), np.empty(len(limits), np.intp)
    for visit in range(len(points.order)):
        panel = points.order[visit]
        # Even perfect codes let many points through at first, while the limits are still loose.
        unavoidable = panel_rows + k * np.log(1 + (visit + 1) * panel_rows / k)
        allowed = 2 * unavoidable + budget * np.sqrt((visit + 1) / len(points.order))
        for place in range(_test_panel(points, panel, queries.codes, limits, hits, passing)):
            query = passing[place]
            bits = hits[query]
            while bits:
                row = panel * panel_rows + lowest_bit(bits)
                bits &= bits - 1
                if row < len(points.rows):
                    _measure(rule, points, row, queries, query, distances[query], indices[query])
                    measured[query] += 1
            limits[query] = _limit(rule, distances[query, 0], queries, query)
            if measured[query] > allowed:
                limits[query], measured[query] = _NONE, -1


@inlined
def _test_panel(
    points: Points, panel: int, codes: Array, limits: Array, hits: Array, passing: Ints
) -> int:
    """Fill `hits`, list and count the queries that have any, and start to fetch those points."""
    row_bytes = points.rows.strides[0]
    start = points.rows.ctypes.data + panel * points.panels.shape[2] * row_bytes
    count = fetched = 0
    for first in range(0, len(codes), TILE_ROWS):
        union = tile_hits(codes, first, points.panels, panel, points.offsets, limits, hits)
        if union:
            for query in range(first, first + TILE_ROWS):
                passing[count] = query
                count += hits[query] != 0
            fresh = union & ~fetched
            fetched |= union
            while fresh:
                for line in range(0, min(row_bytes, _PREFETCH_BYTES), CACHE_LINE):
                    prefetch(start + lowest_bit(fresh) * row_bytes + line)
                fresh &= fresh - 1
    return count


@inlined
def _measure(
    rule: Rule,
    points: Points,
    row: int,
    queries: Queries,
    query: int,
    distances: Floats,
    rows: Ints,
) -> None:
    """Measure one pair, and put the point in the query's ranking if it is among the nearest."""
    farthest, farthest_row = distances[0], rows[0]
    if rule.cosine:
        square = unit_square(queries.factors[query, 1])
        distance = cosine(points.rows[row], points.factors[row], queries.rows[query], square)
    else:
        # A lower row wins a tie with the farthest, so it must be measured up to just past that.
        enough = farthest if row > farthest_row else just_past(farthest)
        distance = minkowski(points.rows[row], queries.rows[query], rule.p, enough)
    if comes_after(farthest, farthest_row, distance, row):
        replace_farthest(distances, rows, distance, row)


@inlined
def _limit(rule: Rule, farthest: float, queries: Queries, query: int) -> int:
    """Return the highest score that a point can have if it is no farther than `farthest`."""
    radius = rule.gain * (np.sqrt(farthest) if rule.cosine else farthest) + queries.slacks[query]
    limit = (radius * radius / 2 if rule.squared else radius) - queries.offsets[query] + 1
    return int(limit) if limit < _ALL else _ALL
