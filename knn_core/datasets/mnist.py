"""MNIST, which ships inside the package. MNIST-LICENSE.md holds its credit."""

from functools import cache
from importlib.resources import files
from threading import Lock

import numpy as np

from knn_core.arrays import Pixels

ImageSplit = tuple[tuple[Pixels, Pixels], tuple[Pixels, Pixels]]

BYTES = 70_000 * (28 * 28 + 1)

_loading = Lock()


def load_mnist() -> ImageSplit:
    """Return `(x_train, y_train), (x_test, y_test)` as Keras does, with no download.

    >>> (x_train, y_train), (x_test, y_test) = load_mnist()
    >>> x_train.shape, x_test.shape, x_test.dtype.name
    ((60000, 28, 28), (10000, 28, 28), 'uint8')
    """
    with (files(__package__) / "mnist.npz").open("rb") as file, np.load(file) as arrays:
        return (arrays["x_train"], arrays["y_train"]), (arrays["x_test"], arrays["y_test"])


def shared_mnist() -> ImageSplit:
    """Return the one read-only copy of MNIST that all threads of this process share."""
    with _loading:
        return _read_only_mnist()


def is_loaded() -> bool:
    """Return whether the shared copy is in memory."""
    return _read_only_mnist.cache_info().currsize > 0


@cache
def _read_only_mnist() -> ImageSplit:
    train, test = load_mnist()
    for array in (*train, *test):
        array.flags.writeable = False
    return train, test
