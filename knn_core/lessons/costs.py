"""The price of laziness: what more training rows buy, and what they cost at query time."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from knn_core.arrays import Array, Progress
from knn_core.basics import knn_predict
from knn_core.datasets.mnist import ImageSplit
from knn_core.estimators import KNNClassifier

SIZES = (100, 300, 1000, 3000, 10_000, 30_000, 60_000)
TEST_IMAGES = 500
K = 5


class Cost(NamedTuple):
    """One program at one training size. The textbook loop is too slow to score."""

    program: str
    size: int
    accuracy: float | None
    seconds: float
    """For one query asked alone."""
    memory: int
    """Bytes of the arrays that the fitted model holds."""


def measure_costs(
    data: ImageSplit, sizes: tuple[int, ...] = SIZES, progress: Progress | None = None
) -> list[Cost]:
    """Run the textbook loop, scikit-learn and this engine on the first rows of an image set."""
    (images, labels), (test_images, truth) = data
    queries, truth = test_images[:TEST_IMAGES], truth[:TEST_IMAGES]
    queries = queries.reshape(len(queries), -1)
    costs = []
    for number, size in enumerate(sizes):
        rows = images[:size].reshape(size, -1)
        textbook = partial(knn_predict, points=rows, outcomes=labels[:size], k=K)
        costs.append(
            Cost("Textbook loop", size, None, _seconds(textbook, queries[:1]), rows.nbytes)
        )
        # scikit-learn is fastest, and smallest, on float32.
        for program, estimator, kind in (
            ("scikit-learn", KNeighborsClassifier, np.float32),
            ("knn_core", KNNClassifier, rows.dtype),
        ):
            model = estimator(K)  # The last model is freed before the rows are converted.
            model.fit(rows.astype(kind, copy=False), labels[:size])
            accuracy = model.score(queries.astype(kind), truth)
            seconds = _seconds(model.predict, queries[:9, None].astype(kind))
            costs.append(Cost(program, size, accuracy, seconds, sum(_arrays(model).values())))
        if progress:
            progress(sum(sizes[: number + 1]) / sum(sizes))
    return costs


def _seconds(ask: Callable[[Array], object], queries: Array) -> float:
    times = []
    for query in queries:
        start = perf_counter()
        ask(query)
        times.append(perf_counter() - start)
    return float(np.median(times))


def _arrays(holder: object, depth: int = 6) -> dict[int, int]:
    """Map the address of each array that an object holds to its size, so none counts twice."""
    if isinstance(holder, np.ndarray):
        return {holder.ctypes.data: holder.nbytes}
    if isinstance(holder, list | tuple):
        parts = list(holder)
    else:
        parts = list(
            (holder if isinstance(holder, dict) else getattr(holder, "__dict__", {})).values()
        )
    return {at: size for part in parts if depth for at, size in _arrays(part, depth - 1).items()}
