"""The two models, shared by all users and released when idle. Ask for one on each use."""

from collections.abc import Callable
from functools import partial
from threading import BoundedSemaphore
from typing import TypeVar

from knn_core.arrays import Array, Progress
from knn_core.embeddings import PhotoModel, TextModel
from knn_core.search.threads import cores
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB

Model = TypeVar("Model", TextModel, PhotoModel)

# What importing, loading and running each adds to a process, rounded up.
_TEXT_MODEL_BYTES = 95 * MB
_PHOTO_MODEL_BYTES = 110 * MB

# With a class of cameras on, frames wait here, and other pages still get their share of the cores.
_running_photos = BoundedSemaphore(cores())


def text_model() -> TextModel | None:
    """Return the sentence model, or draw its progress or the reason why it is missing."""
    load = partial(_load, TextModel)
    return jobs.model(
        "text model", None, "Loading the sentence model", load, needs=_TEXT_MODEL_BYTES
    )


def photo_model() -> PhotoModel | None:
    """Return the photo model, or draw its progress or the reason why it is missing."""
    load = partial(_load, PhotoModel)
    return jobs.model(
        "photo model", None, "Loading the photo model", load, needs=_PHOTO_MODEL_BYTES
    )


def embed_photo(model: PhotoModel, jpeg: bytes, size: int) -> Array:
    """Return one photo's vector, as a table of one row."""
    with _running_photos:
        return model.embed([jpeg], size=size)


def _load(kind: Callable[[None, Progress], Model], progress: Progress) -> Model:
    try:
        return kind(None, progress)
    except ImportError as error:
        raise OSError(f"This model needs a package that cannot be loaded here: {error}") from error
