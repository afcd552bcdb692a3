"""Take the paper out of a picture: its shade, its shadows and its printed lines."""

import numpy as np
from scipy import ndimage

from knn_core.arrays import Array, Bools

_STRAY_LIGHT = 0.1  # Added to the paper's shade, so that noise in the dark is not magnified.

# Ruling, as measured on the simulated pages of the tests.
_STEEPEST = 0.2  # The slope of the most tilted ruling that is recognized.
_PROBES = 16  # The columns at which each possible line is looked for.
_FEWEST_PROBES = 3
_FAINTEST_LINE = 0.025
_FAINTEST_RULING = 0.04  # Without several stripes this strong, no lines are looked for.
_FEWEST_LINES = 4
_MOST_UNEVEN = 0.15  # Of the usual space between lines.
_MOST_RULED = 0.45  # The share of the page that lines can cover.
_MOST_INKED = 0.25  # A picture with more of strong ink is a close crop, and shows no ruling.
_OVER_LINE = 1.5  # Ink must be this many times as strong as a line to show on top of it.
_LINE_WIDTH = 1 / 50  # Of the picture's longer side, at most.


def contrast_with_paper(gray: Array, dark_ink: bool, window: int) -> Array:
    """Return how much darker, or lighter, each pixel is than the paper around it.

    The paper is what is left when everything narrower than `window` pixels is wiped away.
    """
    if not dark_ink:
        return np.asarray(ndimage.white_tophat(gray, window))
    # A shadow dims ink and its paper by the same share, so the share is what counts.
    paper = ndimage.grey_closing(gray, window)
    return np.asarray((paper - gray) / (paper + _STRAY_LIGHT))


def without_ruling(contrast: Array) -> Array:
    """Erase the lines of ruled or squared paper, and mend the strokes that crossed them."""
    if np.mean(contrast > contrast.max() / 2) > _MOST_INKED:
        return contrast
    across, down = _lines_across(contrast), _lines_across(contrast.T)
    if not (_is_ruling(across) or _is_ruling(down)):
        return contrast
    lines = ndimage.maximum_filter(np.maximum(across, down.T), 3)
    rest = np.where(contrast > _OVER_LINE * lines, contrast, 0)
    mended = ndimage.grey_closing(rest, round(_LINE_WIDTH * max(contrast.shape)) + 1)
    return np.asarray(np.minimum(contrast, mended))


def _is_ruling(lines: Array) -> bool:
    """The bars of closely cropped digits cross the picture too, but are few, thick or uneven."""
    width = lines.shape[1]
    columns = lines[:, [width // 4, width // 2, 3 * width // 4]].T
    return all(_evenly_striped(column > lines.max() / 3) for column in columns)


def _evenly_striped(on_a_line: Bools) -> bool:
    starts = np.flatnonzero(np.diff(on_a_line, prepend=False) & on_a_line)
    if len(starts) < _FEWEST_LINES or on_a_line.mean() > _MOST_RULED:
        return False
    spaces = np.diff(starts)
    unevenness = np.median(np.abs(spaces - np.median(spaces))) / np.median(spaces)
    return bool(unevenness < _MOST_UNEVEN)


def _lines_across(contrast: Array) -> Array:
    """Draw every straight, nearly level line that crosses most of the picture."""
    height, width = contrast.shape
    reach = int(_STEEPEST * width / 2) + 1
    probes = np.linspace(0, width - 1, _PROBES).astype(np.intp)
    columns = ndimage.maximum_filter1d(contrast[:, probes], 3, axis=0)
    stripes = np.diff(columns > _FAINTEST_RULING, axis=0).sum(axis=0) // 2
    if np.median(stripes) < _FEWEST_LINES - 1:
        return np.zeros_like(contrast)
    columns = np.pad(columns, ((2 * reach, 2 * reach), (0, 0)), constant_values=np.nan)
    rows = np.arange(reach, height + 3 * reach)[:, None]
    lines = np.zeros((len(columns), width), dtype=np.float32)
    for rise in range(-reach, reach + 1):
        drops = np.rint(np.linspace(-rise, rise, width)).astype(np.intp)
        # A line shows at three quarters of its probes, and is as strong as their median.
        along = np.sort(columns[rows + drops[probes], np.arange(_PROBES)])
        inside = np.isfinite(along).sum(axis=1, keepdims=True)  # It may leave by the top or foot.
        low, median = np.take_along_axis(along, inside // [4, 2], axis=1).T
        found = (low > np.maximum(_FAINTEST_LINE, median / 3)) & (inside[:, 0] >= _FEWEST_PROBES)
        line = rows[found] + drops, np.arange(width)
        lines[line] = np.maximum(lines[line], median[found, None])
    return lines[2 * reach : -2 * reach]
