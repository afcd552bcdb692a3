"""Search in many dimensions: scan short codes, and measure only the points they cannot rule out."""

from collections.abc import Iterator

import numpy as np

from knn_core.arrays import Array, Progress
from knn_core.metrics import Metric, unit_factors
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import nearest_norm, reach
from knn_core.search.euclidean import EuclideanCoder, euclidean_coders
from knn_core.search.kernels import Coded, Rule, scan
from knn_core.search.manhattan import ManhattanCoder, manhattan_coders
from knn_core.search.measures import WIDEST_BYTES
from knn_core.search.storage import as_bytes, readable
from knn_core.search.threads import map_blocks
from knn_core.search.tiles import pack, pad, panel_shape

Coder = EuclideanCoder | ManhattanCoder

_SAMPLE_ROWS, _TRIAL_QUERIES = 1024, 32
_BLOCK_WORK = 10**10  # In bytes of code compared: some 70 ms between reports of progress.


class Scan:
    """Keeps a code for each point, from which a lower bound on its distance is quick to find."""

    def __init__(
        self, points: Array, metric: Metric, coder: Coder, progress: Progress | None = None
    ) -> None:
        count, width = points.shape
        self._metric, self._coder = metric, coder
        cosine = metric.name == "cosine"
        gain, floor = reach(metric, _norm(metric), width)
        slack = float(floor * coder.scale + coder.slack)
        self._rule = Rule(float(metric.p), cosine, gain * coder.scale, slack)
        self._units = np.empty((count if cosine else 0, 2))

        def encode(block: slice) -> tuple[Array, Array]:
            rows = points[block]
            if cosine:
                self._units[block] = np.transpose(unit_factors(rows.astype(np.float64)))
                rows = metric.prepare(rows)
            codes, offsets = coder.encode(rows)
            return pack(codes), offsets

        panel_rows, _ = panel_shape(np.int16)  # Panels of uint8 are half as wide.
        whole_panels = panel_rows * max(1, 2**15 // width)
        panels, offsets = zip(*map_blocks(encode, count, whole_panels, progress), strict=True)
        padding = np.zeros(-count % panel_rows, np.int32)
        self._points = Coded(points, np.concatenate(panels), np.concatenate([*offsets, padding]))
        self.code_bytes = self._points.codes[0, :, 0].nbytes
        self.pair_cost = self._cost(share_measured=1)

    def block_size(self, k: int) -> int:
        """Return how many queries to search at a time."""
        count, width = self._points.rows.shape
        work = count * max(self.pair_cost, self._cost(min(1, 10 * k / count)))
        return max(4, min(1024, int(_BLOCK_WORK / work), 2**19 // max(k, width)))

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        return self.search_and_count(queries, k)[0]

    def try_out(self, queries: Array) -> float:
        """Return the cost of a pair in a search of the points that these are a sample of."""
        # The nearest of a small sample is about as far as the k-th of all the points.
        measured = self.search_and_count(queries, 1)[1]
        return self._cost(measured / (len(queries) * len(self._points.rows)))

    def search_and_count(self, queries: Array, k: int) -> tuple[Neighbors, int]:
        """Return what `search` does, and how many distances it measured."""
        count, width = self._points.rows.shape
        in_bytes = self._points.rows.dtype == np.uint8 and width <= WIDEST_BYTES
        rows = as_bytes(queries) if in_bytes and not self._rule.cosine else None
        if rows is None:
            rows = readable(self._metric.prepare(queries))
        codes, offsets = self._coder.encode(rows)
        if isinstance(self._coder, EuclideanCoder):
            codes = -codes  # Half a squared distance is both offsets minus the dot product.
        found = Neighbors(np.full((len(rows), k), np.inf), np.full((len(rows), k), count, np.intp))
        coded = Coded(rows, pad(codes), offsets)
        return found, scan(self._rule, self._points, self._units, coded, *found)

    def _cost(self, share_measured: float) -> float:
        """Estimate the time that a query spends on a point, in bytes of code compared."""
        rows = self._points.rows
        column = {"minkowski": 400, "cosine": 100}.get(self._metric.name, 6 * rows.itemsize)
        return float(self.code_bytes + share_measured * (2000 + column * rows.shape[1]))


def build_scan(points: Array, metric: Metric, progress: Progress | None = None) -> Scan:
    """Code `points` in whichever way makes the search of a sample of them cheapest."""
    small = as_bytes(points)
    rows = readable(points) if small is None else small
    large = len(rows) > 2 * _SAMPLE_ROWS
    size = min(len(rows), _SAMPLE_ROWS if large else 256, max(256, 2**21 // rows.shape[1]))
    sample = readable(rows[np.random.default_rng(0).choice(len(rows), size, replace=False)])
    make_coders = euclidean_coders if _norm(metric) == 2 else manhattan_coders
    coders: Iterator[Coder] = make_coders(metric.prepare(sample), shorten=large)
    if not large:
        return Scan(rows, metric, next(coders), progress)
    cost, coder = _cheapest(coders, sample[_TRIAL_QUERIES:], sample[:_TRIAL_QUERIES], metric)
    built = Scan(rows, metric, coder, progress)
    built.pair_cost = cost
    return built


def _cheapest(
    coders: Iterator[Coder], sample: Array, queries: Array, metric: Metric
) -> tuple[float, Coder]:
    trials: list[tuple[float, Coder]] = []
    for coder in coders:
        trial = Scan(sample, metric, coder)
        if any(cost < trial.code_bytes for cost, _ in trials):
            break  # These codes alone cost more than an earlier search, and the next are longer.
        trials.append((trial.try_out(queries), coder))
    return min(trials, key=lambda trial: trial[0])


def _norm(metric: Metric) -> float:
    return nearest_norm(metric, (2, 1))
