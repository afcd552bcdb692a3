"""The window on the plane, and the outline of a metric's ball."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats
from knn_core.metrics import Metric

ASPECT = 4 / 3


class Bounds(NamedTuple):
    """A rectangle of the plane."""

    left: float
    right: float
    bottom: float
    top: float

    def clip(self, x: float, y: float) -> tuple[float, float]:
        """Return the nearest position inside the rectangle."""
        return min(max(x, self.left), self.right), min(max(y, self.bottom), self.top)


def frame(points: Floats, margin: float = 0.08) -> Bounds:
    """Return a window of shape `ASPECT` around the points, so that both axes get one scale."""
    low, high = points.min(axis=0), points.max(axis=0)
    (x, y), (width, height) = ((low + high) / 2).tolist(), (high - low).tolist()
    half = (max(height, width / ASPECT) or 1.0) * (0.5 + margin)
    return Bounds(x - half * ASPECT, x + half * ASPECT, y - half, y + half)


def ball(center: Floats, radius: float, metric: Metric, bounds: Bounds) -> Floats:
    """Return the outline of all points within `radius` of `center`, as polygon corners.

    Under cosine distance that is a wedge from the origin, drawn out past `bounds`.
    """
    if metric.name == "cosine":
        opening = np.arccos(np.clip(1 - radius, -1, 1)) if center.any() else np.pi
        angles = np.arctan2(center[1], center[0]) + np.linspace(-opening, opening, 17)
        return np.vstack([[0, 0], 2 * np.abs(bounds).max() * _directions(angles)])
    directions = _directions(np.linspace(0, 2 * np.pi, 96, endpoint=False))
    lengths = metric.between(directions, np.zeros((1, 2)))
    return np.asarray(center + radius * directions / lengths)


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
