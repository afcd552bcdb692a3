"""Pick the digit out of everything in a picture that stands out from the paper."""

import numpy as np
from scipy import ndimage

from knn_core.arrays import Bools, Floats
from knn_core.images.photo.remove_background import contrast

_LEVELS = 0.035 * 1.3 ** np.arange(11)  # The contrasts at which ink is cut from paper.
_TOUCHING = np.ones((3, 3))


def find_digit(gray: Floats) -> Bools:
    """Return the pixels of the most digit-like mark, dark or light. A blank picture has none."""
    smooth = ndimage.gaussian_filter(gray, max(gray.shape) / 700)
    reach = max(3, max(gray.shape) // 70 | 1)
    change = ndimage.morphological_gradient(smooth, reach)
    # Paper grain and camera noise are everywhere, so the calmer parts show their size.
    grain = min(1.3 * float(np.quantile(change, 0.25)), 0.25)
    best, digit = 0.0, np.zeros(gray.shape, dtype=bool)
    for dark in (True, False):
        ink, light = contrast(smooth, dark)
        for level in _LEVELS[ink.max() > _LEVELS]:
            cut = np.maximum(level, grain / light)
            score, mark = _best_mark(ink / cut, change > 0.6 * cut * light + 0.8 * grain)
            score *= np.sqrt(level)
            if score > best:
                best, digit = score, mark
    return digit


def _best_mark(ink: Floats, sharp: Bools) -> tuple[float, Bools]:
    """Score the patches of ink above 1. Return the best, with the loose strokes beside it."""
    inked = ink > 1
    if not inked.any():
        return 0.0, inked
    patches, count = ndimage.label(inked, _TOUCHING)
    boxes = np.array([[(s.start, s.stop) for s in box] for box in ndimage.find_objects(patches)])
    low, high = boxes[..., 0], boxes[..., 1]
    sizes = (high - low).max(axis=1)

    def pixels(where: Bools) -> Floats:
        return np.bincount(patches[where], minlength=count + 1)[1:].astype(np.float64)

    # A stroke has a sharp edge all the way round. A shadow, a table or a corner of the sheet
    # fades out somewhere, or runs off the picture.
    area, outline = pixels(inked), pixels(inked & ~ndimage.binary_erosion(inked))
    crisp = pixels(inked & ~ndimage.binary_erosion(inked, border_value=1) & sharp)
    strokes = (crisp > 0.8 * outline) & (pixels(ink > 1.5) > 0.2 * area)
    # A mark is judged at about half its own contrast, where fainter things drop away from it.
    fits = strokes & (pixels(ink > 3.2) < 0.02 * area)
    fits &= (high - low)[:, 0] >= np.maximum(0.3 * sizes, max(5, 0.03 * max(ink.shape)))
    # The best is long, central and slender, unlike the sheet itself or the hole of a 0.
    slender = np.minimum(0.12 * sizes / (2 * area / outline), 1) ** 3
    central = np.exp(-6 * (((low + high) / 2 / ink.shape - 0.5) ** 2).sum(axis=1))
    scores = fits * np.minimum(crisp, 8 * sizes) * central * slender
    main = scores.argmax()
    gaps = np.maximum(low - high[main], low[main] - high).max(axis=1) / sizes[main]
    beside = strokes & (gaps < 0.25) & (sizes > 0.2 * sizes[main]) & (sizes < 1.5 * sizes[main])
    return float(scores[main]), np.append(False, beside)[patches]
