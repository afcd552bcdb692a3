"""The image sets, their fitted models and their searches, each made once for all users."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from knn_core.arrays import Pixels, Progress
from knn_core.curves import Trial, Trials, leave_one_out
from knn_core.datasets.fashion import FASHION_CLASSES, load_fashion_mnist
from knn_core.datasets.mnist import ImageSplit, shared_mnist
from knn_core.images import METHODS, VALIDATION_ROWS, ImageKNN
from knn_core.neighbors import Neighbors
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB

T = TypeVar("T")

DIGITS = tuple("0123456789")
MAX_IMAGE_K = 50
WIDTH = MAX_IMAGE_K + 1  # One more than any k, to tell whether the next image was as close.

# The most that each step adds to the server, as `python -m benchmarks.load needs` measures it.
_DOWNLOAD_NEEDS = 130 * MB
_MODEL_NEEDS = 40 * MB
_COMPILING_NEEDS = 60 * MB  # Mostly the compiler's own code, which is read back from disk.
_SEARCH_NEEDS = 40 * MB

_compiled: set["Setup"] = set()


class ImageSet(NamedTuple):
    """A set of labelled images.

    Attributes:
        validation_rows: The training images that are left out in turn, to choose k.
        is_shipped: Whether it comes with the app. If not, `load` downloads it.
    """

    title: str
    load: Callable[[Progress], ImageSplit]
    names: tuple[str, ...]
    shape: tuple[int, int]
    validation_rows: slice
    is_shipped: bool


IMAGE_SETS = {
    "mnist": ImageSet("MNIST", lambda _: shared_mnist(), DIGITS, (28, 28), VALIDATION_ROWS, True),
    "fashion": ImageSet(
        "Fashion-MNIST",
        load_fashion_mnist,
        tuple(FASHION_CLASSES),
        (28, 28),
        VALIDATION_ROWS,
        False,
    ),
}


class Setup(NamedTuple):
    """Names an image set and a distance. It is the key of all that is computed from them."""

    images: str = "mnist"
    method: str = "pixels"
    metric: str = "euclidean"

    @property
    def image_set(self) -> ImageSet:
        """The record of the image set."""
        return IMAGE_SETS[self.images]

    @property
    def names(self) -> tuple[str, ...]:
        """What the classes are called."""
        return self.image_set.names

    @property
    def title(self) -> str:
        """The distance, as a legend names it."""
        return self.metric.title() if self.method == "pixels" else METHODS[self.method].title


def method_note(method: str) -> str:
    """Say what a method does, and that it reranks if it does."""
    chosen = METHODS[method]
    rerank = f" It reranks a shortlist of the {chosen.shortlist} nearest by a quicker distance."
    return chosen.summary + (rerank if chosen.shortlist else "")


def images_of(setup: Setup) -> ImageSplit | None:
    """Return the images, or `None` while they download."""
    image_set = setup.image_set
    if image_set.is_shipped:
        return image_set.load(lambda _: None)
    label = f"Loading {image_set.title}"
    return jobs.model("image sets", setup.images, label, image_set.load, needs=_DOWNLOAD_NEEDS)


def model_of(setup: Setup, data: ImageSplit) -> ImageKNN | None:
    """Return the model fitted on the training images, or `None` while it is prepared."""

    def fit(progress: Progress) -> ImageKNN:
        model = ImageKNN(setup.method, metric=setup.metric).fit(*data[0], progress=progress)
        model.prepare()
        model.kneighbors(data[1][0][:1])  # A method's own distance may have to be compiled too.
        _compiled.add(setup)
        return model

    label = f"Preparing {len(data[0][0]):,} training images ({setup.title})"
    needs = _MODEL_NEEDS if setup in _compiled else _MODEL_NEEDS + _COMPILING_NEEDS
    return jobs.model("models", setup, label, fit, needs=needs)


def test_table(setup: Setup, data: ImageSplit) -> Neighbors | None:
    """Return the neighbors of every test image, or `None` while the search runs."""
    return _searched(setup, data, "test", data[1][0])


def trials_of(setup: Setup, data: ImageSplit) -> Trials | None:
    """Return what the accuracy curves need, or `None` while the searches run."""
    (images, labels), (_, truth) = data
    test = test_table(setup, data)
    rows = np.arange(len(images))[setup.image_set.validation_rows]
    own = None if test is None else _searched(setup, data, "validation", images[rows])
    if test is None or own is None:
        return None
    return Trials(
        Trial(own.first(MAX_IMAGE_K), labels, labels[rows]),
        leave_one_out(own, rows, labels),
        Trial(test.first(MAX_IMAGE_K), labels, truth),
    )


def from_model(
    kind: str,
    name: str,
    setup: Setup,
    data: ImageSplit,
    label: str,
    work: Callable[[ImageKNN, Progress], T],
    *,
    needs: int = _SEARCH_NEEDS,
) -> T | None:
    """Return the shared result of `work(model, progress)`, or `None` while it is under way."""
    # A result outlives its model, so ask for the model only when there is work to do.
    known: T | None = jobs.finished(kind, (setup, name))
    model = model_of(setup, data) if known is None else None
    if model is None:
        return known
    return jobs.shared(kind, (setup, name), label, partial(work, model), needs=needs)


def _searched(setup: Setup, data: ImageSplit, part: str, queries: Pixels) -> Neighbors | None:
    def search(model: ImageKNN, progress: Progress) -> Neighbors:
        return model.kneighbors(queries, WIDTH, progress)

    label = f"Finding the neighbors of {len(queries):,} {part} images ({setup.title})"
    return from_model("tables", part, setup, data, label, search)
