"""An explanation with pictures."""

from dataclasses import dataclass

from knn_core.arrays import Pixels
from knn_core.explanation import Explanation


@dataclass(frozen=True, eq=False)
class ImageExplanation(Explanation):
    """Why one image got its prediction.

    Attributes:
        image: The image that the classifier was given.
        neighbor_images: The k neighbors, shape (k, height, width).
        sources: Where each is from: "mnist" (the fitted images), "synthetic" or "yours".
    """

    image: Pixels
    neighbor_images: Pixels
    sources: tuple[str, ...]
