"""Share blocks of work among threads, with progress and cancellation."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import TypeVar

import joblib

from knn_core.arrays import Progress

Result = TypeVar("Result")

_thread_cap: ContextVar[int | None] = ContextVar("thread_cap", default=None)


@cache
def cores() -> int:
    """Count the cores that this process may use, within its affinity and its container's quota."""
    return int(joblib.cpu_count())


def allowed_threads() -> int:
    """Count the threads that work started here may use."""
    return min(cores(), _thread_cap.get() or cores())


@contextmanager
def limit_threads(n_jobs: int | None) -> Iterator[None]:
    """Cap the threads of the work that the calling thread starts. Other callers keep theirs.

    As in joblib, -1 means every core and -2 all but one. `None` sets no cap of its own.

    >>> with limit_threads(1):
    ...     allowed_threads()
    1
    """
    if n_jobs is None:
        n_jobs = -1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, got {n_jobs!r}.")
    wanted = n_jobs if n_jobs > 0 else max(1, cores() + 1 + n_jobs)
    token = _thread_cap.set(min(int(wanted), allowed_threads()))
    try:
        yield
    finally:
        _thread_cap.reset(token)


def map_blocks(
    work: Callable[[slice], Result], count: int, size: int, progress: Progress | None = None
) -> list[Result]:
    """Return `work(block)` for each slice of at most `size` out of `range(count)`, in order.

    `work` should release the GIL. The threads belong to this call, so they inherit the caller's
    priority and no call queues behind another. `progress` is called on the calling thread; if it
    or `work` raises, the blocks under way finish and no others start.

    >>> map_blocks(lambda block: (block.start, block.stop), 5, 2)
    [(0, 2), (2, 4), (4, 5)]
    """
    blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]

    def collect(results: Iterable[Result]) -> list[Result]:
        done = []
        for block, result in zip(blocks, results, strict=True):
            done.append(result)
            if progress:
                progress(block.stop / count)
        return done

    if len(blocks) < 2 or allowed_threads() < 2:
        return collect(map(work, blocks))
    # A block that shares out work of its own does it alone, so the cap holds for the whole call.
    pool = ThreadPoolExecutor(allowed_threads(), "knn-search", _thread_cap.set, (1,))
    try:
        return collect(pool.map(work, blocks))
    finally:
        pool.shutdown(cancel_futures=True)
