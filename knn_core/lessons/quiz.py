"""Seeded questions for "You predict"."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.metrics import Metric
from knn_core.plane.scene import Scene
from knn_core.search import Index
from knn_core.voting import VoteRule, vote

_CANDIDATES = 300
_CLEAR_GAP = 1.08  # The next point is this much farther than the k-th, which an eye can tell.


def questions(scene: Scene, k: int, metric: Metric, rule: VoteRule, count: int = 8) -> Floats:
    """Return positions worth asking about. The same arguments give the same questions.

    Where the scene allows it, none is a tie, hinges on two nearly equal distances or covers a
    point, and every second one is a trap: its nearest neighbor loses the vote.
    """
    left, right, bottom, top = scene.bounds
    uniform = np.random.RandomState(rule.seed).random_sample((_CANDIDATES, 3))
    near = scene.points[(uniform[:, 0] * len(scene)).astype(int)]
    places = near + (uniform[:, 1:] - 0.5) * 0.3 * (top - bottom)
    places = np.clip(places, (left, bottom), (right, top)).round(2)

    found = Index(scene.points, metric).search(places, min(k + 1, len(scene)))
    outcome = vote(found.first(k), scene.labels, len(scene.names), rule)
    too_even = found.distances[:, -1] < _CLEAR_GAP * found.distances[:, k - 1]
    covers_a_point = Index(scene.points).search(places, 1).distances[:, 0] < 0.04 * (top - bottom)
    unfair = 4 * outcome.tied + 2 * too_even + covers_a_point
    trap = scene.labels[found.indices[:, 0]] != outcome.winner
    unanimous = outcome.margin == 1
    asked: list[int] = []
    for number in range(count):
        wanted = np.lexsort((unanimous, trap != number % 2, unfair))
        asked.append(next(place for place in wanted if place not in asked))
    return np.asarray(places[asked])
