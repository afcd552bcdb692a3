"""Search by measuring every distance in compiled tiles. No data can make it much slower.

It takes over where codes cannot rule out enough: a large k, many ties, or values of such different
sizes that no grid suits them.
"""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.compiling import kernel
from knn_core.search.direct import smallest
from knn_core.search.measures import as_unit_rows, cosine_from, make_unit, unit_square
from knn_core.search.tiles import (
    TILE_ROWS,
    pack,
    panel_shape,
    tile_of_gaps,
    tile_of_largest_gaps,
    tile_of_squares,
)

_BLOCK_CELLS = 2**16  # Of queries: 512 kB, which stay in a core's cache while the points go by.
_SPARE_PLACES = 128  # In each query's list, so that a small k does not fill it again and again.
_SAMPLE_STEP = 32


class _Queries(NamedTuple):
    """A metric, and queries in panels. Under cosine, `squares` holds 1, or 0 for a zero row."""

    p: float
    cosine: bool
    panels: Floats
    squares: Floats


class Sweep:
    """Lists the points that beat a query's k-th so far, and cuts the list back when it is full."""

    def __init__(self, points: Array, metric: Metric) -> None:
        self._points, self._metric = points, metric

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""
        lanes, _ = panel_shape(np.float64)
        most = min(128, _BLOCK_CELLS // self._points.shape[1], 2**18 // k)
        return max(lanes, most - most % lanes)

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        cosine = self._metric.name == "cosine"
        rows = as_unit_rows(queries)[0] if cosine else queries.astype(np.float64)
        squares = np.where(rows.any(axis=1), 1.0, 0.0)
        packed = _Queries(float(self._metric.p), cosine, pack(rows), squares)
        limits = np.full(len(rows), np.inf)
        if len(self._points) > 4 * _SAMPLE_STEP * k:
            # Without a first limit from all over, sorted points would each beat the ones before.
            sampled = self._nearest(packed, k, limits, _SAMPLE_STEP)
            limits = np.nextafter(sampled.distances[:, -1], np.inf)
        return self._nearest(packed, k, limits, 1)

    def _nearest(self, queries: _Queries, k: int, limits: Floats, step: int) -> Neighbors:
        """Search every `step`-th point, of which at least k are nearer than the `limits`."""
        count = len(self._points)
        shape = len(limits), min(3 * k + _SPARE_PLACES, count + TILE_ROWS)
        distances, rows = np.full(shape, np.inf), np.empty(shape, np.intp)
        listed, start = np.zeros(len(limits), np.intp), 0
        while True:
            start = _list_nearer(
                self._points, start, step, queries, k, limits, distances, rows, listed
            )
            # Points come in order, so a stable cut gives a tie to the lower row.
            nearest, places = smallest(distances[:, : listed.max()], k)
            found = Neighbors(nearest, np.take_along_axis(rows, places, axis=1))
            if start >= count:
                return found
            distances[:, :k], rows[:, :k] = found
            distances[:, k:], listed[:] = np.inf, k
            limits = np.minimum(limits, nearest[:, -1])


@kernel
def _list_nearer(
    points: Array,
    start: int,
    step: int,
    queries: _Queries,
    k: int,
    limits: Floats,
    distances: Floats,
    rows: Ints,
    listed: Ints,
) -> int:
    """List the first k points, and any that is within a query's limit, until one list is full.

    Returns the point to go on from.
    """
    panels, width = queries.panels, points.shape[1]
    tile, squares = np.empty((TILE_ROWS, width)), np.empty(TILE_ROWS)
    table = np.empty((TILE_ROWS, len(panels) * panels.shape[2]))
    longest = 0
    while start < len(points) and longest + TILE_ROWS <= distances.shape[1]:
        for line in range(TILE_ROWS):
            row = min(start + line * step, len(points) - 1)
            for i in range(width):
                tile[line, i] = points[row, i]
            if queries.cosine:
                squares[line] = unit_square(make_unit(tile[line])[1])
        for panel in range(len(panels)):
            if queries.p == 2:
                tile_of_squares(tile, 0, panels, panel, table)
            elif queries.p == 1:
                tile_of_gaps(tile, 0, panels, panel, table)
            else:
                tile_of_largest_gaps(tile, 0, panels, panel, table)
        for line in range(TILE_ROWS):
            row = start + line * step
            if queries.cosine:
                for query in range(len(limits)):
                    both = squares[line] + queries.squares[query]
                    table[line, query] = cosine_from(table[line, query], both, width)
            elif queries.p == 2:
                for query in range(len(limits)):
                    table[line, query] = np.sqrt(table[line, query])
            among_first = row < k * step
            wanted = among_first
            for query in range(len(limits)):
                wanted |= table[line, query] < limits[query]
            if wanted and row < len(points):
                for query in range(len(limits)):
                    place = np.uintp(listed[query])
                    if among_first or table[line, query] < limits[query]:
                        distances[query, place], rows[query, place] = table[line, query], row
                        listed[query] += 1
                        longest = max(longest, listed[query])
        start += TILE_ROWS * step
    return start
