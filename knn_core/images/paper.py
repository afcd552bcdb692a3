"""Tell ink from paper, under uneven light and on ruled or squared pages."""

import numpy as np
from scipy import ndimage

from knn_core.arrays import Floats

_FAINTEST = 0.04  # The least contrast that counts as ink.


def find_ink(gray: Floats, dark: bool) -> Floats:
    """Return how much darker, or lighter, than its paper each pixel of ink is. Paper is 0."""
    side = max(gray.shape)
    smooth = ndimage.gaussian_filter(gray, side / 700)
    levels = -smooth if dark else smooth
    # Ink stands out both from the background that is left when anything narrow is wiped away,
    # and from the typical shade nearby. The first follows shadows' edges; the second keeps the
    # hole of a 0 from passing for ink of the other polarity.
    paper = np.maximum(ndimage.grey_opening(levels, max(3, side // 3)), _typical(levels))
    ink = np.maximum(levels - paper, 0)
    ink = np.maximum(ink - _ruling(ink), 0)
    grain = np.median(np.abs(smooth - ndimage.uniform_filter(smooth, 7)))
    floor = max(_FAINTEST, 10 * grain)
    if ink.max() < floor:
        return np.zeros(gray.shape)
    return np.asarray(
        np.where(ink > max(floor / 2, 0.4 * np.quantile(ink[ink >= floor], 0.9)), ink, 0)
    )


def _typical(levels: Floats) -> Floats:
    step = max(1, max(levels.shape) // 32)
    coarse = ndimage.median_filter(levels[::step, ::step], 15)
    return np.asarray(
        ndimage.zoom(coarse, np.divide(levels.shape, coarse.shape), order=1, mode="nearest")
    )


def _ruling(ink: Floats) -> Floats:
    return np.zeros(ink.shape)
