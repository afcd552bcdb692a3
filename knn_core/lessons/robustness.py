"""How a method's accuracy falls as one distortion grows."""

import numpy as np

from knn_core.arrays import Array, Floats, Pixels, Progress, part_of
from knn_core.images import DISTORTIONS, ImageKNN, distort

SAMPLE = 200
_STEPS = 5


def amounts_tried(distortion: str) -> Floats:
    """Return evenly spaced amounts, from none to the most."""
    return np.linspace(0, DISTORTIONS[distortion].maximum, _STEPS)


def accuracy_under(
    distortion: str, model: ImageKNN, images: Pixels, truth: Array, progress: Progress | None = None
) -> Floats:
    """Return the accuracy on the first `SAMPLE` images at each of `amounts_tried`."""
    changed = [distort(images[:SAMPLE], 0, **{distortion: a}) for a in amounts_tried(distortion)]
    predicted = model.predict(np.concatenate(changed), part_of(progress, 0.2, 1))
    return np.asarray((predicted.reshape(_STEPS, -1) == truth[:SAMPLE]).mean(axis=1))
