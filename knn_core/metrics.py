"""What "near" means: the distances, each in its plainest form."""

from dataclasses import dataclass
from functools import reduce
from numbers import Real

import numpy as np
from scipy.spatial.distance import cdist

from knn_core.arrays import Array, Floats

METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")
_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
_FEW_COLUMNS = 3  # Up to here NumPy raises to a power faster than `cdist` does.


@dataclass(frozen=True)
class Metric:
    """A distance. Make one with `get_metric`, which gives equal distances equal values."""

    name: str
    p: float

    def between(self, queries: Array, points: Array) -> Floats:
        """Return every distance, shape (queries, points), in float64 by direct differences.

        Minkowski distance is `sum(|a - b| ** p) ** (1 / p)`: Manhattan at p=1, Euclidean at
        p=2 and Chebyshev in the limit. Cosine distance is `1 - cos(angle)`, and 1 from a zero
        vector to anything.
        """
        a, b = self.prepare(queries), self.prepare(points)
        if self.name == "cosine":
            return _cosine(cdist(a, b, "sqeuclidean"), cdist(-a, b, "sqeuclidean"))
        if self.name == "minkowski" and a.shape[1] <= _FEW_COLUMNS:
            return self.paired(a.T[:, :, None], b.T[:, None, :])
        return np.asarray(cdist(a, b, "minkowski", p=self.p))

    def prepare(self, rows: Array) -> Floats:
        """Return `rows` as the metric compares them: in float64, and of length 1 for cosine."""
        floats = np.asarray(rows, dtype=np.float64)
        return unit_rows(floats) if self.name == "cosine" else floats

    def paired(self, a: Floats, b: Floats) -> Floats:
        """Return the distances between prepared rows that are given column by column.

        The first axis of `a` and `b` runs over the columns, and the others broadcast.
        """
        if self.name == "cosine":
            return _cosine(_sum_of_powers(a, b, 2), _sum_of_powers(-a, b, 2))
        with np.errstate(over="ignore"):
            if self.name == "chebyshev":
                gaps = (np.abs(x - y) for x, y in zip(a, b, strict=True))
                return np.asarray(reduce(np.maximum, gaps))
            return np.asarray(_sum_of_powers(a, b, self.p) ** (1 / self.p))


def _sum_of_powers(a: Floats, b: Floats, p: float) -> Floats:
    total: Floats = np.zeros(np.broadcast_shapes(a.shape[1:], b.shape[1:]))
    for x, y in zip(a, b, strict=True):
        gap = x - y
        np.abs(gap, out=gap)
        gap **= p
        total += gap
    return total


def _cosine(apart: Floats, opposed: Floats) -> Floats:
    """Return `1 - cos` from `|a - b|²` and `|a + b|²` of unit rows.

    Unlike `1 - a @ b`, this keeps its precision at small angles and is exactly 0 for equal rows.
    It is exactly 1 for rows that share no column, and for a zero row.
    """
    both = apart + opposed
    return np.asarray(np.divide(2 * apart, both, out=np.ones_like(both), where=both > 0))


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    peaks, shrink = unit_factors(rows)
    return np.asarray(rows / peaks[:, None] * shrink[:, None])


def unit_factors(rows: Floats) -> tuple[Floats, Floats]:
    """Return what `unit_rows` divides each row by, and what it then multiplies it by.

    Dividing by the largest entry first avoids overflow, and makes multiples of a row equal.
    """
    peaks = np.abs(rows).max(axis=1)
    peaks[peaks == 0] = 1
    scaled = np.divide(rows, peaks[:, None], order="C")
    return peaks, 1 / np.sqrt(np.maximum(np.square(scaled, out=scaled).sum(axis=1), 1))


def get_metric(name: str = "minkowski", p: float = 2) -> Metric:
    """Look up a metric by scikit-learn's name for it. Only Minkowski reads `p`.

    >>> get_metric("minkowski", p=1) == get_metric("manhattan")
    True
    """
    name = _ALIASES.get(name, name)
    if name not in METRICS:
        raise ValueError(f"metric must be one of {', '.join(METRICS)}, got {name!r}.")
    if name != "minkowski":
        return Metric(name, _POWERS.get(name, 2.0))
    if not isinstance(p, Real) or not p > 0:
        raise ValueError(f"p must be a number above 0, got {p!r}.")
    return Metric(next((known for known, power in _POWERS.items() if power == p), name), float(p))


EUCLIDEAN = get_metric("euclidean")
