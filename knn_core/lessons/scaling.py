"""Why scale matters: the same points, with one feature in other units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import StandardScaler

from knn_core.arrays import Floats
from knn_core.plane.geometry import frame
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
    """
    scaler = StandardScaler().fit(scene.points)
    factor = np.array([1 if standardize else stretch, 1]) / scaler.scale_
    shift = -scaler.mean_ * factor
    points = scene.points * factor + shift
    return Rescaled(replace(scene, points=points, bounds=frame(points, 0.04)), factor, shift)
