"""Turn what a caller passes as images into 8-bit gray levels, or say why not."""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Pixels, as_rows


def as_images(values: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Pixels:
    """Return `values` as (n, height, width) uint8, with no copy if they already are.

    Gray levels run from 0 to 255. Booleans, and floats that all lie in 0..1, are scaled to that.
    """
    images = np.asarray(values)
    if images.ndim != 3 or images.size == 0:
        raise ValueError(f"{name} must have shape (n, height, width), got {images.shape}.")
    if shape is not None and images.shape[1:] != shape:
        raise ValueError(f"{name} must have height and width {shape}, got {images.shape[1:]}.")
    if images.dtype == np.uint8:
        return images
    rows = as_rows(images.reshape(len(images), -1), name)
    low, high = rows.min(), rows.max()
    if low < 0 or high > 255:
        raise ValueError(f"{name} must hold gray levels from 0 to 255, got {low} to {high}.")
    if rows.dtype.kind in "bf":
        rows = np.rint(rows * np.float32(255 if high <= 1 else 1))
    return rows.astype(np.uint8).reshape(images.shape)


def as_image(values: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Pixels:
    """Return one (height, width) image, as `as_images` does for many."""
    image = np.asarray(values)
    if image.ndim != 2:
        raise ValueError(f"{name} must have shape (height, width), got {image.shape}.")
    checked: Pixels = as_images(image[None], name, shape)[0]
    return checked
