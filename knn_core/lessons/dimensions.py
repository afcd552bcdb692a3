"""The curse of dimensionality, and why real images escape it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Floats, Pixels, Progress
from knn_core.datasets.shapes import Population
from knn_core.evaluation import accuracy_by_k
from knn_core.metrics import EUCLIDEAN
from knn_core.search import Index

DIMENSIONS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
POINTS = 1000
QUERIES = 50

NOISE_FEATURES = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500)
NOISE_TRAINING_POINTS = 200
_NOISE_TEST_POINTS = 2000

_GROWTH_NEIGHBORS = 20  # Levina and Bickel used 10 to 20.


class Contrast(NamedTuple):
    """How the distances within a set of points differ.

    Attributes:
        relative: Each distance over the mean distance from its query, flattened.
        ratio: A query's nearest distance over its farthest, as a mean over the queries.
        growth: The points' `growth_exponent`.
    """

    relative: Floats
    ratio: float
    growth: float


def contrast(rows: Array) -> Contrast:
    """Measure from the first `QUERIES` rows to all the others."""
    distances = EUCLIDEAN.between(rows[:QUERIES], rows[QUERIES:])
    relative = distances / distances.mean(axis=1, keepdims=True)
    ratios = distances.min(axis=1) / distances.max(axis=1)
    return Contrast(relative.ravel(), float(ratios.mean()), growth_exponent(rows))


def uniform_contrast(dimension: int) -> Contrast:
    """Measure among points spread evenly over the unit cube."""
    return contrast(np.random.RandomState(0).random_sample((QUERIES + POINTS, dimension)))


def growth_exponent(rows: Array) -> float:
    """Return d, where the number of neighbors within a radius r grows as r to the power d.

    This is Levina and Bickel's maximum likelihood estimate of intrinsic dimension (2004). It
    needs distinct rows. It is 1 along any curve and 2 on any surface, however they are bent:

    >>> turn = np.random.RandomState(0).uniform(0, 20, 1000)
    >>> round(growth_exponent(np.c_[np.cos(turn), np.sin(turn), turn]))
    1
    """
    distances = Index(rows).search_self(_GROWTH_NEIGHBORS).distances
    logarithms = np.log(distances[:, -1:] / distances[:, :-1])
    return float(np.mean((_GROWTH_NEIGHBORS - 2) / logarithms.sum(axis=1)))


def intrinsic_dimension(found: Contrast, cubes: Mapping[int, Contrast]) -> float:
    """Return the dimension of the uniform cube whose growth exponent equals that of `found`.

    The exponent itself reads low in many dimensions, where most of a sample lies near an edge.
    Cubes with as many points, by rising dimension, show by how much.
    """
    exponents = np.log([cube.growth for cube in cubes.values()])
    return float(np.exp(np.interp(np.log(found.growth), exponents, np.log(list(cubes)))))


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
    count = NOISE_TRAINING_POINTS + _NOISE_TEST_POINTS
    points, labels = Population("moons", 0.3, 2).sample(count, seed=0)
    noise = np.random.RandomState(0).normal(0, points.std(), (count, max(NOISE_FEATURES)))
    train, test = slice(NOISE_TRAINING_POINTS), slice(NOISE_TRAINING_POINTS, None)
    curves = []
    for extra in NOISE_FEATURES:
        rows = np.hstack([points, noise[:, :extra]])
        curves.append(accuracy_by_k(rows[train], labels[train], rows[test], labels[test], max_k))
        if progress:
            progress(len(curves) / len(NOISE_FEATURES))
    return np.array(curves)


def scrambled(images: Pixels) -> Pixels:
    """Return random images made of the same pixel values, dealt out anew across all of them."""
    return np.random.RandomState(0).permutation(images.ravel()).reshape(images.shape)
