"""The connected patches of a black-and-white picture, and their shapes."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from knn_core.arrays import Array, Bools, Floats


class Patches:
    """Measures every patch of `mask` at once. Each measure has one entry a patch, in pixels."""

    def __init__(self, mask: Bools) -> None:
        self.mask = mask
        self.labels, self.count = ndimage.label(mask, np.ones((3, 3)))
        self.slices = ndimage.find_objects(self.labels)
        spans = [(down.stop - down.start, right.stop - right.start) for down, right in self.slices]
        self.height, self.width = np.reshape(spans, (-1, 2)).T
        self.size = np.maximum(self.height, self.width)
        self.area = self.total(mask)

    def total(self, where: Bools, values: Array | None = None) -> Floats:
        """Count each patch's pixels in `where`, or add up their `values`."""
        weights = None if values is None else values[where]
        return np.bincount(self.labels[where], weights, self.count + 1)[1:].astype(np.float64)

    def highest(self, values: Array) -> Floats:
        """Return each patch's highest value, or 0 if that is higher."""
        highest = np.zeros(self.count + 1, dtype=values.dtype)
        np.maximum.at(highest, self.labels[self.mask], values[self.mask])
        return highest[1:].astype(np.float64)

    def only(self, chosen: Bools) -> Bools:
        """Return the mask of the chosen patches."""
        return np.asarray(np.append(False, chosen)[self.labels])

    @cached_property
    def depth(self) -> Array:
        """For each pixel, the steps to the nearest one outside its patch or the picture."""
        steps = ndimage.distance_transform_cdt(np.pad(self.mask, 1), "taxicab")
        return np.asarray(steps[1:-1, 1:-1])

    @cached_property
    def outline(self) -> Floats:
        """The length of all its edges."""
        return self.total(self.depth == 1)

    @cached_property
    def thickness(self) -> Floats:
        """Its width at the thickest place."""
        return 2 * self.highest(self.depth) - 1

    @cached_property
    def breadth(self) -> Floats:
        """How far it spreads across its long axis. For a straight stroke, that is its thickness."""
        y, x = np.nonzero(self.mask)
        patch = self.labels[y, x] - 1

        def mean(values: Array) -> Floats:
            return np.bincount(patch, values, self.count) / self.area

        y, x = y - mean(y)[patch], x - mean(x)[patch]
        covariances = np.array([[mean(x * x), mean(x * y)], [mean(x * y), mean(y * y)]])
        return np.asarray(np.sqrt(12 * np.linalg.eigvalsh(covariances.T)[:, 0].clip(0)))

    @cached_property
    def share_on_frame(self) -> Floats:
        """The share of its outline that lies on the edge of the picture."""
        frame = self.mask.copy()
        frame[1:-1, 1:-1] = False
        return self.total(frame) / self.outline
