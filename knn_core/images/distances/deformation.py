"""Keysers' image distortion model: every patch of edges may move to find its best match."""

import numpy as np

from knn_core.arrays import Array, Floats, Pixels
from knn_core.images.distances.features import slopes
from knn_core.search.compiling import kernel

REACH = 2
"""The farthest that a patch moves, in pixels along each axis."""

_MARGIN = REACH + 2  # A 5x5 patch sticks out 2 pixels more.
_SIGMA = 0.7
_FAINT = 12.0


def deformation_distances(image: Pixels, others: Pixels) -> Floats:
    """Return how badly each of `others` can supply the patches of `image`.

    That is the sum, over the 5x5 patch of `edges` around each pixel, of the least squared
    difference from a patch within `REACH` in the other image. It is not symmetric.
    """
    own, theirs = _flattened(edges(image[None]))[0], _flattened(edges(others))
    costs = np.empty(len(others))
    _match(own, theirs, image.shape[1] + _MARGIN, costs)
    return costs / 25


def edges(images: Pixels) -> Array:
    """Return gradients, shape (n, 2, height, width), damped so that faint edges count too."""
    dx, dy = slopes(images, _SIGMA, step=1)
    damping = 1 / np.sqrt(np.sqrt(dx * dx + dy * dy) + _FAINT)
    return np.stack([dx * damping, dy * damping], axis=1)


def _flattened(fields: Array) -> Array:
    """Lay each field's rows end to end with zeros between, so that any move is one offset."""
    count, _, height, width = fields.shape
    padded = np.zeros((count, 2, height + 2 * _MARGIN + 2, width + _MARGIN), dtype=np.float32)
    padded[:, :, _MARGIN + 1 : -_MARGIN - 1, :width] = fields
    return padded.reshape(count, 2, -1)


@kernel
def _match(own: Array, theirs: Array, stride: int, costs: Floats) -> None:
    start = (REACH + 1) * stride - 2  # Where the first pixel's patch begins.
    gaps = np.empty(own.shape[1] - 2 * start, np.float32)
    across = np.empty(len(gaps) - 4, np.float32)
    best = np.empty(len(across) - 4 * stride, np.float32)
    own_x, own_y = own[0, start:], own[1, start:]
    a, b, c, d = across[stride:], across[2 * stride :], across[3 * stride :], across[4 * stride :]
    for n in range(len(theirs)):
        best[:] = np.inf
        for down in range(-REACH, REACH + 1):
            for right in range(-REACH, REACH + 1):
                moved = start + down * stride + right
                their_x, their_y = theirs[n, 0, moved:], theirs[n, 1, moved:]
                for i in range(len(gaps)):
                    x, y = own_x[i] - their_x[i], own_y[i] - their_y[i]
                    gaps[i] = x * x + y * y
                for i in range(len(across)):
                    across[i] = gaps[i] + gaps[i + 1] + gaps[i + 2] + gaps[i + 3] + gaps[i + 4]
                for i in range(len(best)):
                    best[i] = np.fmin(best[i], across[i] + a[i] + b[i] + c[i] + d[i])
        costs[n] = best.reshape(-1, stride)[:, : stride - _MARGIN].sum()
