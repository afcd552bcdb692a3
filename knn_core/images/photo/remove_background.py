"""Take the paper out of a picture: its shade, its shadows and its printed lines."""

import numpy as np
from scipy import ndimage

from knn_core.arrays import Floats

_STEEPEST = 0.2  # The slope of the most tilted ruling that is recognized.
_FAINTEST_LINE = 0.025


def contrast(gray: Floats, dark: bool) -> tuple[Floats, Floats]:
    """Return how much darker, or lighter, each pixel is than its paper, and in units of what.

    A shadow dims dark ink and its paper by the same share, so there the unit is the light.
    """
    # The paper is what is left when everything narrower than this window is wiped away.
    window = max(3, max(gray.shape) // 3)
    paper = (ndimage.grey_closing if dark else ndimage.grey_opening)(gray, window)
    light = paper + 0.1 if dark else np.ones(gray.shape)
    ink = np.abs(gray - paper) / light
    return _without_ruling(np.maximum(ink - np.quantile(ink, 0.3), 0)), light


def _without_ruling(ink: Floats) -> Floats:
    across, down = _lines_across(ink), _lines_across(ink.T)
    if not (_is_ruling(across) or _is_ruling(down)):
        return ink
    rest = np.where(ink > 1.5 * np.maximum(across, down.T), ink, 0)
    return np.asarray(np.minimum(ink, ndimage.grey_closing(rest, 9)))  # Mends crossed strokes.


def _is_ruling(lines: Floats) -> bool:
    """The bars of a closely cropped digit cross the picture too, but they are few or thick."""
    middle = lines[:, lines.shape[1] // 2] > lines.max() / 3
    return bool(ndimage.label(middle)[1] >= 4 and middle.mean() < 0.4)


def _lines_across(ink: Floats) -> Floats:
    """Draw every straight, nearly level line of ink that crosses most of the picture."""
    height, width = ink.shape
    reach = int(_STEEPEST * width / 2) + 1
    padded = np.pad(ndimage.maximum_filter1d(ink, 3, axis=0), ((2 * reach,) * 2, (0, 0)))
    probes = np.linspace(0, width - 1, 24).astype(np.intp)
    rows = np.arange(reach, height + 3 * reach)[:, None]
    lines = np.zeros(padded.shape)
    for rise in range(-reach, reach + 1):
        drops = np.rint(np.linspace(-rise, rise, width)).astype(np.intp)
        # A line is as strong as the ink that lies along three quarters of it.
        strength = np.sort(padded[rows + drops[probes], probes])[:, len(probes) // 4, None]
        found = strength[:, 0] > max(_FAINTEST_LINE, 2 * np.median(strength))
        along = rows[found] + drops, np.arange(width)
        lines[along] = np.maximum(lines[along], strength[found])
    return lines[2 * reach : -2 * reach]
