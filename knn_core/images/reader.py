"""Read a drawn or photographed digit against MNIST, synthetic styles and one user's examples."""

from collections.abc import Sequence
from numbers import Integral
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from knn_core.arrays import Pixels, Progress, part_of
from knn_core.datasets.mnist import shared_mnist
from knn_core.explanation import explain_vote
from knn_core.images.checks import as_image
from knn_core.images.classifier import ImageKNN
from knn_core.images.drawing.strokes import Strokes, render_strokes
from knn_core.images.drawing.styles import synthetic_digits
from knn_core.images.explanation import ImageExplanation
from knn_core.images.mnist_frame import SHAPE
from knn_core.images.photo.prepare import prepare_picture
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule, Weights

DRAWING_METHOD = "deformation"
DRAWING_K = 5

Taught = Sequence[tuple[ArrayLike, int]]
"""One user's examples, oldest first: each a 28x28 image and its digit."""

_DIGITS = np.arange(10)


class DigitReader:
    """Explains 28x28 digits. It never changes once built, so all users may share one.

    Neighbors are numbered through MNIST's training rows, then the synthetic digits, then the
    examples taught. A method with a shortlist takes one from MNIST and one from the styles.
    """

    def __init__(
        self, method: str | ImageKNN = DRAWING_METHOD, progress: Progress | None = None
    ) -> None:
        """`method` is a name, or a model that is already fitted on MNIST's training images."""
        images, labels = shared_mnist()[0]
        if isinstance(method, str):
            method = ImageKNN(method).fit(images, labels, part_of(progress, 0, 0.6))
        elif not np.array_equal(method.images_[::100], images[::100]):
            raise ValueError("The model must be fitted on MNIST's training images.")
        self._mnist, self.method = method, method.method
        styles, digits = synthetic_digits()
        self._styles: ImageKNN = clone(method).fit(styles, digits, part_of(progress, 0.7, 0.8))
        self._labels = np.concatenate([labels, digits]).astype(np.intp)
        self.explain(images[0])  # The first search builds the index: do it under the progress bar.
        if progress:
            progress(1.0)

    def explain(
        self, image: ArrayLike, k: int | None = None, weights: Weights = None, taught: Taught = ()
    ) -> ImageExplanation:
        """Return the digit that `image` shows, with its neighbors and their vote.

        Votes are weighted by distance unless `weights` says otherwise, so an image in `taught`
        is read as taught. Of two lessons on one image, the later counts.
        """
        query, k = as_image(image, "image", SHAPE), DRAWING_K if k is None else k
        rule = VoteRule("distance" if weights is None else weights)
        yours, your_digits = _lessons(taught)
        shelves = {"mnist": self._mnist.images_, "synthetic": self._styles.images_, "yours": yours}
        tables = [self._mnist.search_one(query, k), self._styles.search_one(query, k)]
        if len(yours):
            distances = self._mnist.distances(query[None], yours)
            tables.append(Neighbors(distances, np.arange(len(yours))[None]))
        starts = np.cumsum([0, *map(len, shelves.values())])
        labels = np.concatenate([self._labels, your_digits])
        why = explain_vote(_merged(tables, starts.tolist()), k, labels, _DIGITS, rule)

        places = np.searchsorted(starts, why.neighbors, side="right") - 1
        sources = tuple(list(shelves)[place] for place in places)
        rows = why.neighbors - starts[places]
        pictures = np.stack([shelves[name][row] for name, row in zip(sources, rows, strict=True)])
        return ImageExplanation(**vars(why), image=query, neighbor_images=pictures, sources=sources)


def _lessons(taught: Taught) -> tuple[Pixels, Pixels]:
    latest: dict[bytes, int] = {}
    for image, digit in taught:
        if not isinstance(digit, Integral) or int(digit) not in range(10):
            raise ValueError(f"A taught label must be a digit from 0 to 9, got {digit!r}.")
        latest[as_image(image, "A taught image", SHAPE).tobytes()] = int(digit)
    images = np.frombuffer(b"".join(latest), dtype=np.uint8).reshape(-1, *SHAPE)
    return images, np.array(list(latest.values()), dtype=np.uint8)


def _merged(tables: list[Neighbors], starts: list[int]) -> Neighbors:
    """Join one query's tables, whose rows are numbered from `starts`, nearest first."""
    distances = np.concatenate([table.distances[0] for table in tables])
    rows = np.concatenate([t.indices[0] + start for t, start in zip(tables, starts, strict=False)])
    order = np.lexsort((rows, distances))
    if distances[(rows >= starts[2])].min(initial=1) == 0:
        # The user has labelled this very image, which overrules any copy of it elsewhere.
        order = order[(distances[order] > 0) | (rows[order] >= starts[2])]
    return Neighbors(distances[None, order], rows[None, order])


_default: DigitReader | None = None
_building = Lock()


def default_reader() -> DigitReader:
    """Return the reader that this process shares. The first caller builds it; others wait."""
    global _default
    with _building:
        if _default is None:
            _default = DigitReader()
        return _default


def read_drawing(strokes: Strokes) -> ImageExplanation:
    """Read a digit from strokes: lists of (x, y) points with y down, at any size and position.

    >>> read_drawing([[(0, 0), (60, 0), (25, 100)], [(15, 50), (65, 50)]]).prediction
    7
    """
    image = render_strokes(strokes)
    return default_reader().explain(image)


def read_picture(data: bytes) -> ImageExplanation:
    """Read a digit from the bytes of a PNG, JPEG or WebP file."""
    image = prepare_picture(data)
    return default_reader().explain(image)
