"""Bias and variance: how the boundary moves from sample to sample, and the Bayes limit."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints, Progress
from knn_core.datasets.shapes import Population
from knn_core.metrics import Metric
from knn_core.plane.geometry import Bounds
from knn_core.plane.regions import Regions, decision_regions, knn_regions
from knn_core.plane.scene import Scene
from knn_core.search import Index
from knn_core.voting import Vote, VoteRule, vote

RESAMPLES = 12
SIZES = (10, 30, 100, 300, 1000, 3000, 10_000)
_TEST_POINTS = 1500  # New ones for each training set.
_TEST_STREAM = 1


class Wobble(NamedTuple):
    """What kNN does across resampled training sets."""

    borders: Ints
    """For each pixel, how many of the training sets put a boundary there."""
    disagreement: float
    """How often two of the training sets give one point different answers."""
    error: float | None
    """The mean error on new points, where the scene has a population to draw them from."""


def wobble(
    scene: Scene, k: int, metric: Metric, rule: VoteRule, progress: Progress | None = None
) -> Wobble:
    """Refit on new samples of the scene's population or, with none, on bootstrap samples."""
    population, random = scene.population, np.random.RandomState(rule.seed)
    probes, truth = scene.points, scene.labels
    if population:
        probes, truth = population.sample(1000, rule.seed, _TEST_STREAM)
    borders, answers = [], []
    for number in range(RESAMPLES):
        if population:
            points, labels = population.sample(len(scene), rule.seed, _TEST_STREAM + 1 + number)
        else:
            rows = random.randint(len(scene), size=len(scene))
            points, labels = scene.points[rows], scene.labels[rows]
        index = Index(points, metric)
        borders.append(knn_regions(index, labels, k, rule, scene.bounds, rough=True).borders)
        answers.append(vote(index.search(probes, k), labels, len(scene.names), rule).winner)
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

    return decision_regions(likeliest, bounds, max_queries=15_000)


def bayes_error(population: Population) -> float:
    """Return the error that no classifier can beat, as a mean over 20,000 points."""
    points, _ = population.sample(20_000, 0, _TEST_STREAM)
    return float(1 - population.posterior(points).max(axis=1).mean())


def one_neighbor_errors(
    population: Population, metric: Metric, seed: int, progress: Progress | None = None
) -> Floats:
    """Return the 1-NN error on new points at each of `SIZES`, as a mean of 5 training sets."""
    errors = np.empty((5, len(SIZES)))
    for number, row in enumerate(errors):
        probes, truth = population.sample(_TEST_POINTS, seed, _TEST_STREAM + 2 * number)
        points, labels = population.sample(max(SIZES), seed, _TEST_STREAM + 2 * number + 1)
        for column, size in enumerate(SIZES):
            nearest = Index(points[:size], metric).search(probes, 1).indices[:, 0]
            row[column] = np.mean(labels[nearest] != truth)
        if progress:
            progress((number + 1) / len(errors))
    return np.asarray(errors.mean(axis=0))
