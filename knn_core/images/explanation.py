"""Explanations with pictures."""

from dataclasses import dataclass

from knn_core.arrays import Pixels
from knn_core.explanation import Explanation
from knn_core.images.layout import Box


@dataclass(frozen=True, eq=False)
class ImageExplanation(Explanation):
    """Why one image got its prediction.

    Attributes:
        image: The image that the classifier was given.
        neighbor_images: The k neighbors, shape (k, height, width).
        sources: Where each is from. `ImageKNN` says "training", for the images it was fitted on.
    """

    image: Pixels
    neighbor_images: Pixels
    sources: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class DigitExplanation(ImageExplanation):
    """Why a `DigitReader` read a digit. Its `sources` are "mnist", "synthetic" or "yours".

    Attributes:
        mean_distance: To the five nearest neighbors, whatever k is.
        unfamiliar: Whether that is far by the standard of validation digits. If so the image is
            probably no digit, and `prediction` is only the nearest guess.
        box: Where the digit is, if it is one of a number: in the strokes' units, or in shares
            of a picture's width and height.
        line: The line of writing that it is on, from 0.
    """

    mean_distance: float
    unfamiliar: bool
    box: Box | None = None
    line: int = 0
