"""Why scale matters: the same points, with one feature in other units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import StandardScaler

from knn_core.arrays import Floats
from knn_core.plane.geometry import Bounds, frame
from knn_core.plane.scene import Scene


class Rescaled(NamedTuple):
    """A scene in other units, where a position p of the original lies at `p * factor + shift`."""

    scene: Scene
    factor: Floats
    shift: Floats

    def place(self, original: Floats) -> Floats:
        """Convert a position of the original scene."""
        return original * self.factor + self.shift

    def original(self, place: Floats) -> Floats:
        """Convert a position back to the original scene."""
        return (place - self.shift) / self.factor


def rescale(scene: Scene, stretch: float = 1, standardize: bool = False) -> Rescaled:
    """Give both features an equal spread, multiply x by `stretch`, then maybe standardize.

    Standardizing divides x by its stretched spread, so it cancels the stretch exactly.
    The window stretches with x, as a plot's would, so the points stay where they are on screen.
    """
    scaler = StandardScaler().fit(scene.points)
    x_units = 1 if standardize else stretch
    factor = np.array([x_units, 1]) / scaler.scale_
    shift = -scaler.mean_ * factor
    points = scene.points * factor + shift
    left, right, bottom, top = frame(scaler.transform(scene.points), margin=0.04)
    bounds = Bounds(left * x_units, right * x_units, bottom, top)
    return Rescaled(replace(scene, points=points, bounds=bounds), factor, shift)
