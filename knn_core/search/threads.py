"""Share blocks of work among threads, with progress and cancellation."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import joblib

from knn_core.arrays import Progress

Result = TypeVar("Result")


@cache
def cores() -> int:
    """Count the cores that this process may use, within its affinity and its container's quota."""
    return int(joblib.cpu_count())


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

    if len(blocks) < 2 or cores() < 2:
        return collect(map(work, blocks))
    pool = ThreadPoolExecutor(cores(), thread_name_prefix="knn-search")
    try:
        return collect(pool.map(work, blocks))
    finally:
        pool.shutdown(cancel_futures=True)
