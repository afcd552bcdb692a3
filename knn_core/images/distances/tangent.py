"""Simard's tangent distance: how near two images come when each may move a little."""

import numpy as np

from knn_core.arrays import Array, Floats, Pixels
from knn_core.images.distances.features import blurred, slopes

SIGMA, STEP = 0.75, 1.75
STIFFNESS = 0.03
"""The cost of moving along a tangent, which keeps moves small and the equations solvable."""


def tangent_planes(images: Pixels) -> Array:
    """Return each blurred image followed by its 7 tangents, shape (n, 8, samples).

    A tangent is how the pixels start to change under one move: a shift (2), a turn, a zoom,
    a stretch along or between the axes (2), or a thicker pen. Each has length 1.
    """
    dx, dy = slopes(images, SIGMA, STEP)
    y, x = (np.arange(size, dtype=np.float32) - (size - 1) / 2 for size in dx.shape[1:])
    x_dx, y_dx, x_dy, y_dy = x * dx, y[:, None] * dx, x * dy, y[:, None] * dy
    moves = [dx, dy, y_dx - x_dy, x_dx + y_dy, x_dx - y_dy, y_dx + x_dy, np.sqrt(dx**2 + dy**2)]
    planes = np.stack([blurred(images, SIGMA, STEP), *moves], axis=1).reshape(len(images), 8, -1)
    tangents = planes[:, 1:]
    tangents /= np.sqrt(np.vecdot(tangents, tangents) + 1e-6)[..., None]
    return planes


def tangent_distances(image: Pixels, others: Pixels) -> Floats:
    """Return the least `sqrt(|a + A s - b - B t|² + STIFFNESS (|s|² + |t|²))` for each other.

    `a` and `b` are the blurred images, and the columns of `A` and `B` are their tangents.
    """
    own, theirs = tangent_planes(image[None]), tangent_planes(others)
    gap = theirs[:, 0] - own[:, 0]
    moves = np.concatenate([np.broadcast_to(own, theirs.shape)[:, 1:], theirs[:, 1:]], axis=1)
    gram = moves @ moves.mT + STIFFNESS * np.eye(14)
    pull = (moves @ gap[..., None]).astype(np.float64)
    closed = (pull * np.linalg.solve(gram, pull)).sum(axis=(1, 2))
    return np.asarray(np.sqrt(np.maximum(np.vecdot(gap, gap) - closed, 0)))
