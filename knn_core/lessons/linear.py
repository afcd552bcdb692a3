"""A linear model to set beside kNN on the plane: logistic regression."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.curves import FOLDS
from knn_core.evaluation import stratified_folds
from knn_core.plane.errors import fresh_points
from knn_core.plane.geometry import Bounds
from knn_core.plane.scene import Scene

_PLACES_A_LINE = 2001  # Where a line is looked at, to find the part on which it is the boundary.


class LinearModel(NamedTuple):
    """A fitted linear model.

    Attributes:
        boundary: Straight pieces, each of shape (2 ends, 2).
        error: Its error on the scene's fresh points or, with none, across folds. A single
            point has none.
    """

    boundary: list[Floats]
    error: float | None


class _Scores(NamedTuple):
    """Each class scores `point @ slopes + offsets`, and the highest wins."""

    classes: Ints
    slopes: Floats
    offsets: Floats

    def best(self, points: Floats) -> Ints:
        return np.asarray((points @ self.slopes + self.offsets).argmax(axis=1))

    def predict(self, points: Floats) -> Ints:
        return self.classes[self.best(points)]


def linear_model(scene: Scene, seed: int = 0) -> LinearModel:
    """Fit logistic regression to a scene."""
    points, labels = scene.points, scene.labels
    model = _fit(points, labels)
    boundary = _boundary(model, scene.bounds)
    if fresh := fresh_points(scene, seed):
        return LinearModel(boundary, float(np.mean(model.predict(fresh.points) != fresh.labels)))
    if len(scene) == 1:
        return LinearModel(boundary, None)
    mistakes = sum(
        np.sum(_fit(points[kept], labels[kept]).predict(points[held_out]) != labels[held_out])
        for kept, held_out in stratified_folds(labels, FOLDS, seed)
    )
    return LinearModel(boundary, float(mistakes / len(scene)))


def _fit(points: Floats, labels: Ints) -> _Scores:
    from sklearn.linear_model import LogisticRegression  # Most sessions never need it.

    classes = np.unique(labels)
    if len(classes) == 1:
        return _Scores(classes, np.zeros((2, 1)), np.zeros(1))
    model = LogisticRegression(solver="newton-cholesky").fit(points, labels)
    slopes, offsets = model.coef_.T, model.intercept_
    if len(classes) == 2:  # scikit-learn then gives only the second's lead over the first.
        return _Scores(classes, np.pad(slopes, ((0, 0), (1, 0))), np.pad(offsets, (1, 0)))
    return _Scores(classes, slopes, offsets)


def _boundary(model: _Scores, bounds: Bounds) -> list[Floats]:
    """Return, for each two classes, the piece of line on which they share the highest score."""
    reach = 2 * np.abs(bounds).max()
    pieces = []
    for pair in combinations(range(len(model.classes)), 2):
        normal = model.slopes[:, pair[0]] - model.slopes[:, pair[1]]
        offset, length = model.offsets[pair[0]] - model.offsets[pair[1]], np.hypot(*normal)
        if abs(offset) >= reach * length:
            continue  # The line lies outside the window, or there is none.
        along = np.linspace(-reach, reach, _PLACES_A_LINE)[:, None] * [-normal[1], normal[0]]
        line = (along - offset * normal / length) / length
        piece = line[np.isin(model.best(line), pair)]
        if len(piece):
            pieces.append(piece[[0, -1]])
    return pieces
