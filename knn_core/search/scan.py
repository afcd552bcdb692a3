"""Search in many dimensions: scan short codes, and measure only the points they cannot rule out."""

from collections.abc import Iterator

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search import costs
from knn_core.search.bounds import nearest_norm, reach
from knn_core.search.codes import Coder
from knn_core.search.euclidean import euclidean_coders
from knn_core.search.grid import compare
from knn_core.search.kernels import Points, Queries, Rule, scan
from knn_core.search.manhattan import manhattan_coders
from knn_core.search.measures import WIDEST_BYTES, as_unit_rows
from knn_core.search.ranking import empty_rankings, nearest_first, spread_order
from knn_core.search.storage import as_bytes, readable
from knn_core.search.sweep import Sweep
from knn_core.search.threads import map_blocks
from knn_core.search.tiles import empty_panels, pack, pad

_SAMPLE_ROWS, _TRIAL_QUERIES = 1024, 32
_ENCODED_CELLS = 2**19  # At a time: enough to repay the calls, and still within the CPU's cache.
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
            codes, offsets[block], errors = coder.encode_points(rows)
            pack(codes, panels[some_panels])
            return float(errors.max())

        at_a_time = max(1, _ENCODED_CELLS // (panel_rows * width))
        worst_error = max(map_blocks(encode, len(panels), at_a_time, progress))
        self._slack = floor * coder.scale + worst_error
        self._points = Points(points, factors, panels, offsets, spread_order(len(panels)))
        self._sweep = Sweep(points, metric)

    def block_size(self, k: int) -> int:
        """Return the most queries to search at a time."""
        rows = self._points.rows
        query_time = costs.scanned_query(rows, self._metric, k)
        return max(
            32,
            min(
                1024,
                int(_BLOCK_TIME / query_time),
                int(__import__("os").environ.get("B", 2**19)) // max(k, rows.shape[1]),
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
        rows, factors = self._readable(queries)
        codes, offsets, errors = self.coder.encode_queries(rows)
        coded = Queries(rows, factors, pad(codes), offsets, errors + self._slack)
        found = empty_rankings(len(rows), k, len(self._points.rows))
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


def choose_coder(rows: Array, metric: Metric, queries: Array, shorten: bool) -> tuple[Coder, float]:
    """Try coders on a sample of `rows`. Return the best, and the time that it takes for a pair."""
    size = min(len(rows), _SAMPLE_ROWS, max(256, 2**21 // rows.shape[1]))
    sample = rows[np.random.default_rng(0).choice(len(rows), size, replace=False)]
    # A few queries may be unlike the ones to come, and none lies far outside a range of bytes.
    if len(queries) >= _TRIAL_QUERIES and rows.dtype != np.uint8:
        trial_queries = queries[:: len(queries) // _TRIAL_QUERIES][:_TRIAL_QUERIES]
    else:
        trial_queries = sample[:_TRIAL_QUERIES]
    if metric.name == "cosine":
        sample, trial_queries = as_unit_rows(sample)[0], as_unit_rows(trial_queries)[0]
    make_coders = euclidean_coders if nearest_norm(metric, (2, 1)) == 2 else manhattan_coders
    coders: Iterator[Coder] = make_coders(sample, shorten and len(rows) > 2 * _SAMPLE_ROWS)
    if size <= 2 * _TRIAL_QUERIES:  # Too few points for a trial.
        return max(coders, key=_code_pair), 0.0
    trials: list[tuple[Coder, float]] = []
    for coder in coders:
        if any(cost < _code_pair(coder) for _, cost in trials):
            break  # These codes alone cost more than an earlier search, and the next are longer.
        share = _share_measured(coder, sample[_TRIAL_QUERIES:], trial_queries, metric)
        trials.append((coder, _code_pair(coder) + share * costs.measured_pair(rows, metric)))
    return min(trials, key=lambda trial: trial[1])


def _code_pair(coder: Coder) -> float:
    return costs.code_pair(coder.width * np.dtype(coder.dtype).itemsize)


def _share_measured(coder: Coder, sample: Array, queries: Array, metric: Metric) -> float:
    """Estimate the share of all points that the codes let through in vain.

    A query's nearest in the sample is about as far as its k-th is, on average, during a scan.
    """
    points, asked = coder.encode_points(sample), coder.encode_queries(queries)
    scores = compare(asked.rows, pack(points.rows))[:, : len(sample)] + points.offsets
    scores = scores + asked.offsets[:, None].astype(np.int64)
    likeliest = sample[np.argpartition(scores, 3, axis=1)[:, :4]].astype(np.float64)
    with np.errstate(over="ignore"):
        nearest = np.linalg.norm(likeliest - queries[:, None], metric.p, axis=2).min(axis=1)
        gain = 1 if metric.name == "cosine" else reach(metric, coder.norm, sample.shape[1]).gain
        radii = gain * coder.scale * nearest + asked.errors + points.errors.max()
        limits = radii**2 / 2 if coder.norm == 2 else radii
    return float((scores <= limits[:, None]).mean()) - 1 / len(sample)
