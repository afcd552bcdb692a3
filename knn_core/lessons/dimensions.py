"""The curse of dimensionality, and why real images escape it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Pixels, Progress
from knn_core.datasets.shapes import Population
from knn_core.evaluation import accuracy_by_k
from knn_core.metrics import EUCLIDEAN

DIMENSIONS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
NOISE_FEATURES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500)
POINTS = 1000
QUERIES = 50


class Contrast(NamedTuple):
    """How different the distances from a query are."""

    relative: Floats
    """Each distance over the mean distance from its query, flattened."""
    ratio: float
    """A query's nearest distance over its farthest, as a mean over the queries."""


def contrast(rows: Array) -> Contrast:
    """Measure from the first `QUERIES` rows to all the others."""
    distances = EUCLIDEAN.between(rows[:QUERIES], rows[QUERIES:])
    relative = distances / distances.mean(axis=1, keepdims=True)
    return Contrast(relative.ravel(), float(np.mean(distances.min(1) / distances.max(1))))


def uniform_contrast(dimension: int) -> Contrast:
    """Measure among points spread evenly over the unit cube."""
    return contrast(np.random.RandomState(0).random_sample((QUERIES + POINTS, dimension)))


def cube_edge(dimension: ArrayLike, k: int = 10, n: int = POINTS) -> Floats:
    """Return the edge of the cube expected to hold k of n even points in the unit cube.

    >>> cube_edge([2, 10, 100]).round(3).tolist()
    [0.1, 0.631, 0.955]
    """
    return np.asarray((k / n) ** (1 / np.asarray(dimension, dtype=float)))


def accuracy_under_noise(max_k: int, progress: Progress | None = None) -> Floats:
    """Return test accuracy on two moons, shape (`NOISE_FEATURES`, k), as columns are added.

    Each added column is Gaussian noise with the spread of the two real ones.
    """
    points, labels = Population("moons", 0.3, 2).sample(2200, seed=0)
    noise = np.random.RandomState(0).normal(0, points.std(), (len(points), max(NOISE_FEATURES)))
    curves = []
    for count in NOISE_FEATURES:
        rows = np.hstack([points, noise[:, :count]])
        curves.append(accuracy_by_k(rows[:200], labels[:200], rows[200:], labels[200:], max_k))
        if progress:
            progress(len(curves) / len(NOISE_FEATURES))
    return np.array(curves)


def scrambled(images: Pixels) -> Pixels:
    """Return random images made of the same pixel values, dealt out anew across all of them."""
    return np.random.RandomState(0).permutation(images.ravel()).reshape(images.shape)


def directions_needed(rows: Array, share: float = 0.9) -> int:
    """Return how many principal axes hold `share` of the variance."""
    variances = np.linalg.eigvalsh(np.cov(rows, rowvar=False))[::-1]
    return int(np.searchsorted(np.cumsum(variances) / variances.sum(), share)) + 1
