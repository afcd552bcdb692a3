"""Changes that a person sees through and pixel distance does not."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from knn_core.arrays import Array, Pixels
from knn_core.images.checks import as_images
from knn_core.images.distances.features import to_bytes


@dataclass(frozen=True)
class Distortion:
    """One kind of change. Its amount runs from 0, which changes nothing, to `maximum`."""

    title: str
    unit: str
    maximum: float
    step: float
    apply: Callable[[Array, float, np.random.Generator], Array] = field(repr=False)


def _shift(image: Array, pixels: float, _: np.random.Generator) -> Array:
    return np.asarray(ndimage.shift(image, (0, pixels), order=1, mode="grid-constant"))


def _rotate(image: Array, degrees: float, _: np.random.Generator) -> Array:
    return np.asarray(ndimage.rotate(image, degrees, reshape=False, order=1, mode="grid-constant"))


def _thicken(image: Array, pixels: float, _: np.random.Generator) -> Array:
    """Widen every stroke by `pixels`, half on each side."""
    away = np.hypot(*(np.indices((7, 7)) - 3))
    reached = np.clip(pixels / 2 + 1 - away, 0, 1)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 3), (7, 7))
    return np.asarray((windows * reached).max(axis=(2, 3)))


def _dim(image: Array, percent: float, _: np.random.Generator) -> Array:
    return image * (1 - percent / 100)


def _cover(image: Array, pixels: float, rng: np.random.Generator) -> Array:
    """Black out a square, centered on a random part of the ink."""
    spot = np.unravel_index(np.argmax(image * rng.uniform(0.5, 1, image.shape)), image.shape)
    top, left = (int(middle) - round(pixels) // 2 for middle in spot)
    covered = image.copy()
    covered[max(top, 0) : top + round(pixels), max(left, 0) : left + round(pixels)] = 0
    return covered


def _clutter(image: Array, marks: float, rng: np.random.Generator) -> Array:
    """Scatter short dashes."""
    last = np.array(image.shape) - 1
    cluttered = image.copy()
    for _ in range(round(marks)):
        middle, angle = rng.uniform(0, last), rng.uniform(0, np.pi)
        dash = middle + np.linspace(-2, 2, 9)[:, None] * [np.sin(angle), np.cos(angle)]
        cluttered[tuple(np.clip(np.rint(dash), 0, last).astype(np.intp).T)] = 255
    return cluttered


DISTORTIONS = {
    "shift": Distortion("Shift", "pixels", 8, 1, _shift),
    "rotate": Distortion("Rotate", "degrees", 90, 5, _rotate),
    "thicken": Distortion("Thicken", "pixels", 5, 0.5, _thicken),
    "dim": Distortion("Dim", "%", 90, 5, _dim),
    "cover": Distortion("Cover", "pixels", 16, 1, _cover),
    "clutter": Distortion("Clutter", "marks", 20, 1, _clutter),
}

# Turn before shifting, so that the turn is about the digit. The light falls on everything.
_ORDER = ("rotate", "thicken", "shift", "cover", "clutter", "dim")


def distort(images: ArrayLike, seed: int = 0, **amounts: float) -> Pixels:
    """Return changed copies of (n, height, width) images, or of one (height, width) image.

    `amounts` are named as in `DISTORTIONS`. Under one seed, a larger cover or more clutter
    grows from the smaller amount, so a slider moves smoothly.

    >>> distort([[200, 100, 0]], shift=1, dim=50).tolist()
    [[0, 100, 50]]
    """
    if np.ndim(images) == 2:
        single: Pixels = distort(np.asarray(images)[None], seed, **amounts)[0]
        return single
    for name, amount in amounts.items():
        if name not in DISTORTIONS:
            raise ValueError(f"A distortion is one of {', '.join(DISTORTIONS)}, got {name!r}.")
        if not (isinstance(amount, Real) and 0 <= float(amount) <= DISTORTIONS[name].maximum):
            raise ValueError(f"{name} must be 0 to {DISTORTIONS[name].maximum}, got {amount!r}.")
    changed = as_images(images, "images").copy()
    for row, image in enumerate(changed):
        levels = image.astype(np.float64)
        for place, name in enumerate(_ORDER):
            if amounts.get(name):
                rng = np.random.default_rng([seed, row, place])
                levels = DISTORTIONS[name].apply(levels, amounts[name], rng)
        changed[row] = to_bytes(levels)
    return changed
