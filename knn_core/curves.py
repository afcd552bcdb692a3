"""Training, validation and test accuracy against k, for any vote rule from the same searches."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress
from knn_core.evaluation import Validation, score_table, stratified_folds
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.plane.scene import Scene
from knn_core.search import Index
from knn_core.voting import VoteRule

FOLDS = 5
FRESH_POINTS = 2000
MAX_SCENE_K = 100


@dataclass(frozen=True, eq=False)
class Trial:
    """Queries whose neighbors are known: the table, the training rows' labels and the truth."""

    found: Neighbors
    labels: Array
    truth: Array

    def accuracy(self, rule: VoteRule) -> Floats:
        """Return the accuracy at each k."""
        return score_table(self.found, self.labels, self.truth, rule)


class Curves(NamedTuple):
    """Accuracy at k = 1, 2, 3, ... Only `validation` may be used to choose k."""

    training: Floats
    validation: Validation
    test: Floats


@dataclass(frozen=True, eq=False)
class Trials:
    """All the searches behind one set of curves."""

    training: Trial
    folds: list[Trial]
    test: Trial

    def curves(self, rule: VoteRule) -> Curves:
        """Hold the votes, with no new search."""
        validation = validate(self.folds, rule)
        return Curves(self.training.accuracy(rule), validation, self.test.accuracy(rule))


def validate(folds: list[Trial], rule: VoteRule) -> Validation:
    """Score each fold at every k."""
    return Validation(np.array([fold.accuracy(rule) for fold in folds]))


def leave_one_out(found: Neighbors, rows: Ints, labels: Array) -> list[Trial]:
    """Cross-validate from a search for some training `rows`, by taking each out of its own list.

    The rows are scored in `FOLDS` parts, to show the spread.
    """
    others = found.without(rows)
    parts = [held_out for _, held_out in stratified_folds(labels[rows], FOLDS)]
    return [Trial(others.of(part), labels, labels[rows[part]]) for part in parts]


def split_scene(scene: Scene, seed: int) -> tuple[Floats, Ints, Floats, Ints]:
    """Return training points and labels, then test points and labels.

    The test is `FRESH_POINTS` new points from the scene's population. A scene with no
    population has a fifth of its own points held out.
    """
    points, labels = scene.points, scene.labels
    if scene.population:
        return points, labels, *scene.population.sample(FRESH_POINTS, seed, stream=1)
    if len(scene) < 3:
        raise ValueError(f"Choosing k needs at least 3 points, and the scene has {len(scene)}.")
    kept, held_out = next(stratified_folds(labels, FOLDS, seed))
    return points[kept], labels[kept], points[held_out], labels[held_out]


def scene_trials(
    scene: Scene, metric: Metric, seed: int, progress: Progress | None = None
) -> Trials:
    """Search a scene's training points from themselves, across folds and from its test points."""
    points, labels, test_points, truth = split_scene(scene, seed)
    splits = list(stratified_folds(labels, FOLDS, seed))
    max_k = min(MAX_SCENE_K, *(len(kept) for kept, _ in splits))

    def trial(rows: Ints | slice, queries: Array, answers: Array) -> Trial:
        return Trial(Index(points[rows], metric).search(queries, max_k), labels[rows], answers)

    folds = []
    for kept, held_out in splits:
        folds.append(trial(kept, points[held_out], labels[held_out]))
        if progress:
            progress(len(folds) / (len(splits) + 2))
    everything = slice(None)
    return Trials(trial(everything, points, labels), folds, trial(everything, test_points, truth))
