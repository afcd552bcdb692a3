"""What a sample of the points tells the scan: which codes to use, and how far neighbors will be."""

from collections.abc import Iterator
from math import ceil, sqrt

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.metrics import Metric
from knn_core.search import costs
from knn_core.search.bounds import nearest_norm, reach
from knn_core.search.codes import Coder, Codes
from knn_core.search.euclidean import euclidean_coders
from knn_core.search.grid import compare
from knn_core.search.manhattan import manhattan_coders
from knn_core.search.measures import as_unit_rows
from knn_core.search.tiles import pack

SAMPLE_ROWS = 1024
_TRIAL_QUERIES = 32


class CodedSample:
    """The codes of some rows, which are of length 1 under cosine."""

    def __init__(self, rows: Array, coder: Coder) -> None:
        codes, self._offsets, errors, _ = coder.encode_points(rows)
        self._panels, self.worst_error = pack(codes), float(errors.max())

    def scores(self, queries: Codes) -> Array:
        """Return the score of each query and row, but for the query's own offset."""
        table = compare(queries.rows, self._panels)[:, : len(self._offsets)]
        table += self._offsets
        return table

    def likely_radii(self, queries: Codes, k: int, count: int) -> Floats:
        """Guess a Euclidean distance among codes that holds k of the `count` points sampled from.

        It goes three standard deviations past the sample's share of k, and so is rarely too short.
        """
        share = k * len(self._offsets) / count
        rank = min(k, ceil(share + 3 * sqrt(share) + 1.5), len(self._offsets))
        table = self.scores(queries)
        table.partition(rank - 1, axis=1)
        half_squares = table[:, rank - 1] + queries.offsets.astype(np.float64) + 1
        half_squares += queries.rests**2  # As if a neighbor's rest were as long, at a right angle.
        # Rounding errors mostly cancel, so a small part of their bound keeps ties within the guess.
        return np.asarray(np.sqrt(2 * half_squares) + (queries.errors + self.worst_error) / 4)


def draw_sample(rows: Array, size: int, metric: Metric) -> Array:
    """Return random rows, of length 1 under cosine."""
    sample = rows[np.random.default_rng(0).choice(len(rows), size, replace=False)]
    return as_unit_rows(sample)[0] if metric.name == "cosine" else sample


def choose_coder(rows: Array, metric: Metric, queries: Array, shorten: bool) -> tuple[Coder, float]:
    """Try coders on a sample of `rows`. Return the best, and the time that it takes for a pair."""
    size = min(len(rows), SAMPLE_ROWS, max(256, 2**21 // rows.shape[1]))
    sample = draw_sample(rows, size, metric)
    make_coders = euclidean_coders if nearest_norm(metric, (2, 1)) == 2 else manhattan_coders
    coders: Iterator[Coder] = make_coders(sample, shorten and len(rows) > 2 * SAMPLE_ROWS)
    if size <= 2 * _TRIAL_QUERIES:  # Too few points for a trial.
        return next(coders), 0.0
    # A few queries may be unlike the ones to come, and none lies far outside a range of bytes.
    if len(queries) >= _TRIAL_QUERIES and rows.dtype != np.uint8:
        asked = draw_sample(queries, _TRIAL_QUERIES, metric)
    else:
        asked = sample[:_TRIAL_QUERIES]
    times: dict[Coder, float] = {}
    for coder in coders:
        comparing = costs.code_pair(coder.width * np.dtype(coder.dtype).itemsize)
        least = min(times.values(), default=np.inf)
        if comparing > least:
            continue
        share = _share_measured(coder, sample[_TRIAL_QUERIES:], asked, metric)
        times[coder] = comparing + share * costs.measured_pair(rows, metric)
        if coder.dtype != np.int8 and times[coder] > 1.5 * least:
            break  # The later coders rule out fewer still.
    best = min(times, key=times.__getitem__)
    return best, times[best]


def _share_measured(coder: Coder, sample: Array, queries: Array, metric: Metric) -> float:
    """Estimate the share of all points that the codes let through in vain.

    A query's nearest in the sample is about as far as its k-th is, on average, during a scan.
    """
    points, asked = CodedSample(sample, coder), coder.encode_queries(queries)
    scores = points.scores(asked) + asked.offsets[:, None].astype(np.int64)
    likeliest = sample[np.argpartition(scores, 3, axis=1)[:, :4]].astype(np.float64)
    with np.errstate(over="ignore"):
        nearest = np.linalg.norm(likeliest - queries[:, None], metric.p, axis=2).min(axis=1)
        gain = 1 if metric.name == "cosine" else reach(metric, coder.norm, sample.shape[1]).gain
        radii = gain * coder.scale * nearest + asked.errors + points.worst_error
        limits = radii**2 / 2 if coder.norm == 2 else radii
    return float((scores <= limits[:, None]).mean()) - 1 / len(sample)
