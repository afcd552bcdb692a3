"""2D generators. Each class is a curve or a few centers, blurred by Gaussian noise.

That one form gives every generator a known density, and so a Bayes classifier. Links store a
recipe and not its points, so what a recipe generates must never change.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from knn_core.arrays import Array, Floats, Ints

Shape = Callable[[Floats, Ints, int], Array]
"""Maps positions along a class (0 to 1), labels and the class count to points x + iy."""


def _blobs(along: Floats, labels: Ints, classes: int) -> Array:
    return np.asarray(-(0.3 + 0.3 * classes) * np.exp(1j * (0.4 - 2 * np.pi * labels / classes)))


def _moons(along: Floats, labels: Ints, classes: int) -> Array:
    up = 1 - 2 * (labels % 2)
    x = labels - (classes - 1) / 2 + np.cos(np.pi * along)
    return np.asarray((x + 1j * up * (np.sin(np.pi * along) - 0.25)) * 6 / (classes + 1))


def _circles(along: Floats, labels: Ints, classes: int) -> Array:
    return np.asarray(2.9 * (labels + 0.6) / classes * np.exp(2j * np.pi * along))


def _xor(along: Floats, labels: Ints, classes: int) -> Array:
    column = np.floor(along * classes)
    row = (labels - column) % classes
    return np.asarray((column + 1j * row - (classes - 1) / 2 * (1 + 1j)) * 4.4 / classes)


def _spirals(along: Floats, labels: Ints, classes: int) -> Array:
    out = np.sqrt(0.02 + 0.98 * along)
    return np.asarray(2.9 * out * np.exp(2j * np.pi * (2 * out + labels) / classes))


SHAPES: dict[str, Shape] = {
    "blobs": _blobs,
    "moons": _moons,
    "circles": _circles,
    "xor": _xor,
    "spirals": _spirals,
}
_THINNER = {"circles": 0.6, "spirals": 0.4}  # Their classes lie close, and take less noise.
_CENTERS = 120  # Per class, to integrate along a curve. Every class count divides it.


@dataclass(frozen=True)
class Population:
    """An endless supply of labelled points."""

    shape: str
    noise: float
    classes: int

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise ValueError(f"shape must be one of {', '.join(SHAPES)}, got {self.shape!r}.")

    @property
    def spread(self) -> float:
        """The standard deviation of the noise on each axis."""
        return self.noise * _THINNER.get(self.shape, 1)

    def sample(self, n: int, seed: int, stream: int = 0) -> tuple[Floats, Ints]:
        """Draw n points and their labels. A larger n keeps the points of a smaller one.

        Each `stream` of a seed is independent: 0 is the scene, others serve as test sets.
        """
        # RandomState is the one NumPy generator whose numbers are frozen across releases.
        uniform = np.random.RandomState([seed, stream]).random_sample((n, 3))
        labels = np.arange(n) % self.classes
        centers = self._centers(uniform[:, 0], labels)
        return (centers + self.spread * ndtri(uniform[:, 1:])).round(3), labels

    def posterior(self, points: Floats) -> Floats:
        """Return the true probability of each class at each point, shape (points, classes)."""
        labels = np.repeat(np.arange(self.classes), _CENTERS)
        along = np.tile((np.arange(_CENTERS) + 0.5) / _CENTERS, self.classes)
        centers = self._centers(along, labels)
        parts = []
        for block in np.array_split(points, -(-len(points) // 1000)):
            squares = cdist(block, centers, "sqeuclidean")
            squares -= squares.min(axis=1, keepdims=True)
            density = np.exp(np.maximum(squares / (-2 * max(self.spread, 1e-3) ** 2), -50))
            parts.append(density.reshape(len(block), self.classes, _CENTERS).sum(axis=2))
        totals = np.concatenate(parts)
        return np.asarray(totals / totals.sum(axis=1, keepdims=True))

    def _centers(self, along: Floats, labels: Ints) -> Floats:
        centers = SHAPES[self.shape](along, labels, self.classes)
        return np.column_stack([centers.real, centers.imag])
