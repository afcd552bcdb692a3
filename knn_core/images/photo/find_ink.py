"""Tell writing from paper, table and noise.

1. Guess whether the ink is dark or light, and how broad the pen is.
2. Measure each pixel's contrast with the paper, and erase printed lines.
3. Cut at half the contrast of the ink close by, so that faint strokes count as dark ones do.
4. Drop the patches that are too faint to be writing, or that are the paper's surroundings.
5. Bridge the gaps, if the strokes are dashed or crumbly.

The thresholds were set on the simulated photos of the tests and of `benchmarks.photos`.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from PIL import Image
from scipy import ndimage

from knn_core.arrays import Array, Bools, Floats
from knn_core.images.photo.decoding import resized
from knn_core.images.photo.patches import Patches
from knn_core.images.photo.remove_background import contrast_with_paper, without_ruling

# Lengths are shares of the picture's longer side.
_WINDOWS = (1 / 30, 1 / 8, 1 / 2)  # Wider than a pen on a page, a pen close up, and a marker.
_CROSSING = 2  # Where strokes cross, the ink is this many times as wide.
_EDGE_WIDTH = 1 / 60  # The blur at a stroke's edge lies within this.
_EDGE_OF_WINDOW = 1 / 8  # And within this share of the window.
_GUESSING_SIDE = 320  # Step 1 works on a copy of at most this many pixels.
_NARROWEST_PICTURE = 8  # In pixels.
_SMOOTHING = 0.7  # In pixels: enough to calm noise and JPEG's ringing.

_FAINTEST_INK = 0.04  # Contrast: 10 gray levels in 255.
_ABOVE_GRAIN = 2.0  # Ink stands out by this many times the paper's own unevenness.
_FAINTEST_STROKE = 0.12  # Of the main stroke's contrast.
_FAINTEST_PATCH = 0.25  # Of the main stroke's sharpness, for a patch that stands alone.

_SLENDER = 2.2  # A stroke is at least this many times as long as it is thick.
_ONE_SIDED = 0.5  # The share of its edges' slope that may be left when opposite ones cancel.
_SMALLEST_STROKE = 6  # In pixels.
_NEARLY_AS_GOOD = 0.8  # A guess that scores this share of the best wins if it comes earlier.
_ALONG_FRAME = 0.25  # A patch with this share of its outline on the frame may be the table.
_SAME_PEN = 2.0  # Strokes of one pen differ in thickness by less than this factor.
_DEEPEST_SHADOW = 0.4  # Of the light on the main stroke. What is darker is not the paper.
_FILLS_PICTURE = 0.8  # A closely cropped digit spans this share of both sides.

_STRAIGHT = 1.5  # A dash is at most this many times as broad as it is thick.
_FEWEST_DASHES = 4  # In a broken digit.
_FEWEST_CRUMBS = 20  # Around a grainy stroke.
_BROKEN = 0.5  # The share of the ink that is in dashes, if the strokes are broken.
_MENDING_STEPS = 12
_SAFETY = 1.25  # The reach that closes most gaps, times this, closes the rest.


def find_ink(gray: Array) -> Bools:
    """Return the pixels of the writing, dark or light. A blank picture has none."""
    if min(gray.shape) < _NARROWEST_PICTURE:
        return np.zeros(gray.shape, dtype=bool)
    dark_ink, window = _guess_pen(gray)
    smooth = ndimage.gaussian_filter(gray, _SMOOTHING)
    contrast = without_ruling(_contrast(smooth, dark_ink, _CROSSING * window, _noise(gray)))
    patches, slopes = _cut(contrast, window), np.gradient(smooth)
    scores = _stroke_scores(patches, slopes)
    if not scores.any():
        return np.zeros(gray.shape, dtype=bool)
    on_paper = ~_surroundings(patches, scores)
    main = int(np.argmax(scores * on_paper))
    if dark_ink:
        background = patches.total(patches.mask, smooth / (1 - contrast)) / patches.area
        on_paper &= background >= _DEEPEST_SHADOW * background[main]
    sure = on_paper & _like_main_stroke(patches, slopes, main)
    # Fainter ink counts where it runs on from ink that is sure.
    visible = Patches(contrast > _FAINTEST_STROKE * patches.highest(contrast)[main])
    runs_on = visible.only(visible.total(patches.only(sure)) > 0)
    return _mended(patches.only(on_paper) & runs_on)


def _guess_pen(gray: Array) -> tuple[bool, float]:
    """Return whether the ink is dark, and the window, under which most strokes appear."""
    small = np.asarray(resized(Image.fromarray(gray), min(max(gray.shape), _GUESSING_SIDE)))
    smooth, noise = ndimage.gaussian_filter(small, _SMOOTHING), _noise(small)
    slopes = np.gradient(smooth)
    guesses = list(product((True, False), _WINDOWS))
    patches = [_cut(_contrast(smooth, dark, window, noise), window) for dark, window in guesses]
    scores = np.array([_stroke_scores(found, slopes).sum() for found in patches])
    return guesses[np.argmax(scores >= _NEARLY_AS_GOOD * scores.max())]


def _contrast(gray: Array, dark_ink: bool, window: float, noise: float) -> Array:
    """Return the contrast with the paper, or 0 where that is no more than the paper's grain."""
    contrast = contrast_with_paper(gray, dark_ink, round(window * max(gray.shape)))
    # The paper's shade is taken from its brightest grains, so plain paper has this contrast.
    grain = min(float(np.median(contrast[::3, ::3])), noise)
    return np.asarray(np.where(contrast > _ABOVE_GRAIN * grain, contrast - grain, 0))


