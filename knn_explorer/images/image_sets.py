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
from knn_explorer.state.settings import IMAGES, MAX_IMAGE_K, METHOD, METRIC
from knn_explorer.ui import controls

T = TypeVar("T")

DIGITS = tuple("0123456789")
PIXEL_METRICS = ("euclidean", "manhattan")
WIDTH = MAX_IMAGE_K + 1  # One more than any k, to tell whether the next image was as close.


class Setup(NamedTuple):
    """Names an image set and a distance. It is the key of all that is computed from them."""

    images: str = "mnist"
    method: str = "pixels"
    metric: str = "euclidean"

    @property
    def names(self) -> tuple[str, ...]:
        """What the ten classes are called."""
        return DIGITS if self.images == "mnist" else tuple(FASHION_CLASSES)

    @property
    def title(self) -> str:
        """The distance, as a legend names it."""
        return self.metric.title() if self.method == "pixels" else METHODS[self.method].title


def chosen_setup() -> Setup:
    """Return this user's image set and distance."""
    metric = controls.chosen(METRIC, PIXEL_METRICS if METHOD.value == "pixels" else ["euclidean"])
    return Setup(IMAGES.value, METHOD.value, metric)


def setup_controls() -> None:
    """Draw the choice of image set, and of metric where the method has one."""
    if METHOD.value == "pixels":
        controls.buttons(METRIC, PIXEL_METRICS)
    controls.buttons(IMAGES)


def method_note(method: str) -> str:
    """Say what a method does, and that it reranks if it does."""
    chosen = METHODS[method]
    rerank = f" It reranks a shortlist of the {chosen.shortlist} nearest by a quicker distance."
    return chosen.summary + (rerank if chosen.shortlist else "")


def images_of(setup: Setup) -> ImageSplit | None:
    """Return the images, or `None` while they download."""
    if setup.images == "mnist":
        return shared_mnist()
    return jobs.shared("downloads", setup.images, "Downloading Fashion-MNIST", load_fashion_mnist)


def model_of(setup: Setup, data: ImageSplit) -> ImageKNN | None:
    """Return the model fitted on the training images, or `None` while it is prepared."""

    def fit(progress: Progress) -> ImageKNN:
        model = ImageKNN(setup.method, metric=setup.metric).fit(*data[0], progress=progress)
        model.kneighbors(data[1][0][:1])  # The first search builds the index and may compile.
        return model

    label = f"Preparing {len(data[0][0]):,} training images ({setup.title})"
    return jobs.shared("models", setup, label, fit, keep=len(METHODS))


def test_table(setup: Setup, data: ImageSplit) -> Neighbors | None:
    """Return the neighbors of every test image, or `None` while the search runs."""
    return _searched(setup, data, "test", data[1][0])


def trials_of(setup: Setup, data: ImageSplit) -> Trials | None:
    """Return what the accuracy curves need, or `None` while the searches run."""
    (images, labels), (_, truth) = data
    test = test_table(setup, data)
    own = None if test is None else _searched(setup, data, "validation", images[VALIDATION_ROWS])
    if test is None or own is None:
        return None
    rows = np.arange(len(images))[VALIDATION_ROWS]
    return Trials(
        Trial(own.first(MAX_IMAGE_K), labels, labels[rows]),
        leave_one_out(own, rows, labels),
        Trial(test.first(MAX_IMAGE_K), labels, truth),
    )


def from_model(
    shelf: str,
    name: str,
    setup: Setup,
    data: ImageSplit,
    label: str,
    work: Callable[[ImageKNN, Progress], T],
    keep: int = 8,
) -> T | None:
    """Return the shared result of `work(model, progress)`, or `None` while it is under way."""
    # A result outlives its model, so ask for the model only when there is work to do.
    known: T | None = jobs.finished(shelf, (setup, name))
    model = model_of(setup, data) if known is None else None
    if model is None:
        return known
    return jobs.shared(shelf, (setup, name), label, partial(work, model), keep)


def _searched(setup: Setup, data: ImageSplit, kind: str, queries: Pixels) -> Neighbors | None:
    def search(model: ImageKNN, progress: Progress) -> Neighbors:
        return model.kneighbors(queries, WIDTH, progress)

    label = f"Finding the neighbors of {len(queries):,} {kind} images ({setup.title})"
    return from_model("tables", kind, setup, data, label, search)
