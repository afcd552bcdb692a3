"""Very different images that pixel distance cannot tell apart."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Array, Pixels
from knn_core.images.checks import as_image, as_images
from knn_core.images.distances.features import to_bytes
from knn_core.images.distortions import DISTORTIONS

TOLERANCE = 0.02
"""How far, as a share, an image's distance may be from the one asked for."""


class EquallyFar(NamedTuple):
    """A changed image, what was done to it, and its Euclidean distance from the original."""

    caption: str
    image: Pixels
    distance: float


def equally_far(
    image: ArrayLike, distance: float, others: ArrayLike | None = None, seed: int = 0
) -> list[EquallyFar]:
    """Change `image` in several ways, each until it is `distance` from the original.

    A change that cannot get that far, within `TOLERANCE`, is left out. With `others`, such as
    images of other digits, the list ends with the one of them that is nearest to that distance.
    """
    original = as_image(image, "image")
    if not 0 <= distance < np.inf:
        raise ValueError(f"distance must be a finite number of at least 0, got {distance!r}.")
    levels = original.astype(np.float64)
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 1000, levels.shape)
    # Ink floods in from the frame, and is rubbed out from the top, one pixel after another.
    rows, columns = np.indices(levels.shape) / np.reshape(levels.shape, (2, 1, 1))
    inward = np.argsort(np.argsort(-np.hypot(rows - 0.5, columns - 0.5), axis=None))
    downward = np.arange(levels.size)

    def sweep(order: Array, level: int, share: float) -> Array:
        reached = np.clip(share * levels.size - order, 0, 1).reshape(levels.shape)
        return np.asarray(levels + reached * (level - levels))

    changes: dict[str, Callable[[float], Array]] = {
        "Shifted": lambda share: DISTORTIONS["shift"].apply(levels, 8 * share, rng),
        "Dimmed": lambda share: levels * (1 - share),
        "Gray paper": lambda share: levels + share * (255 - levels),
        "Noisy": lambda share: levels + share * noise,
        "Rubbed out": partial(sweep, downward, 0),
        "Bright corners": partial(sweep, inward, 255),
    }
    found = [(name, _reach(change, levels, distance)) for name, change in changes.items()]
    if others is not None:
        pool = as_images(others, "others", original.shape)
        closest = min(pool, key=lambda other: abs(_apart(other, levels) - distance))
        found.append(("Another image", closest))
    measured = [EquallyFar(name, changed, _apart(changed, levels)) for name, changed in found]
    return [one for one in measured if abs(one.distance - distance) <= TOLERANCE * distance]


def _apart(image: Pixels, levels: Array) -> float:
    return float(np.linalg.norm(image - levels))


def _reach(change: Callable[[float], Array], levels: Array, distance: float) -> Pixels:
    """Bisect for the share of a change, from 0 to 1, that moves the image by `distance`."""
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        if _apart(to_bytes(change(middle)), levels) < distance:
            low = middle
        else:
            high = middle
    ends = to_bytes(change(low)), to_bytes(change(high))
    return min(ends, key=lambda image: abs(_apart(image, levels) - distance))