def _noise(gray: Array) -> float:
    """Bound the grain by the flicker between pixels, for pictures that are mostly ink."""
    flicker = ndimage.morphological_gradient(gray[::2, ::2], 5)
    return float(2 * np.quantile(flicker, 0.25))


def _cut(contrast: Array, window: float) -> Patches:
    """Keep what has half the contrast of the strongest ink within a blurred edge's width."""
    edge_width = min(_EDGE_WIDTH, _EDGE_OF_WINDOW * window) * max(contrast.shape)
    nearby = ndimage.maximum_filter(contrast, 2 * round(edge_width / 2) + 3)
    return Patches((contrast > nearby / 2) & (nearby > _FAINTEST_INK))


def _stroke_scores(patches: Patches, slopes: Sequence[Array]) -> Floats:
    """Score each patch as a stroke: long and thin, with a sharp edge on both sides.

    The edges are the picture's own `slopes`, so an outline that the window made up gets nothing.
    """
    down, across = slopes
    sharpness = patches.total(patches.depth == 1, down**2 + across**2)
    inside = (1 - patches.share_on_frame) ** 4  # Paper around a cropped digit gets almost nothing.
    scores = sharpness * inside / np.sqrt(patches.thickness + 4)
    slender = patches.size >= np.maximum(_SLENDER * patches.thickness, _SMALLEST_STROKE)
    return np.where(slender & ~_one_sided(patches, slopes), scores, 0)


def _one_sided(patches: Patches, slopes: Sequence[Array]) -> Bools:
    """The slopes on the two sides of a stroke cancel out. Those at a sheet's edge add up."""
    outline = patches.depth == 1
    net = np.hypot(*(patches.total(outline, slope) for slope in slopes))
    return np.asarray(net > _ONE_SIDED * patches.total(outline, np.hypot(*slopes)))


def _like_main_stroke(patches: Patches, slopes: Sequence[Array], main: int) -> Bools:
    """Leave out creases, stains and edges: they are softer, or sharp on one side only."""
    sharpness = patches.highest(np.hypot(*slopes))
    cut_by_frame = patches.share_on_frame > _ALONG_FRAME
    two_sided = cut_by_frame | ~_one_sided(patches, slopes)
    return np.asarray(two_sided & (sharpness >= _FAINTEST_PATCH * sharpness[main]))


def _surroundings(patches: Patches, scores: Floats) -> Bools:
    """Pick the table, fingers and shadows: whatever is much thicker than the pen."""
    along_frame = patches.share_on_frame > _ALONG_FRAME
    rows, columns = patches.mask.shape
    fills = (patches.height > _FILLS_PICTURE * rows) & (patches.width > _FILLS_PICTURE * columns)
    main = np.argmax(scores)
    if along_frame[main] and not fills[main]:
        scores = np.where(along_frame, 0, scores)
        main = np.argmax(scores)
    if not scores.any():
        return np.ones(patches.count, dtype=bool)
    thick = patches.thickness > _SAME_PEN * patches.thickness[main] + 2
    thin = _SAME_PEN * patches.thickness < patches.thickness[main]
    return np.asarray((thick & (along_frame | (scores == 0))) | (thin & along_frame))


def _mended(ink: Bools) -> Bools:
    """Widen the ink until the dashes of a broken stroke meet. Whole strokes are left alone."""
    patches = Patches(ink)
    straight = patches.breadth < _STRAIGHT * patches.thickness + 1
    tall = patches.height > ink.any(axis=1).sum() / 2  # As a 1 is.
    dashes = straight & ~tall
    mostly_dashes = patches.area[dashes].sum() > _BROKEN * patches.area.sum()
    if dashes.sum() < (_FEWEST_DASHES if mostly_dashes else _FEWEST_CRUMBS):
        return ink
    away = ndimage.distance_transform_edt(~ink)
    for reach in np.geomspace(1, np.quantile(patches.size[dashes], 0.9), _MENDING_STEPS):
        if ndimage.label(away <= reach)[1] <= patches.count / _FEWEST_DASHES:
            return np.asarray(away <= _SAFETY * reach)
    return ink
