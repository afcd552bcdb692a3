"""From a photo or scan to one image a digit, in MNIST's frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image
from scipy import ndimage

from knn_core.arrays import Array, Bools, Pixels
from knn_core.images.layout import Box, group_into_digits
from knn_core.images.mnist_frame import BOX, PEN_WIDTH, SIDE, center_by_mass
from knn_core.images.photo.decoding import decode, resized
from knn_core.images.photo.find_ink import find_ink
from knn_core.images.photo.patches import Patches

_BLANK = "The picture looks blank. Use a pen that stands out, and move closer."
_SHORTEST_DIGIT = 8  # In pixels of the decoded picture. Less cannot show a digit's shape.
_CHANCE_CLUMPS = 0.15  # On grainy paper, up to this share of the specks clump to a digit's height.
_COMPARABLE = 0.6  # A mark this tall, beside the main digit, is a digit too.

_ZOOM = 8  # Strokes are reshaped at this many times MNIST's size.
_CRACK = 0.5  # In MNIST's pixels. Cracks and grain up to this wide are filled.


@dataclass(frozen=True, eq=False)
class Mark:
    """The ink of one digit. `box` is its place in the decoded picture, and `ink` fills the box."""

    ink: Bools
    box: Box
    line: int

    @cached_property
    def image(self) -> Pixels:
        """The digit at MNIST's size, with the pen width of a redrawn stroke."""
        small = _fitted(_with_mnist_pen(self.ink), BOX)
        spare = SIDE - np.array(small.shape)
        framed = np.pad(small, np.stack([spare // 2, spare - spare // 2], axis=1))
        image: Pixels = center_by_mass(framed[None])[0]
        return image

    def part(self, where: Bools) -> "Mark":
        """Return the mark that is left when only the ink in `where` is kept."""
        ink = self.ink & where
        rows, columns = ndimage.find_objects(ink.astype(np.uint8))[0]
        left, top = self.box.left, self.box.top
        box = Box(left + columns.start, top + rows.start, left + columns.stop, top + rows.stop)
        return Mark(ink[rows, columns], box, self.line)


def prepare_picture(data: bytes) -> Pixels:
    """Find the one digit in a picture's bytes, and return it as a 28x28 MNIST-style image."""
    marks = find_marks(decode(data))
    main = max(marks, key=lambda mark: mark.ink.sum())
    count = sum(mark.box.height >= _COMPARABLE * main.box.height for mark in marks)
    if count > 1:
        raise ValueError(f"The picture holds {count} digits. Crop it to one, or use read_number.")
    return main.image


def find_marks(gray: Array) -> list[Mark]:
    """Return the digits of a decoded picture in reading order. Some may be several that touch."""
    patches = Patches(find_ink(gray))
    if not patches.count:
        raise ValueError(_BLANK)
    outlines = []
    for number, (rows, columns) in enumerate(patches.slices, 1):
        on_edge = (patches.labels[rows, columns] == number) & (patches.depth[rows, columns] == 1)
        outlines.append(np.argwhere(on_edge)[:, ::-1] + [columns.start, rows.start])
    marks = []
    for group in group_into_digits(outlines):
        left, top, right, bottom = map(int, group.box)
        ink = np.isin(patches.labels[top : bottom + 1, left : right + 1], np.add(group.pieces, 1))
        marks.append(Mark(ink, Box(left, top, right + 1, bottom + 1), group.line))
    marks = [mark for mark in marks if mark.box.height >= _SHORTEST_DIGIT]
    if sum(mark.ink.sum() for mark in marks) <= _CHANCE_CLUMPS * patches.mask.sum():
        raise ValueError(_BLANK)
    return marks


def _with_mnist_pen(ink: Bools) -> Bools:
    """Fill the cracks in the strokes, then widen or trim them."""
    margin = round(PEN_WIDTH * _ZOOM)
    scaled = _fitted(ink, BOX * _ZOOM)
    stroke = np.pad(scaled >= np.median(scaled[scaled > 0]) / 2, margin)  # A hairline is gray.
    away = ndimage.distance_transform_edt(~stroke)
    reach = _CRACK * _ZOOM / 2 + 0.5
    depth = ndimage.distance_transform_edt(away <= reach) - reach
    solid = depth > 0
    outline = np.hypot(*np.gradient(ndimage.gaussian_filter(solid * 1.0, 1))).sum()
    width = 2 * solid.sum() / outline
    # Widening makes the digit larger too, and it is then shrunk back into the box.
    grow = (PEN_WIDTH * _ZOOM - width) / (1 - PEN_WIDTH / BOX) / 2
    if grow < 0:
        return np.asarray(depth > -grow)
    return np.asarray(solid | (away <= grow))


def _fitted(mask: Bools, side: int) -> Array:
    """Crop to the ink and scale the longer side to `side`."""
    picture = Image.fromarray(mask.astype(np.uint8) * 255)
    return np.asarray(resized(picture.crop(picture.getbbox()), side))
