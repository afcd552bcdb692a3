"""How often kNN is wrong on a scene, at every k: in training, across folds and on test points."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Floats, Ints, Progress, part_of
from knn_core.curves import FOLDS, Curves
from knn_core.evaluation import Validation, stratified_folds
from knn_core.every_k import winners_by_k
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.plane.index import PlaneIndex, blocks
from knn_core.plane.scene import Scene
from knn_core.voting import VoteRule

TEST_POINTS = 2000  # An error of 15% on so many has a standard error of 0.8 points.
TEST_STREAM = 1  # Of a population's streams. The scene itself is stream 0.
_FEWEST_TO_SPLIT = 3  # One to test on, and two to cross-validate.


class Labelled(NamedTuple):
    """Points of shape (n, 2), and their class numbers."""

    points: Floats
    labels: Ints

    def of(self, rows: Ints | slice) -> "Labelled":
        """Keep the given rows."""
        return Labelled(self.points[rows], self.labels[rows])


class Errors(NamedTuple):
    """The share of wrong answers at k = 1, 2, 3, ... A single point has no `test`."""

    training: Floats
    test: Floats | None


def fresh_points(scene: Scene, seed: int) -> Labelled | None:
    """Return new points from the scene's population, if it has one."""
    if scene.population is None:
        return None
    return Labelled(*scene.population.sample(TEST_POINTS, seed, TEST_STREAM))


def scene_errors(
    scene: Scene, metric: Metric, rule: VoteRule, max_k: int, progress: Progress | None = None
) -> Errors:
    """Return the errors of the model that has all of the scene's points, up to `max_k`.

    The test is on `fresh_points`. Where there are none, each point is left out in turn.
    """
    own, fresh = Labelled(scene.points, scene.labels), fresh_points(scene, rule.seed)
    training = 1 - _accuracy(own, own, metric, rule, max_k, part_of(progress, 0, 0.5))
    rest = part_of(progress, 0.5, 1)
    if fresh:
        return Errors(training, 1 - _accuracy(own, fresh, metric, rule, max_k, rest))
    if len(scene) == 1:
        return Errors(training, None)
    widest = min(max_k, len(scene) - 1)  # At k = n, all the others vote.
    left_out = 1 - _accuracy(own, None, metric, rule, widest, rest)
    return Errors(training, np.pad(left_out, (0, max_k - widest), "edge"))


def judge_test_points(
    scene: Scene, k: int, metric: Metric, rule: VoteRule, count: int
) -> tuple[Labelled, Bools]:
    """Return the first `count` points that `scene_errors` tests on, and which are mistakes."""
    own, fresh = Labelled(scene.points, scene.labels), fresh_points(scene, rule.seed)
    asked, index = (fresh or own).of(slice(count)), PlaneIndex(scene.points, metric)
    wrong = np.zeros(len(asked.labels), dtype=bool)
    width = k if fresh else min(k, len(scene) - 1)
    if width:
        for block in blocks(len(wrong), width):
            found = _neighbors(index, asked.points, block, width, leave_out=not fresh)
            wrong[block] = winners_by_k(found, scene.labels, rule)[:, -1] != asked.labels[block]
    return asked, wrong


def split_scene(scene: Scene, seed: int) -> tuple[Labelled, Labelled]:
    """Return the points to choose k on, and test points that play no part in the choice.

    These are `fresh_points`. Where there are none, a fifth of the scene is held out.
    """
    own = Labelled(scene.points, scene.labels)
    if fresh := fresh_points(scene, seed):
        return own, fresh
    if len(scene) < _FEWEST_TO_SPLIT:
        raise ValueError(
            f"Choosing k needs at least {_FEWEST_TO_SPLIT} points, and the scene has {len(scene)}."
        )
    kept, held_out = next(stratified_folds(scene.labels, FOLDS, seed))
    return own.of(kept), own.of(held_out)


def cross_validate(
    scene: Scene, metric: Metric, rule: VoteRule, progress: Progress | None = None
) -> Validation:
    """Return each fold's accuracy, at every k that the other folds have the points for."""
    training, _ = split_scene(scene, rule.seed)
    splits = list(stratified_folds(training.labels, FOLDS, rule.seed))
    max_k = min(len(kept) for kept, _ in splits)
    scores = []
    for number, (kept, held_out) in enumerate(splits):
        part = part_of(progress, number / len(splits), (number + 1) / len(splits))
        scores.append(
            _accuracy(training.of(kept), training.of(held_out), metric, rule, max_k, part)
        )
    return Validation(np.array(scores))


def scene_curves(
    scene: Scene, metric: Metric, rule: VoteRule, progress: Progress | None = None
) -> Curves:
    """Return the accuracy against k. Training and test run up to k = n."""
    training, test = split_scene(scene, rule.seed)
    n = len(training.labels)
    return Curves(
        _accuracy(training, training, metric, rule, n, part_of(progress, 0, 0.4)),
        cross_validate(scene, metric, rule, part_of(progress, 0.4, 0.8)),
        _accuracy(training, test, metric, rule, n, part_of(progress, 0.8, 1)),
    )


def _accuracy(
    training: Labelled,
    test: Labelled | None,
    metric: Metric,
    rule: VoteRule,
    max_k: int,
    progress: Progress | None,
) -> Floats:
    """Return the accuracy at each k on `test` or, with none, on each point left out in turn."""
    index, (queries, truth) = PlaneIndex(training.points, metric), test or training
    right = np.zeros(max_k)
    for block in blocks(len(queries), max_k):
        found = _neighbors(index, queries, block, max_k, leave_out=test is None)
        right += (winners_by_k(found, training.labels, rule) == truth[block, None]).sum(axis=0)
        if progress:
            progress(min(1, block.stop / len(queries)))
    return right / len(queries)


def _neighbors(
    index: PlaneIndex, queries: Floats, block: slice, k: int, leave_out: bool
) -> Neighbors:
    if not leave_out:
        return index.search(queries[block], k)
    return index.search(queries[block], k + 1).without(np.arange(len(queries))[block])
