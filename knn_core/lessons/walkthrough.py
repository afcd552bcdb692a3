"""The textbook functions, stopped at each line that matters."""

import inspect
from collections import Counter
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.basics import find_nearest_neighbors, knn_predict, majority_vote
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.scene import Scene

_SHOWN = 6  # Values of a long list.
_RUNNING = ("nearest = ", "distances = ", "order = ", "return order", "return majority_vote")


class Walkthrough(NamedTuple):
    """One run of `knn_predict`. `values[i]` shows what line `RUNNING_LINES[i]` computed."""

    distances: Floats
    order: Ints
    prediction: str
    values: list[str]


def _source() -> list[str]:
    """Return the two functions' own source, without their docstrings."""
    lines = []
    for function in (knn_predict, find_nearest_neighbors):
        head, _, body = inspect.getsource(function).split('"""')
        lines += [head.rstrip(), *body.strip("\n").splitlines(), ""]
    return lines[:-1]


SOURCE = _source()
RUNNING_LINES = [[text in line for line in SOURCE].index(True) for text in _RUNNING]


def walk_through(scene: Scene, query: Floats, k: int) -> Walkthrough:
    """Return the values that `knn_predict` passes through for one query."""
    # All distances at once: the textbook's loop could not follow a drag over 5,000 points.
    distances = EUCLIDEAN.between(query[None], scene.points)[0]
    order = np.argsort(distances, kind="stable")
    votes = [scene.names[label] for label in scene.labels[order[:k]]]
    prediction = majority_vote(votes)
    counts = ", ".join(f"{name}: {count}" for name, count in sorted(Counter(votes).items()))
    values = [
        f"p = ({query[0]:g}, {query[1]:g})\nk = {k}\nlen(points) = {len(scene)}",
        f"distances = {_listed(distances, '.2f')}",
        f"order = {_listed(order)}\ntheir distances: {_listed(distances[order], '.2f')}",
        f"order[:k] = {_listed(order[:k])}",
        f"outcomes[nearest] = {_listed(votes)}\ncounts: {counts}\nreturns {prediction}",
    ]
    return Walkthrough(distances, order, prediction, values)


def _listed(values: Floats | Ints | list[str], style: str = "") -> str:
    shown = [format(value, style) for value in values[:_SHOWN]]
    return f"[{', '.join(shown + ['...'] * (len(values) > _SHOWN))}]"
