"""What "near" means: a registry of distances, each in its plainest form."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial, reduce
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from knn_core.arrays import Array, Floats

_FEW_COLUMNS = 3  # Up to here NumPy raises to a power faster than `cdist` does.


@dataclass(frozen=True)
class Definition:
    """One entry of `REGISTRY`.

    Attributes:
        between: Takes two float64 tables of rows and the options. Returns every distance.
        power: Its Minkowski power, if it has one. Cosine counts as 2, on rows of length 1.
        needs: The options that it cannot do without.
        ball_tree: Whether scikit-learn's `BallTree` knows it, and it obeys the triangle inequality.
    """

    between: Callable[..., Array]
    power: float = np.nan
    needs: tuple[str, ...] = ()
    ball_tree: bool = False


@dataclass(frozen=True)
class Metric:
    """A distance. Make one with `get_metric`, which gives equal distances equal values."""

    name: str
    p: float
    options: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)

    def between(self, queries: Array, points: Array) -> Floats:
        """Return every distance, shape (queries, points), in float64.

        Where the formula gives no number, as for a constant row under correlation, the distance
        is infinite.
        """
        a, b = self.prepare(queries), self.prepare(points)
        if self.name == "minkowski" and a.shape[1] <= _FEW_COLUMNS:
            return self.paired(a.T[:, :, None], b.T[:, None, :])
        options = {"p": self.p} if self.name == "minkowski" else self.options
        table = np.asarray(REGISTRY[self.name].between(a, b, **options), dtype=np.float64)
        if self.name not in METRICS:
            table[np.isnan(table)] = np.inf
        return table

    def between_rows(self, a: Array, b: Array) -> float:
        """Return the distance between two single rows."""
        return float(self.between(a[None], b[None])[0, 0])

    def prepare(self, rows: Array) -> Floats:
        """Return `rows` as the metric compares them: in float64, and of length 1 for cosine."""
        floats = np.asarray(rows, dtype=np.float64)
        return unit_rows(floats) if self.name == "cosine" else floats

    def paired(self, a: Floats, b: Floats) -> Floats:
        """Return the distances between prepared rows that are given column by column.

        The first axis of `a` and `b` runs over the columns, and the others broadcast. Only the
        five `METRICS` can do this.
        """
        if self.name not in METRICS:
            raise ValueError(f"The metric {self.name!r} cannot be measured column by column.")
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


def _cosine_between(a: Floats, b: Floats) -> Floats:
    return _cosine(cdist(a, b, "sqeuclidean"), cdist(-a, b, "sqeuclidean"))


def _from_scipy(name: str) -> Callable[..., Array]:
    return partial(cdist, metric=name)


def _on_booleans(name: str) -> Callable[..., Array]:
    """Read every value but 0 as true, as scikit-learn does."""
    return lambda a, b, **options: cdist(a != 0, b != 0, name, **options)


def _bray_curtis(a: Floats, b: Floats) -> Array:
    from sklearn.metrics import DistanceMetric  # SciPy's differs on negative and zero rows.

    return _by_object(a, b, DistanceMetric.get_metric("braycurtis"))


def _haversine(a: Floats, b: Floats) -> Array:
    from sklearn.metrics import DistanceMetric

    return _by_object(a, b, DistanceMetric.get_metric("haversine"))


def _nan_euclidean(a: Floats, b: Floats, **options: Any) -> Array:
    from sklearn.metrics.pairwise import nan_euclidean_distances

    return np.asarray(nan_euclidean_distances(a, b, **options))


def _by_function(a: Floats, b: Floats, func: Callable[..., float], **options: Any) -> Array:
    return np.asarray(cdist(a, b, partial(func, **options)))


def _by_object(a: Floats, b: Floats, measure: Any) -> Array:
    return np.asarray(measure.pairwise(a, b))


REGISTRY = {
    # sum(|a - b| ** p) ** (1 / p), by direct differences. Chebyshev is the limit of large p.
    "euclidean": Definition(_from_scipy("euclidean"), power=2),
    "manhattan": Definition(_from_scipy("cityblock"), power=1),
    "chebyshev": Definition(_from_scipy("chebyshev"), power=np.inf),
    "minkowski": Definition(_from_scipy("minkowski")),
    # 1 - cos(angle), and 1 from a zero vector to anything.
    "cosine": Definition(_cosine_between, power=2),
    "weighted_minkowski": Definition(_from_scipy("minkowski"), needs=("p", "w")),
    "sqeuclidean": Definition(_from_scipy("sqeuclidean")),
    "seuclidean": Definition(_from_scipy("seuclidean"), needs=("V",), ball_tree=True),
    "mahalanobis": Definition(_from_scipy("mahalanobis"), needs=("VI",), ball_tree=True),
    "nan_euclidean": Definition(_nan_euclidean),
    "haversine": Definition(_haversine, ball_tree=True),
    "correlation": Definition(_from_scipy("correlation")),
    "canberra": Definition(_from_scipy("canberra"), ball_tree=True),
    "braycurtis": Definition(_bray_curtis),
    "hamming": Definition(_from_scipy("hamming")),
    "jaccard": Definition(_on_booleans("jaccard")),
    "dice": Definition(_on_booleans("dice")),
    "rogerstanimoto": Definition(_on_booleans("rogerstanimoto")),
    "russellrao": Definition(_on_booleans("russellrao")),
    "sokalsneath": Definition(_on_booleans("sokalsneath")),
    "yule": Definition(_on_booleans("yule")),
    # A function of two rows, and one of scikit-learn's `DistanceMetric` objects.
    "pyfunc": Definition(_by_function, needs=("func",)),
    "object": Definition(_by_object, needs=("measure",)),
}
"""Every distance by name. An entry is all that a new one needs: it is then searched directly."""

METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")
"""The entries of `REGISTRY` that `knn_core.search` can prune for."""

_NAME_OF_POWER = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}
_ALIASES = {
    "l1": "manhattan",
    "cityblock": "manhattan",
    "l2": "euclidean",
    "infinity": "chebyshev",
    "p": "minkowski",
    "sokalmichener": "rogerstanimoto",
}


def get_metric(
    name: Any = "minkowski", p: float | None = 2, options: Mapping[str, Any] | None = None
) -> Metric:
    """Look up a metric by scikit-learn's name for it, or wrap a function of two rows.

    Only Minkowski reads `p`. `options` are what scikit-learn calls `metric_params`.

    >>> get_metric("minkowski", p=1) == get_metric("manhattan")
    True
    >>> get_metric("hamming").between(np.array([[1, 2, 3, 4]]), np.array([[1, 2, 3, 9]])).tolist()
    [[0.25]]
    """
    options = deepcopy(dict(options or {}))
    if callable(name):
        return Metric("pyfunc", np.nan, {"func": name, **options})
    if hasattr(name, "pairwise"):
        return Metric("object", np.nan, {"measure": name})
    if not isinstance(name, str) or _ALIASES.get(name, name) not in REGISTRY:
        known = ", ".join(each for each in REGISTRY if each not in ("pyfunc", "object"))
        raise ValueError(f"metric must be a function or one of {known}, got {name!r}.")
    name = _ALIASES.get(name, name)
    if name == "minkowski":
        return _minkowski(options.pop("p", p), options)
    if name == "mahalanobis" and "V" in options:
        options["VI"] = np.linalg.inv(options.pop("V"))
    if name in METRICS:
        _refuse_options(name, options)
        return Metric(name, float(REGISTRY[name].power))
    for needed in REGISTRY[name].needs:
        if needed not in options:
            raise ValueError(f"The metric {name!r} needs {needed!r} in metric_params.")
    return Metric(name, np.nan, options)


def _minkowski(p: Any, options: dict[str, Any]) -> Metric:
    if not isinstance(p, Real) or not float(p) > 0:
        raise ValueError(f"p must be a number above 0, got {p!r}.")
    power, weights = float(p), options.pop("w", None)
    _refuse_options("minkowski", options)
    if weights is not None:
        return Metric("weighted_minkowski", np.nan, {"p": power, "w": weights})
    return Metric(_NAME_OF_POWER.get(power, "minkowski"), power)


def _refuse_options(name: str, options: Mapping[str, Any]) -> None:
    unknown = sorted(set(options) - {"p"})
    if unknown:
        raise ValueError(f"The metric {name!r} takes no {unknown[0]!r} in metric_params.")


EUCLIDEAN = get_metric("euclidean")
