"""From a photo or scan of one digit to an image in MNIST's frame."""

import numpy as np
from PIL import Image
from scipy import ndimage

from knn_core.arrays import Array, Bools, Floats, Pixels
from knn_core.images.decoding import decode
from knn_core.images.framing import BOX, PEN_WIDTH, SIDE, center_by_mass
from knn_core.images.paper import find_ink

_TOUCHING = np.ones((3, 3))
_ZOOM = 8  # Strokes are thickened at this many times MNIST's size.


def prepare_picture(data: bytes) -> Pixels:
    """Find the digit in a PNG, JPEG or WebP file, and return it as a 28x28 MNIST-style image."""
    gray = decode(data)
    marks = [_main_mark(find_ink(gray, dark)) for dark in (True, False)]
    weight, digit = max(marks, key=lambda mark: mark[0])
    if not weight:
        raise ValueError("The picture looks blank. Use a pen that stands out, and move closer.")
    return _framed(digit)


def _main_mark(ink: Floats) -> tuple[float, Bools]:
    """Return the most digit-like patch of ink, with the loose strokes beside it, and its weight."""
    patches, count = ndimage.label(ink > 0, _TOUCHING)
    if not count:
        return 0.0, ink > 0
    boxes = np.array([[(s.start, s.stop) for s in box] for box in ndimage.find_objects(patches)])
    low, high = boxes[..., 0], boxes[..., 1]
    sizes = (high - low).max(axis=1)
    strengths = ndimage.mean(ink, patches, np.arange(1, count + 1))
    # A digit is long, strong and near the middle. Shadows and table edges run off the picture.
    off_center = np.linalg.norm((low + high) / 2 / ink.shape - 0.5, axis=1)
    cut_off = (low == 0).any(axis=1) | (high == ink.shape).any(axis=1)
    weights = sizes * strengths * np.exp(-6 * off_center**2) * np.where(cut_off, 0.3, 1)
    weights[sizes < max(5, 0.025 * max(ink.shape))] = 0
    main = weights.argmax()
    gaps = np.maximum(low - high[main], low[main] - high).max(axis=1)
    beside = (gaps < 0.25 * sizes[main]) & (sizes > 0.2 * sizes[main])
    beside &= (strengths > 0.5 * strengths[main]) & (cut_off <= cut_off[main])
    return float(weights[main]), np.append(False, beside)[patches]


def _framed(digit: Bools) -> Pixels:
    """Crop, thicken a thin pen to MNIST's, fit the box and center."""
    large = _fitted(digit, BOX * _ZOOM) > 127
    outline = np.hypot(*np.gradient(ndimage.gaussian_filter(np.pad(large, 4) * 1.0, 1))).sum()
    width = 2 * large.sum() / max(outline, 1)
    grow = (PEN_WIDTH * _ZOOM - width) / (1 - PEN_WIDTH / BOX) / 2
    if grow > 0:
        digit = ndimage.distance_transform_edt(~np.pad(large, int(grow) + 1)) <= grow
    small = _fitted(digit, BOX)
    spare = SIDE - np.array(small.shape)
    image: Pixels = center_by_mass(np.pad(small, np.stack([spare // 2, -(-spare // 2)], 1))[None])[
        0
    ]
    return image


def _fitted(mask: Bools, side: int) -> Array:
    """Crop to the ink and scale the longer side to `side`."""
    picture = Image.fromarray(mask.astype(np.uint8) * 255)
    picture = picture.crop(picture.getbbox())
    width, height = (max(1, round(n * side / max(picture.size))) for n in picture.size)
    return np.asarray(picture.resize((width, height), Image.Resampling.BOX))
