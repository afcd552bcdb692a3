"""Stand a slanted image upright and center it, by the moments of its ink."""

import numpy as np

from knn_core.arrays import Pixels
from knn_core.search.compiling import kernel

MAX_SLANT = 1.5
"""Pixels sideways for each pixel down. Without a limit a flat dash would be sheared away."""


def deskew(images: Pixels) -> Pixels:
    """Shear each image by `cov(x, y) / var(y)`, and move its center of mass to the middle."""
    upright = np.empty(images.shape, dtype=np.uint8)
    _deskew(np.array(images, order="C"), upright)
    return upright


@kernel
def _moments(image: Pixels) -> tuple[float, float, float]:
    """Return the ink's mean row, mean column and slant."""
    height, width = image.shape
    mass = sum_y = sum_x = sum_yy = sum_xy = 0.0
    for y in range(height):
        row_mass = row_x = 0
        for x in range(width):
            row_mass += image[y, x]
            row_x += x * image[y, x]
        mass += row_mass
        sum_y += y * row_mass
        sum_yy += y * y * row_mass
        sum_x += row_x
        sum_xy += y * row_x
    if mass == 0:
        return 0.0, 0.0, 0.0
    mean_y, mean_x = sum_y / mass, sum_x / mass
    slant = (sum_xy / mass - mean_x * mean_y) / max(sum_yy / mass - mean_y**2, 1e-6)
    return mean_y, mean_x, min(max(slant, -MAX_SLANT), MAX_SLANT)


@kernel
def _deskew(images: Pixels, upright: Pixels) -> None:
    count, height, width = images.shape
    # A shear moves whole rows, so each is a blend of two rows, read from a zero-padded line.
    line = np.zeros(3 * width + 2, dtype=np.float32)
    middle = line[width : 2 * width]
    for n in range(count):
        mean_y, mean_x, slant = _moments(images[n])
        for y in range(height):
            down = y - (height - 1) / 2
            top = int(np.floor(mean_y + down))
            low = np.float32(mean_y + down - top)
            above = np.float32(1 - low if 0 <= top < height else 0)
            below = np.float32(low if -1 <= top < height - 1 else 0)
            first = images[n, min(max(top, 0), height - 1)]
            second = images[n, min(max(top + 1, 0), height - 1)]
            for x in range(width):
                middle[x] = above * np.float32(first[x]) + below * np.float32(second[x])
            start = min(max(width + mean_x - (width - 1) / 2 + slant * down, 0), 2 * width)
            source, right = line[int(start) :], np.float32(start - int(start))
            for x in range(width):
                level = source[x] + right * (source[x + 1] - source[x])
                upright[n, y, x] = np.uint8(np.int32(level + np.float32(0.5)))
