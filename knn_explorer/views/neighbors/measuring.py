"""Gets errors by k without holding up a click: at once if that is quick, and else as a job."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from knn_core.arrays import Progress
from knn_core.plane.errors import TEST_POINTS
from knn_explorer.server import jobs
from knn_explorer.server.cache import Cache
from knn_explorer.server.memory import MB

T = TypeVar("T")

PENDING = "…"
_QUICK_NEIGHBORS = 450_000  # About 25 ms. For 200 points, that covers every k.
_SECONDS_TO_REBUILD = 0.025
_NEEDS = 26 * MB  # The work goes a block at a time, so this does not grow with n or k.

_quick: Cache = Cache(4 * MB)


def errors_up_to(
    k: int, n: int, key: Hashable, measure: Callable[[int, Progress | None], T]
) -> T | None:
    """Return `measure(max_k, progress)` for some `max_k` of at least k, or `None` meanwhile."""
    quick_k = min(n, _QUICK_NEIGHBORS // (n + TEST_POINTS))
    if k > quick_k:
        return jobs.shared("errors", key, "Measuring the error", partial(measure, n), needs=_NEEDS)
    errors: Any = jobs.finished("errors", key) or _quick.get(key)
    if errors is None:
        errors = measure(quick_k, None)
        _quick.put(key, errors, _SECONDS_TO_REBUILD)
    found: T = errors
    return found
