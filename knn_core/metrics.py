"""What "near" means: the distances, each in its plainest form."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.spatial.distance import cdist

from knn_core.arrays import Array, Floats

METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")
_POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
_ALIASES = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}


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
        a, b = queries.astype(np.float64), points.astype(np.float64)
        if self.name != "cosine":
            return np.asarray(cdist(a, b, "minkowski", p=self.p))
        distances: Floats = cdist(unit_rows(a), unit_rows(b), "sqeuclidean") / 2
        distances[~a.any(axis=1)] = 1
        distances[:, ~b.any(axis=1)] = 1
        return distances


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1. A zero row stays zero."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths == 0, 1, lengths))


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
