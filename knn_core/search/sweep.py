"""Search by measuring every distance in compiled code. No data can make it much slower.

It serves where codes would not repay their making, or cannot rule out enough: few queries, a large
k, many ties, or values of such different sizes that no grid suits them.
"""

from functools import cached_property
from math import ceil, isqrt
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import VECTOR_METRICS
from knn_core.search.compiling import inlined, kernel
from knn_core.search.costs import LARGEST_RANKING, tiles_pay
from knn_core.search.direct import smallest
from knn_core.search.measures import (
    WIDEST_IN_ORDER,
    as_unit_rows,
    cosine_from,
    just_past,
    make_unit,
    minkowski,
    squared_gaps,
    unit_square,
)
from knn_core.search.ranking import (
    comes_after,
    empty_rankings,
    nearest_first,
    replace_farthest,
    spread_order,
)
from knn_core.search.storage import CACHE_LINE
from knn_core.search.threads import allowed_threads, map_blocks
from knn_core.search.tiles import (
    TILE_ROWS,
    pack,
    panel_shape,
    tile_of_fused_squares,
    tile_of_gaps,
    tile_of_largest_gaps,
    tile_of_squares,
)
from knn_core.search.vectors import lowest_bit, prefetch

_BLOCK_CELLS = 2**16  # Of queries: 512 kB, which stay in a core's cache while the points go by.
_THREAD_CELLS = 2**20  # Of points: enough to repay starting a thread.
_PREFETCH_BYTES = 64 * CACHE_LINE
_RUNS = 200  # The points are read in so many stretches. Longer ones are fetched faster.


class _Queries(NamedTuple):
    """A metric and queries, which are in `panels` too if they meet the points in tiles.

    Under cosine, `squares` holds 1, or 0 for a zero row.
    """

    p: float
    cosine: bool
    rows: Floats
    panels: Floats
    squares: Floats


class _Kept(NamedTuple):
    """Each query's points so far, ranked or in a list of `counts`, and the one to beat."""

    distances: Floats
    rows: Ints
    counts: Ints
    limits: Floats
    limit_rows: Ints


