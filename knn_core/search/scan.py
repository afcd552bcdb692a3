"""Search in many dimensions: scan short codes, and measure only the points they cannot rule out."""

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search import costs
from knn_core.search.bounds import reach
from knn_core.search.codes import Coder
from knn_core.search.kernels import Points, Queries, Rule, scan
from knn_core.search.measures import WIDEST_BYTES, as_unit_rows
from knn_core.search.ranking import empty_rankings, nearest_first, spread_order
from knn_core.search.storage import as_bytes, readable
from knn_core.search.sweep import Sweep
from knn_core.search.threads import map_blocks
from knn_core.search.tiles import empty_panels, pack, pad
from knn_core.search.trials import SAMPLE_ROWS, CodedSample, choose_coder, draw_sample

_ENCODED_BYTES = 2**22  # At a time: enough to repay the calls, and still within the CPU's cache.
_BLOCK_TIME = 1e8  # The most nanoseconds between reports of progress.


class Scan:
    """Keeps a code for each point, from which a lower bound on its distance is quick to find."""

    def __init__(
        self, points: Array, metric: Metric, coder: Coder, progress: Progress | None = None
    ) -> None:
        count, width = points.shape
        self._metric, self.coder = metric, coder
        cosine = metric.name == "cosine"
        gain, floor = reach(metric, coder.norm, width)
        self._rule = Rule(float(metric.p), cosine, gain * coder.scale, coder.norm == 2)
        panels = empty_panels(count, coder.width, coder.dtype)
        panel_rows = panels.shape[2]
        offsets = np.zeros(len(panels) * panel_rows, np.int32)
        factors = np.empty((count if cosine else 0, 2))

        def encode(some_panels: slice) -> float:
            block = slice(some_panels.start * panel_rows, min(some_panels.stop * panel_rows, count))
            rows = points[block]
            if cosine:
                rows, factors[block] = as_unit_rows(rows)
            codes, offsets[block], errors, _ = coder.encode_points(rows)
            pack(codes, panels[some_panels])
            return float(errors.max())

        cell_bytes = 8 if cosine else max(4, points.itemsize)
        at_a_time = max(1, _ENCODED_BYTES // (panel_rows * width * cell_bytes))
        worst_error = max(map_blocks(encode, len(panels), at_a_time, progress))
        self._slack = floor * coder.scale + worst_error
        self._points = Points(points, factors, panels, offsets, spread_order(len(panels)))
        self._sweep = Sweep(points, metric)
        self._sample = None
        if costs.guessing_pays(points, metric):
            sample = draw_sample(points, min(SAMPLE_ROWS, count // 8), metric)
            self._sample = CodedSample(sample, coder)

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""
        rows = self._points.rows
        query_time = costs.scanned_query(rows, self._metric, k)
        return max(
            32,
            min(
                1024,
                int(_BLOCK_TIME / query_time),
                2**19 // max(k, rows.shape[1]),
            ),
        )

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        rows = self._points.rows
        sweeping = costs.swept_query(rows, self._metric, len(queries))
        budget = sweeping / costs.measured_pair(rows, self._metric)
        found, measured = self.search_within(queries, k, budget)
        given_up, step = np.flatnonzero(measured < 0), self._sweep.block_size(k)
        for start in range(0, len(given_up), step):
            again = given_up[start : start + step]
            found.distances[again], found.indices[again] = self._sweep.search(queries[again], k)
        return found

    def search_within(self, queries: Array, k: int, budget: float) -> tuple[Neighbors, Ints]:
        """Search, and count each query's measured distances: -1 if it was given up as too many."""
        found, measured = self._scan(queries, k, budget, self._sample)
        too_short = (found.indices[:, -1] == len(self._points.rows)) & (measured >= 0)
        if too_short.any():
            again, measured[too_short] = self._scan(queries[too_short], k, budget, None)
            found.distances[too_short], found.indices[too_short] = again
        return found, measured

    def _scan(
        self, queries: Array, k: int, budget: float, sample: CodedSample | None
    ) -> tuple[Neighbors, Ints]:
        """With a `sample`, look only within a guessed distance. That may leave places unfilled."""
        count = len(self._points.rows)
        rows, factors = self._readable(queries)
        codes = self.coder.encode_queries(rows)
        coded = Queries(rows, factors, pad(codes.rows), codes.offsets, codes.errors + self._slack)
        found = empty_rankings(len(rows), k, count)
        if sample:
            with np.errstate(over="ignore"):
                guesses = sample.likely_radii(codes, k, count)[:, None] / self.coder.scale
                found.distances[:, :k] = guesses**2 / 2 if self._rule.cosine else guesses
        measured = np.zeros(len(rows), np.intp)
        scan(self._rule, self._points, coded, k, float(budget), *found, measured)
        return nearest_first(found, k), measured

    def _readable(self, queries: Array) -> tuple[Array, Floats]:
        """Return the queries in the points' type if that loses nothing, and else in float64."""
        points, no_factors = self._points.rows, np.empty((0, 2))
        if self._rule.cosine:
            units, factors = as_unit_rows(queries)
            return readable(units), factors
        in_bytes = points.dtype == np.uint8 and points.shape[1] <= WIDEST_BYTES
        if in_bytes and (small := as_bytes(queries)) is not None:
            return small, no_factors
        if points.dtype == queries.dtype == np.float32:
            return readable(queries), no_factors
        return readable(np.asarray(queries, np.float64)), no_factors


def build_scan(
    points: Array, metric: Metric, queries: Array, shorten: bool, progress: Progress | None = None
) -> Scan | Sweep:
    """Code `points` in whichever way is quickest for `queries`, unless none beats the sweep."""
    small = as_bytes(points)
    rows = readable(points) if small is None else small
    coder, pair_cost = choose_coder(rows, metric, queries, shorten)
    if len(rows) * pair_cost > costs.swept_query(rows, metric, len(queries)):
        return Sweep(rows, metric)
    return Scan(rows, metric, coder, progress)
