"""How far away, in a norm that is quick to search, a point can be and still be a neighbor."""

from typing import NamedTuple

import numpy as np

from knn_core.metrics import Metric

VECTOR_METRICS = frozenset({"euclidean", "manhattan", "chebyshev", "cosine"})
"""The metrics that vector instructions can measure: those with no general power."""

BOUNDED_METRICS = VECTOR_METRICS | {"minkowski"}
"""The metrics that trees and codes can bound. Any other is measured by its own `between`."""

_ROUNDOFF = 2.0**-53
SMALLEST = float(np.finfo(np.float64).smallest_normal)


class Reach(NamedTuple):
    """A point whose computed distance is at most `d` lies within `gain * d + floor` in the norm.

    For cosine the norm is between unit rows, and `sqrt(d)` stands for `d`.
    """

    gain: float
    floor: float


def reach(metric: Metric, norm: float, width: int) -> Reach:
    """Relate `metric` to the Minkowski norm of power `norm`, on rows of `width` columns.

    Without rounding, `|v|_norm <= |v|_p * width ** max(0, 1/norm - 1/p)` by Hölder's inequality,
    and unit rows are `sqrt(2 * cosine distance)` apart.

    A computed sum of powers is off by at most `p + width + 2` roundoffs in any order of addition,
    and its root divides that by p. The root adds its own, and up to `|log d| < 745` from the
    rounding of `1/p`. The factor 4 covers a second such distance, in the norm, and the rounding of
    unit rows and of the bound itself. A power that underflows loses less than the smallest normal
    number, which gives the floor.
    """
    p = metric.p
    rounding = 4 * _ROUNDOFF * ((width + 2) / min(p, 1) + 750)
    gain = np.sqrt(2) if metric.name == "cosine" else width ** max(0, 1 / norm - 1 / p)
    lost = (width * SMALLEST) ** (1 / max(power for power in (p, norm, 2) if power < np.inf))
    return Reach(float(gain * (1 + rounding)), float(4 * gain * lost))


def nearest_norm(metric: Metric, norms: tuple[float, ...]) -> float:
    """Pick the norm that bounds `metric` most tightly."""
    return min(norms, key=lambda norm: abs(1 / norm - 1 / metric.p))
