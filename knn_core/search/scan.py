"""Search in many dimensions: scan short codes, and measure only the points they cannot rule out."""

import numpy as np

from knn_core.arrays import Array, Progress
from knn_core.metrics import Metric, unit_factors
from knn_core.neighbors import Neighbors
from knn_core.search.bounds import nearest_norm, reach
from knn_core.search.euclidean import EuclideanCoder
from knn_core.search.kernels import Rule, scan
from knn_core.search.manhattan import ManhattanCoder
from knn_core.search.threads import map_blocks
from knn_core.search.tiles import pack, pad, panel_shape

AXES = 79
LEVELS = 2


class Scan:
    """Keeps a code for each point."""

    def __init__(self, points: Array, metric: Metric, progress: Progress | None = None) -> None:
        count, width = points.shape
        self._metric, self._points = metric, _readable(points)
        cosine = metric.name == "cosine"
        chosen = np.random.default_rng(0).choice(count, min(count, 1024), replace=False)
        sample = metric.prepare(points[chosen])
        norm = nearest_norm(metric, (2, 1))
        big = width > 128 and count > 2000
        self._coder = (
            EuclideanCoder(sample, AXES if big else width)
            if norm == 2
            else ManhattanCoder(sample, LEVELS if big and width < 2000 else 0)
        )
        gain, floor = reach(metric, norm, width)
        scale = self._coder.scale
        self._rule = Rule(
            float(metric.p), cosine, float(gain * scale), float(floor * scale + self._coder.slack)
        )
        self._units = np.empty((count if cosine else 0, 2))

        def encode(block: slice) -> tuple[Array, Array]:
            rows = self._points[block]
            if cosine:
                self._units[block] = np.transpose(unit_factors(rows.astype(np.float64)))
                rows = _readable(metric.prepare(rows))
            codes, offsets = self._coder.encode(rows)
            return pack(codes), offsets

        panels, offsets = zip(
            *map_blocks(encode, count, 16 * max(1, 2**16 // width), progress), strict=True
        )
        self._panels = np.concatenate(panels)
        self._offsets = np.concatenate([*offsets, np.zeros(16, np.int32)])
        self.measured = 0

    def block_size(self, k: int) -> int:
        """Return how many queries to search at a time."""
        return 128

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        whole = queries.dtype == self._points.dtype == np.uint8 and queries.shape[1] < 2**15
        rows = _readable(
            queries if whole and not self._rule.cosine else self._metric.prepare(queries)
        )
        codes, offsets = self._coder.encode(rows)
        if codes.dtype == np.int16:
            codes = -codes
        shape = len(rows), k
        found = Neighbors(np.full(shape, np.inf), np.full(shape, len(self._points), np.intp))
        self.measured += scan(
            self._rule,
            self._points,
            self._units,
            self._panels,
            self._offsets,
            rows,
            pad(codes),
            offsets,
            *found,
        )
        return found


def _readable(rows: Array) -> Array:
    kind = (
        rows.dtype
        if rows.dtype in (np.uint8, np.float32)
        else np.uint8
        if rows.dtype == bool
        else np.float64
    )
    view = np.ascontiguousarray(rows, kind).view()
    view.flags.writeable = False
    return view
