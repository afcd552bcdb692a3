"""Blurred views of an image. A Gaussian blur is one matrix on each side: `rows @ image @ cols`."""

from functools import cache
from itertools import product

import numpy as np

from knn_core.arrays import Array, Pixels


@cache
def _gaussian(size: int, samples: int, sigma: float) -> tuple[Array, Array]:
    """Return (samples, size) matrices that read a blurred line, and its slope, at even steps."""
    offsets = np.arange(size) - ((np.arange(samples)[:, None] + 0.5) * size / samples - 0.5)
    blur = np.exp(-0.5 * (offsets / sigma) ** 2) * (np.abs(offsets) <= 4 * sigma)
    blur /= blur.sum(axis=1).max()
    return blur.astype(np.float32), (blur * offsets / sigma**2).astype(np.float32)


def _filters(images: Array, sigma: float, step: float) -> list[tuple[Array, Array]]:
    return [_gaussian(size, max(1, round(size / step)), sigma) for size in images.shape[-2:]]


def blurred(images: Array, sigma: float, step: float) -> Array:
    """Blur by `sigma` pixels and keep one sample for every `step` pixels."""
    (rows, _), (columns, _) = _filters(images, sigma, step)
    return np.asarray(rows @ _across(images, columns))


def slopes(images: Array, sigma: float, step: float) -> tuple[Array, Array]:
    """Return how fast `blurred` brightens to the right and downward, for each pixel moved."""
    (rows, row_slope), (columns, column_slope) = _filters(images, sigma, step)
    return rows @ _across(images, column_slope), row_slope @ _across(images, columns)


def _across(images: Array, matrix: Array) -> Array:
    # One small product an image, so that rounding does not depend on the rest of the batch.
    return np.asarray(images.astype(np.float32, copy=False) @ np.ascontiguousarray(matrix.T))


def edge_directions(images: Pixels) -> Pixels:
    """Measure how much edge faces each of 8 directions, in each cell of a coarse grid."""
    dx, dy = slopes(images, sigma=0.7, step=1.4)
    # A gradient is split between the axis and the diagonal on either side of it.
    planes = np.empty((8, *dx.shape), dtype=np.float32)
    right, left, down, up = planes[:4]
    right[:], down[:] = dx, dy
    np.negative(planes[0:4:2], out=planes[1:4:2])
    for plane, (x, y) in zip(planes[4:], product((right, left), (down, up)), strict=True):
        np.minimum(x, y, out=plane)
    planes[4:] *= 2**0.5
    planes[:2] -= np.abs(dy)
    planes[2:4] -= np.abs(dx)
    planes = np.maximum(planes, 0, out=planes).swapaxes(0, 1)
    return to_bytes(24 * np.sqrt(blurred(planes, sigma=1.3, step=3.3)))


def to_bytes(levels: Array) -> Pixels:
    """Round to the nearest gray level."""
    return np.asarray(np.rint(np.clip(levels, 0, 255)), dtype=np.uint8)
