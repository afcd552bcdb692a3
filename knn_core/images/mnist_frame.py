"""MNIST's frame: a digit fits a 20x20 box, and its center of mass is the middle of 28x28."""

import numpy as np

from knn_core.arrays import Pixels

SIDE, BOX = 28, 20
SHAPE = (SIDE, SIDE)
PEN_WIDTH = 2.0
"""In pixels. It is at the thin end of MNIST's pens, so that small loops stay open."""


def center_by_mass(images: Pixels) -> Pixels:
    """Move each 28x28 image by whole pixels so that its center of mass lies on pixel (14, 14)."""
    steps = np.arange(SIDE)
    profiles = np.stack([images.sum(axis=2), images.sum(axis=1)], axis=1)
    centers = np.rint(profiles @ steps / np.maximum(profiles.sum(axis=2), 1)).astype(np.intp)
    padded = np.pad(images, ((0, 0), (SIDE // 2,) * 2, (SIDE // 2,) * 2))
    windows = np.lib.stride_tricks.sliding_window_view(padded, SHAPE, axis=(1, 2))
    return np.asarray(windows[np.arange(len(images)), centers[:, 0], centers[:, 1]])
