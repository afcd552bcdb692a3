"""The distances of `Metric`, compiled, from one row of `points` to one row of `queries`."""

import numpy as np
from numba.extending import register_jitable

from knn_core.arrays import Array, Floats
from knn_core.search.bounds import SMALLEST
from knn_core.search.compiling import inlined
from knn_core.search.vectors import BYTES_A_STEP, squared_byte_gaps

WIDEST_BYTES = 2**15
"""Up to this many columns, a sum of squared differences of bytes fits int32."""

_BITS_OF_ONE, _BITS_OF_HUGE = float(1023 << 52), float(2046 << 52)
_ROUGHNESS = 1.07  # (1 + f) / 2**f peaks at 1.0615. The rest covers rounding.


@inlined
def minkowski(point: Array, query: Array, p: float, enough: float) -> float:
    """Return the distance, or just some value from `enough` up if it is no less than that."""
    if p == 2:
        return float(np.sqrt(_squares(point, query)))
    if p == 1:
        return _gaps(point, query)
    total = 0.0
    if p == np.inf:
        if _any_gap_reaches(point, query, enough):
            return enough
        for i in range(len(point)):
            total = max(total, abs(np.float64(point[i]) - query[i]))
        return total
    if _rough_powers(point, query, p) > _ROUGHNESS * enough**p + SMALLEST:
        return enough
    for i in range(len(point)):
        total += abs(np.float64(point[i]) - query[i]) ** p
    return float(total ** (1 / p))


@inlined
def cosine(point: Array, factors: Floats, query: Array) -> float:
    """Return the distance from a unit `query` to a `point` with its two `unit_factors`."""
    apart = opposed = 0.0
    for i in range(len(point)):
        unit = _unit(point[i], factors[0], factors[1])
        apart += (unit - query[i]) ** 2
        opposed += (unit + query[i]) ** 2
    return 2 * apart / (apart + opposed) if apart + opposed else 1.0


@register_jitable(fastmath=False, error_model="numpy")  # type: ignore[untyped-decorator]
def _unit(value: float, peak: float, shrink: float) -> float:
    """Round just as `unit_rows` does, so that a row is at exactly 0 from itself."""
    return value / peak * shrink


@inlined
def _any_gap_reaches(point: Array, query: Array, size: float) -> bool:
    """Look a stretch of columns at a time, since a test after each would not vectorize."""
    for start in range(0, len(point), 64):
        a, b, reached = point[start : start + 64], query[start : start + 64], 0
        for i in range(len(a)):
            reached += abs(np.float64(a[i]) - b[i]) >= size
        if reached:
            return True
    return False


@inlined
def _rough_powers(point: Array, query: Array, p: float) -> float:
    """Return at most `_ROUGHNESS` times the sum of `gap ** p`, with no call to `pow`.

    The bits of the float `(1 + f) * 2**e`, read as an integer, give `e + f`, which is at most its
    log2. Writing p times that back as bits overstates 2 to its power by `(1 + f) / 2**f` at most.
    """
    total = 0.0
    for i in range(len(point)):
        gap = np.float64(abs(np.float64(point[i]) - query[i]))
        bits = p * (np.float64(gap.view(np.int64)) - _BITS_OF_ONE) + _BITS_OF_ONE
        power = np.int64(min(max(bits, 0.0), _BITS_OF_HUGE)).view(np.float64)
        total += float(power) if gap >= SMALLEST else 0.0
    return total


@inlined
def _squares(point: Array, query: Array) -> float:
    if isinstance(query[0], np.uint8):
        steps = len(point) // BYTES_A_STEP
        whole = squared_byte_gaps(point, query, steps)
        for i in range(steps * BYTES_A_STEP, len(point)):
            whole += (np.int32(point[i]) - np.int32(query[i])) ** 2
        return np.float64(whole)
    total = 0.0
    for i in range(len(point)):
        total += (np.float64(point[i]) - query[i]) ** 2
    return total


@inlined
def _gaps(point: Array, query: Array) -> float:
    if isinstance(query[0], np.uint8):
        whole = np.int32(0)  # The casts keep Numba from widening to 64 bits.
        for i in range(len(point)):
            whole = np.int32(whole + abs(np.int32(np.int32(point[i]) - np.int32(query[i]))))
        return np.float64(whole)
    total = 0.0
    for i in range(len(point)):
        total += abs(np.float64(point[i]) - query[i])
    return total
