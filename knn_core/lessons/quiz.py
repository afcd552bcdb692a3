"""Seeded questions for "You predict"."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.metrics import Metric
from knn_core.plane.index import PlaneIndex, blocks, vote_at
from knn_core.plane.scene import Scene
from knn_core.voting import VoteRule

_CANDIDATES = 300
# Both are shares of the window's height.
_SCATTER = 0.3  # A candidate lies in a square of this side around a point.
_MARKER_RADIUS = 0.04
_CLEAR_GAP = 1.08  # The next point is this much farther than the k-th, which an eye can tell.


def questions(scene: Scene, k: int, metric: Metric, rule: VoteRule, count: int = 8) -> Floats:
    """Return positions worth asking about. The same arguments give the same questions.

    Where the scene allows it, none is a tie, hinges on two nearly equal distances or covers a
    point, and every second one is a trap: its nearest neighbor loses the vote.
    """
    left, right, bottom, top = scene.bounds
    uniform = np.random.RandomState(rule.seed).random_sample((_CANDIDATES, 3))
    near = scene.points[(uniform[:, 0] * len(scene)).astype(int)]
    places = near + (uniform[:, 1:] - 0.5) * _SCATTER * (top - bottom)
    places = np.clip(places, (left, bottom), (right, top)).round(2)

    index, width = PlaneIndex(scene.points, metric), min(k + 1, len(scene))
    outcome = vote_at(index, scene.labels, places, k, rule)
    last_two = [
        index.search(places[block], width).distances[:, [k - 1, -1]]
        for block in blocks(_CANDIDATES, k)
    ]
    kth, following = np.concatenate(last_two).T
    too_even = following < _CLEAR_GAP * kth
    gaps = PlaneIndex(scene.points).search(places, 1).distances[:, 0]
    covers_a_point = gaps < _MARKER_RADIUS * (top - bottom)
    trap = scene.labels[index.search(places, 1).indices[:, 0]] != outcome.winner
    unanimous = outcome.margin == 1
    asked: list[int] = []
    for number in range(count):
        is_other_kind = trap != (number % 2 == 1)
        # The last of these flaws is the worst.
        wanted = np.lexsort((unanimous, is_other_kind, covers_a_point, too_even, outcome.tied))
        asked.append(next(place for place in wanted if place not in asked))
    return np.asarray(places[asked])
