"""Bias and variance: how the boundary moves from sample to sample, and the Bayes limit."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints, Progress
from knn_core.datasets.shapes import Population
from knn_core.metrics import Metric
from knn_core.plane.errors import TEST_STREAM
from knn_core.plane.geometry import Bounds
from knn_core.plane.index import PlaneIndex, vote_at
from knn_core.plane.regions import Regions, decision_regions, knn_regions
from knn_core.plane.scene import Scene
from knn_core.search import Index
from knn_core.voting import Vote, VoteRule, vote

RESAMPLES = 12
SIZES = (10, 30, 100, 300, 1000, 3000, 10_000)
_WOBBLE_PROBES = 1000
_TRAINING_SETS, _PROBES_A_SET = 6, 500  # Behind each error of `bayes_limit`.
_FLOOR_PROBES = 20_000  # They give the Bayes error to about a tenth of a point.
_BAYES_QUERIES = 15_000


class Wobble(NamedTuple):
    """What kNN does across resampled training sets."""

    borders: Ints
    """For each pixel, how many of the training sets put a boundary there."""
    disagreement: float
    """How often two of the training sets give one point different answers."""
    error: float | None
    """The mean error on new points, where the scene has a population to draw them from."""


class BayesLimit(NamedTuple):
    """The error that no classifier can beat, and kNN's at each of `SIZES`."""

    floor: float
    one: Floats
    """With k = 1."""
    growing: Floats
    """With `growing_k`."""


def wobble(
    scene: Scene, k: int, metric: Metric, rule: VoteRule, progress: Progress | None = None
) -> Wobble:
    """Refit on new samples of the scene's population or, with none, on bootstrap samples."""
    population, random = scene.population, np.random.RandomState(rule.seed)
    probes, truth = scene.points, scene.labels
    if population:
        probes, truth = population.sample(_WOBBLE_PROBES, rule.seed, TEST_STREAM)
    borders, answers = [], []
    for number in range(RESAMPLES):
        if population:
            points, labels = population.sample(len(scene), rule.seed, TEST_STREAM + 1 + number)
        else:
            rows = random.randint(len(scene), size=len(scene))
            points, labels = scene.points[rows], scene.labels[rows]
        index = PlaneIndex(points, metric)
        borders.append(knn_regions(index, labels, k, rule, scene.bounds, rough=True).borders)
        answers.append(vote_at(index, labels, probes, k, rule).winner)
        if progress:
            progress((number + 1) / RESAMPLES)
    table = np.array(answers)
    disagreement = (table[:, None] != table).mean() * RESAMPLES / (RESAMPLES - 1)
    error = float((table != truth).mean()) if population else None
    return Wobble(np.sum(borders, axis=0), float(disagreement), error)


def bayes_regions(population: Population, bounds: Bounds) -> Regions:
    """Return the regions of the best possible classifier: the likeliest class everywhere."""

    def likeliest(places: Floats) -> Vote:
        chances = population.posterior(places)
        return Vote(chances, chances.argmax(axis=1), np.zeros(len(places), dtype=bool))

    return decision_regions(likeliest, bounds, max_queries=_BAYES_QUERIES)


def bayes_error(population: Population) -> float:
    """Return the error that no classifier can beat."""
    points, _ = population.sample(_FLOOR_PROBES, 0, TEST_STREAM)
    return float(1 - population.posterior(points).max(axis=1).mean())


def growing_k(n: int) -> int:
    """Return about √n, which grows without end but far more slowly than n. It is odd.

    >>> [growing_k(n) for n in (10, 100, 10_000)]
    [3, 11, 101]
    """
    return isqrt(n) // 2 * 2 + 1


def bayes_limit(
    population: Population, metric: Metric, seed: int, progress: Progress | None = None
) -> BayesLimit:
    """Return the Bayes error, and kNN's error at each of `SIZES`.

    The true chances are known, so an answer is charged what it loses against the likeliest
    class. That is far steadier than counting mistakes, and never falls under the floor by luck.
    """
    losses = np.empty((2, len(SIZES), _TRAINING_SETS))
    for number in range(_TRAINING_SETS):
        probes, _ = population.sample(_PROBES_A_SET, seed, TEST_STREAM + 2 * number)
        chances = population.posterior(probes)
        loss = chances.max(axis=1, keepdims=True) - chances
        points, labels = population.sample(max(SIZES), seed, TEST_STREAM + 2 * number + 1)
        for column, size in enumerate(SIZES):
            found = Index(points[:size], metric).search(probes, growing_k(size))
            for row, k in enumerate((1, growing_k(size))):
                answers = vote(found.first(k), labels, population.classes).winner
                losses[row, column, number] = loss[np.arange(len(probes)), answers].mean()
        if progress:
            progress((number + 1) / _TRAINING_SETS)
    floor = bayes_error(population)
    return BayesLimit(floor, *(floor + losses.mean(axis=2)))