class Sweep:
    """Converts four points at a time, and measures them from all queries."""

    def __init__(self, points: Array, metric: Metric) -> None:
        self._points, self._metric = points, metric

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""
        lanes, _ = panel_shape(np.float64)
        most = min(512, _BLOCK_CELLS // self._points.shape[1], 2**16 // k)
        return max(lanes, most - most % lanes)

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        count = len(self._points)
        parts = min(allowed_threads(), self._points.size // _THREAD_CELLS, count // (4 * k))
        if parts < 2:
            return self._search_alone(queries, k)

        def search_part(block: slice) -> Neighbors:
            part = Sweep(self._points[block], self._metric)
            distances, rows = part._search_alone(queries, min(k, block.stop - block.start))
            return Neighbors(distances, rows + block.start)

        # The caller had too few queries to share among threads, so the points are shared.
        distances, rows = map(
            np.hstack, zip(*map_blocks(search_part, count, ceil(count / parts)), strict=True)
        )
        nearest, places = smallest(distances, k)
        return Neighbors(nearest, np.take_along_axis(rows, places, axis=1))

    def _search_alone(self, queries: Array, k: int) -> Neighbors:
        if self._metric.name == "cosine":
            rows, factors = as_unit_rows(queries)
            squares = np.sign(factors[:, 1])
        else:
            rows, squares = np.array(queries, np.float64, order="C"), np.empty(0)
        in_tiles = self._metric.name in VECTOR_METRICS and tiles_pay(*rows.shape)
        panels = pack(rows) if in_tiles else np.empty((0, 0, 0, 0))
        asked = _Queries(float(self._metric.p), len(squares) > 0, rows, panels, squares)
        if k <= LARGEST_RANKING:
            return self._in_rankings(asked, k)
        limits = np.full(len(rows), np.inf)
        tiles = np.arange(0, len(self._points), TILE_ROWS)
        step = isqrt(len(self._points) // k)  # This balances the sample against what it lets pass.
        if step >= 4:  # Without a first limit, sorted points would all be listed.
            limits = self._in_lists(asked, k, limits, tiles[::step].copy()).distances[:, -1]
        return self._in_lists(asked, k, limits.copy(), tiles)

    def _in_rankings(self, queries: _Queries, k: int) -> Neighbors:
        found = empty_rankings(len(queries.rows), k, len(self._points))
        to_beat = found.distances[:, 0].copy(), found.indices[:, 0].copy()
        _sweep(
            self._points, self._spread_tiles, queries, _Kept(*found, np.empty(0, np.intp), *to_beat)
        )
        return nearest_first(found, k)

    def _in_lists(self, queries: _Queries, k: int, limits: Floats, tiles: Ints) -> Neighbors:
        """Search the `tiles`. They are in order, so a stable cut gives a tie to the lower row."""
        count, places = len(limits), min(4 * k, len(self._points) + TILE_ROWS)
        distances, rows = np.full((count, places), np.inf), np.empty((count, places), np.intp)
        kept = _Kept(
            distances,
            rows,
            np.zeros(count, np.intp),
            limits,
            np.full(count, len(self._points), np.intp),
        )
        while True:
            tiles = tiles[_sweep(self._points, tiles, queries, kept) :]
            nearest, columns = smallest(distances[:, : kept.counts.max()], k)
            found = Neighbors(nearest, rows.take(columns + places * np.arange(count)[:, None]))
            if len(tiles) == 0:
                return found
            distances[:, :k], rows[:, :k] = found
            distances[:, k:] = np.inf
            filled = kept.counts >= k
            kept.counts[filled] = k
            limits[filled], kept.limit_rows[filled] = nearest[filled, -1], found.indices[filled, -1]

    @cached_property
    def _spread_tiles(self) -> Ints:
        """List the first row of each tile."""
        run = TILE_ROWS * ceil(len(self._points) / (TILE_ROWS * _RUNS))
        tiles = run * spread_order(ceil(len(self._points) / run))[:, None] + np.arange(
            0, run, TILE_ROWS
        )
        return np.asarray(tiles[tiles < len(self._points)])


@kernel
def _sweep(points: Array, tiles: Ints, queries: _Queries, kept: _Kept) -> int:
    """Keep each point that beats a query's limit, until a list is full. Count the tiles done."""
    limits, limit_rows = kept.limits, kept.limit_rows
    tile, squares = np.empty((TILE_ROWS, points.shape[1])), np.empty(TILE_ROWS)
    table = np.empty((TILE_ROWS, max(len(limits), len(queries.panels) * queries.panels.shape[2])))
    for visit in range(len(tiles)):
        ahead = points.ctypes.data + tiles[min(visit + 2, len(tiles) - 1)] * points.strides[0]
        for offset in range(0, min(TILE_ROWS * points.strides[0], _PREFETCH_BYTES), CACHE_LINE):
            prefetch(ahead + offset)
        for line in range(TILE_ROWS):
            point = points[min(tiles[visit] + line, len(points) - 1)]
            for i in range(len(point)):
                tile[line, i] = point[i]
            if queries.cosine:
                squares[line] = unit_square(make_unit(tile[line])[1])
        _measure_tile(tile, squares, queries, limits, table)
        full = False
        for line in range(min(TILE_ROWS, len(points) - tiles[visit])):
            row = tiles[visit] + line
            for first in range(0, len(limits), 64):
                part = slice(first, first + 64)
                bits = _beaten(limits[part], limit_rows[part], table[line][part], row)
                while bits:
                    query = first + lowest_bit(bits)
                    bits &= bits - 1
                    full |= _keep(kept, query, table[line, query], row)
        if full:
            return visit + 1
    return len(tiles)


@inlined
def _beaten(limits: Floats, limit_rows: Ints, distances: Floats, row: int) -> int:
    """Return a bit for each of up to 64 limits that a point beats."""
    bits = 0
    for i in range(len(limits)):
        bits |= int(comes_after(limits[i], limit_rows[i], distances[i], row)) << i
    return bits


@inlined
def _keep(kept: _Kept, query: int, distance: float, row: int) -> bool:
    """Rank or list a point. Say whether the list now lacks room for a whole tile."""
    distances, rows = kept.distances[query], kept.rows[query]
    if len(kept.counts) == 0:
        replace_farthest(distances, rows, distance, row)
        kept.limits[query], kept.limit_rows[query] = distances[0], rows[0]
        return False
    place = kept.counts[query]
    distances[place], rows[place], kept.counts[query] = distance, row, place + 1
    return bool(place + TILE_ROWS >= len(rows))


@inlined
def _measure_tile(
    tile: Floats, squares: Floats, queries: _Queries, limits: Floats, table: Floats
) -> None:
    """Fill `table[point, query]` with the distances. One past its limit may read too low."""
    panels, p = queries.panels, queries.p
    for panel in range(len(panels)):
        if p == 2 and tile.shape[1] > WIDEST_IN_ORDER:
            tile_of_fused_squares(tile, 0, panels, panel, table)
        elif p == 2:
            tile_of_squares(tile, 0, panels, panel, table)
        elif p == 1:
            tile_of_gaps(tile, 0, panels, panel, table)
        else:
            tile_of_largest_gaps(tile, 0, panels, panel, table)
    for line in range(TILE_ROWS):
        point, cells = tile[line], table[line]
        if len(panels) == 0:
            for query in range(len(limits)):
                if p == 2:
                    cells[query] = squared_gaps(point, queries.rows[query])
                else:
                    cells[query] = minkowski(
                        point, queries.rows[query], p, just_past(limits[query])
                    )
        if queries.cosine:
            for query in range(len(limits)):
                both = squares[line] + queries.squares[query]
                cells[query] = cosine_from(cells[query], both, len(point))
        elif p == 2:
            for query in range(len(limits)):
                cells[query] = np.sqrt(cells[query])
