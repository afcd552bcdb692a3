"""Each digit's answers at every k, by the chosen method and by plain pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.every_k import winners_by_k
from knn_core.images import DigitReader, ImageKNN
from knn_core.images.reader import Matches
from knn_core.voting import MAJORITY
from knn_explorer.images import image_sets
from knn_explorer.images.image_sets import MAX_IMAGE_K, Setup
from knn_explorer.state.session import remembered
from knn_explorer.views.draw.settings import LESSONS, READER


class Reading(NamedTuple):
    """What one image is read as. Each text has one digit for every k, from 1."""

    digits: str
    plain_digits: str
    unfamiliar: bool

    def label(self, k: int) -> str:
        """Return the digit, or a question mark if the image is unlike any."""
        return "?" if self.unfamiliar else self.digits[k - 1]


def chosen_reader() -> DigitReader | None:
    """Return the shared reader of the chosen method, or `None` while it is prepared."""
    setup, label = Setup(method=READER.value), "Adding more ways to write each digit"
    return image_sets.from_model("readers", "", setup, shared_mnist(), label, DigitReader)


def plain_model() -> ImageKNN | None:
    """Return the MNIST page's model of raw pixels, or `None` while it is prepared."""
    return image_sets.model_of(Setup(), shared_mnist())


def read_all(images: Sequence[Pixels], reader: DigitReader, plain: ImageKNN) -> list[Reading]:
    """Read the images. Those that the last call had are not searched for again."""
    known: dict[bytes, Reading] = remembered("readings", (reader.method, LESSONS.text), dict)
    wanted = {image.tobytes(): image for image in images}
    for old in known.keys() - wanted.keys():
        del known[old]
    if new := [image for name, image in wanted.items() if name not in known]:
        found = plain.kneighbors(np.stack(new), MAX_IMAGE_K)
        plain_digits = winners_by_k(found, shared_mnist()[0][1], MAJORITY).tolist()
        for image, by_pixels in zip(new, plain_digits, strict=True):
            matches = matches_of(image, reader)
            known[image.tobytes()] = Reading(
                "".join(map(str, matches.predictions())),
                "".join(map(str, by_pixels)),
                matches.explain().unfamiliar,
            )
    return [known[image.tobytes()] for image in images]


def matches_of(image: Pixels, reader: DigitReader) -> Matches:
    """Return an image's nearest references, enough for every k."""
    key = image.tobytes(), reader.method, LESSONS.text
    return remembered("matches", key, lambda: reader.search(image, MAX_IMAGE_K, LESSONS.value))
