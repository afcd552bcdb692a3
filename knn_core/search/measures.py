"""The distances of `Metric`, compiled, from one row of `points` to one row of `queries`."""

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.search.bounds import SMALLEST
from knn_core.search.compiling import inlined, inlined_as_written, kernel
from knn_core.search.vectors import BYTES_A_STEP, squared_byte_gaps

WIDEST_BYTES = 2**15
"""Up to this many columns, a sum of squared differences of bytes fits int32."""

WIDEST_IN_ORDER = 15
"""Up to this many columns, sums are rounded as in SciPy, so all methods agree to the bit."""

_EPSILON = 2.0**-52
_BITS_OF_ONE, _BITS_OF_HUGE = float(1023 << 52), float(2046 << 52)
_ROUGHNESS = 1.07  # (1 + f) / 2**f peaks at 1.0615. The rest covers rounding.


@inlined
def minkowski(point: Array, query: Array, p: float, enough: float) -> float:
    """Return the distance, or just some value from `enough` up if it is no less than that."""
    if p == 2:
        return float(np.sqrt(squared_gaps(point, query)))
    if p == 1:
        return _gaps(point, query)
    total = 0.0
    if p == np.inf:
        if _any_gap_reaches(point, query, enough):
            return enough
        largest = 0
        for i in range(len(point)):
            largest = max(largest, _size_in_bits(np.float64(point[i]) - query[i]))
        return float(np.int64(largest).view(np.float64))
    if _rough_powers(point, query, p) > _ROUGHNESS * enough**p + SMALLEST:
        return enough
    for i in range(len(point)):
        if point[i] != query[i]:  # Powers are slow, even of 0.
            total += abs(np.float64(point[i]) - query[i]) ** p
    return float(total ** (1 / p))


@inlined
def just_past(distance: float) -> float:
    """Return what is `enough` for `minkowski` to tell a tie with `distance` from more."""
    return distance * (1 + 4 * _EPSILON) + SMALLEST


@inlined
def cosine(point: Array, factors: Floats, query: Array, query_square: float) -> float:
    """Return the distance from a unit `query` to a `point` with the factors of `make_unit`."""
    apart = 0.0
    for i in range(len(point)):
        apart += (_times(_over(point[i], factors[0]), factors[1]) - query[i]) ** 2
    return cosine_from(apart, unit_square(factors[1]) + query_square, len(point))


@inlined
def cosine_from(apart: float, squares: float, width: int) -> float:
    """Return `1 - cos` from `|a - b|²` and `|a|² + |b|²` of rows that have length 1 or 0.

    What is within rounding of 1 is 1, so that all rows which share no column with a query tie.
    """
    distance = apart / 2
    at_right_angles = abs(distance - 1) < (width + 8) * _EPSILON
    return 1.0 if (squares < 2) | at_right_angles else distance


@inlined
def make_unit(row: Floats) -> tuple[float, float]:
    """Scale `row` as `unit_rows` does. Return its divisor, and its factor: 0 for a zero row."""
    highest = 0
    for i in range(len(row)):
        highest = max(highest, _size_in_bits(row[i]))
    if highest == 0:
        return 1.0, 0.0
    peak, square = float(np.int64(highest).view(np.float64)), 0.0
    for i in range(len(row)):
        row[i] = _over(row[i], peak)
        square += row[i] * row[i]
    shrink = _over(1.0, np.sqrt(square))
    for i in range(len(row)):
        row[i] = _times(row[i], shrink)
    return peak, shrink


@inlined
def unit_square(shrink: float) -> float:
    """Return the squared length of a row that `make_unit` gave this factor."""
    return 1.0 if shrink else 0.0


def as_unit_rows(rows: Array) -> tuple[Floats, Floats]:
    """Return `rows` at length 1, and for each the two factors of `make_unit`."""
    units, factors = rows.astype(np.float64, order="C"), np.empty((len(rows), 2))
    _make_units(units, factors)
    return units, factors


@kernel
def _make_units(rows: Floats, factors: Floats) -> None:
    for row in range(len(rows)):
        factors[row, 0], factors[row, 1] = make_unit(rows[row])


# These two are never reordered, so that a row is at exactly 0 from itself and from its multiples.
@inlined_as_written
def _over(value: float, divisor: float) -> float:
    return value / divisor


@inlined_as_written
def _times(value: float, factor: float) -> float:
    return value * factor


@inlined
def _size_in_bits(value: float) -> int:
    """Floats from 0 up have the order of their bits, and the largest of integers vectorizes."""
    return int(np.float64(abs(value)).view(np.int64))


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
def squared_gaps(point: Array, query: Array) -> float:
    """Return the squared Euclidean distance."""
    if isinstance(query[0], np.uint8):
        steps = len(point) // BYTES_A_STEP
        whole = squared_byte_gaps(point, query, steps)
        for i in range(steps * BYTES_A_STEP, len(point)):
            whole += (np.int32(point[i]) - np.int32(query[i])) ** 2
        return np.float64(whole)
    if len(point) <= WIDEST_IN_ORDER:
        return _add_in_order(point, query, squared=True)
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
    if len(point) <= WIDEST_IN_ORDER:
        return _add_in_order(point, query, squared=False)
    total = 0.0
    for i in range(len(point)):
        total += abs(np.float64(point[i]) - query[i])
    return total


@inlined_as_written
def _add_in_order(point: Array, query: Array, squared: bool) -> float:
    total = 0.0
    for i in range(len(point)):
        gap = abs(np.float64(point[i]) - query[i])
        total += gap * gap if squared else gap
    return total
