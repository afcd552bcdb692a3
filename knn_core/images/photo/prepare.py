"""From a photo or scan of one digit to an image in MNIST's frame."""

import numpy as np
from PIL import Image
from scipy import ndimage

from knn_core.arrays import Array, Bools, Pixels
from knn_core.images.mnist_frame import BOX, PEN_WIDTH, SIDE, center_by_mass
from knn_core.images.photo.decoding import decode, resized
from knn_core.images.photo.find_digit import find_digit

_ZOOM = 8  # Strokes are thickened at this many times MNIST's size.
_BOLDEST = 2.5  # In pixels. Bolder strokes are trimmed to this, so that gaps stay open.


def prepare_picture(data: bytes) -> Pixels:
    """Find the digit in a PNG, JPEG or WebP file, and return it as a 28x28 MNIST-style image."""
    digit = find_digit(decode(data))
    if not digit.any():
        raise ValueError("The picture looks blank. Use a pen that stands out, and move closer.")
    return _framed(digit)


def _framed(digit: Bools) -> Pixels:
    """Crop, bring the pen's width near MNIST's, fit the box and center."""
    large = _fitted(digit, BOX * _ZOOM) > 127
    outline = np.hypot(*np.gradient(ndimage.gaussian_filter(np.pad(large, 4) * 1.0, 1))).sum()
    width = 2 * large.sum() / max(outline, 1)
    grow = (PEN_WIDTH * _ZOOM - width) / (1 - PEN_WIDTH / BOX) / 2
    if grow > 0:
        digit = ndimage.distance_transform_edt(~np.pad(large, int(grow) + 1)) <= grow
    elif (trim := (width - _BOLDEST * _ZOOM) / 2) > 0:
        digit = ndimage.distance_transform_edt(np.pad(large, 1)) > trim
    small = _fitted(digit, BOX)
    spare = SIDE - np.array(small.shape)
    framed = np.pad(small, np.stack([spare // 2, -(-spare // 2)], 1))
    image: Pixels = center_by_mass(framed[None])[0]
    return image


def _fitted(mask: Bools, side: int) -> Array:
    """Crop to the ink and scale the longer side to `side`."""
    picture = Image.fromarray(mask.astype(np.uint8) * 255)
    return np.asarray(resized(picture.crop(picture.getbbox()), side))
