"""The price of laziness: what more training images buy, and what they cost at each answer."""

from collections.abc import Callable
from functools import partial
from time import thread_time
from typing import NamedTuple

from knn_core.arrays import Floats, Progress
from knn_core.basics import knn_predict
from knn_core.datasets.mnist import ImageSplit
from knn_core.evaluation import score_table
from knn_core.search import Index

SIZES = (100, 300, 1000, 3000, 10_000, 20_000, 40_000, 60_000)
TEST_IMAGES = 1000
MAX_K = 50

_SHORTEST_TIMING = 0.05  # Seconds: three ticks of the coarsest clock, which is Windows's.


class Cost(NamedTuple):
    """kNN on the first `size` training images. Times are of one answer, on one processor core.

    Attributes:
        plain_seconds: For the textbook loop of `knn_predict`.
        tuned_seconds: For this package's search.
        memory: The bytes of the images, which any kNN must keep.
        accuracy: On the first `TEST_IMAGES` test images, at k = 1 to `MAX_K`.
    """

    size: int
    plain_seconds: float
    tuned_seconds: float
    memory: int
    accuracy: Floats


def measure_costs(
    data: ImageSplit, sizes: tuple[int, ...] = SIZES, progress: Progress | None = None
) -> list[Cost]:
    """Time and score kNN on more and more of an image set."""
    costs = []
    for done, size in enumerate(sizes, 1):
        costs.append(_measure(data, size))
        if progress:
            progress(sum(sizes[:done]) / sum(sizes))
    return costs


def _measure(data: ImageSplit, size: int) -> Cost:
    (images, labels), (test_images, truth) = data
    rows, labels = images[:size].reshape(size, -1), labels[:size]
    queries = test_images[:TEST_IMAGES].reshape(-1, rows.shape[1])
    index = Index(rows)
    accuracy = score_table(index.search(queries, MAX_K), labels, truth[:TEST_IMAGES])
    plain = _seconds(partial(knn_predict, queries[0], rows, labels, 5))
    tuned = _seconds(partial(index.search, queries[:1], 5, n_jobs=1))
    return Cost(size, plain, tuned, rows.nbytes, accuracy)


def _seconds(answer: Callable[[], object]) -> float:
    """Return this thread's own processor time, which other users of the server do not add to."""
    start, calls = thread_time(), 0
    while calls == 0 or thread_time() - start < _SHORTEST_TIMING:
        answer()
        calls += 1
    return (thread_time() - start) / calls
