"""A small convolutional network that maps a digit to a point, with like digits close together.

Keras trains it, in `scripts/train_encoder.py`. Running it takes only the NumPy below.
"""

import zlib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Pixels
from knn_core.images.distances.features import to_bytes

VALIDATION_ROWS = slice(55_000, 60_000)
"""The MNIST training rows that the encoder was never trained on."""

WEIGHTS_FILE = "encoder.npz"
POINTS_FILE = "encoder_points.npz"
WIDTH = 64
NORMALIZATION_EPSILON = 1e-3

_RADIUS = 200  # Of the sphere that the points lie on. Their coordinates then just fit a byte.
_BATCH = 16  # Few enough images that their patches stay in the processor's cache.


class Block(NamedTuple):
    """A convolution, 2x2 max pooling if `pooled`, batch normalization, and a ReLU."""

    filters: int
    size: int
    padded: bool = False
    pooled: bool = False


BLOCKS = (
    Block(24, 5, pooled=True),
    Block(48, 3),
    Block(64, 3, pooled=True),
    Block(96, 3, padded=True),
)


def embed(images: Pixels) -> Pixels:
    """Return the trained encoder's point for each 28x28 image, as 64 numbers from 0 to 255."""
    if images.shape[1:] != (28, 28):
        raise ValueError(f"The learned method reads only 28x28 images, got {images.shape[1:]}.")
    batches = np.split(images, range(_BATCH, len(images), _BATCH))
    points = np.concatenate([run_network(batch, trained_weights()) for batch in batches])
    return to_bytes(128 + _RADIUS * points)


def stored_points(images: Pixels) -> Pixels | None:
    """Return what `embed` gave for these very images, if that ships with the package.

    It does for MNIST's training images and the synthetic styles, which take ten seconds to embed.
    """
    with (files(__package__) / POINTS_FILE).open("rb") as file, np.load(file) as stored:
        points: Pixels | None = stored.get(fingerprint(images))
        return points


def fingerprint(images: Pixels) -> str:
    """Name a set of images by its shape and checksum."""
    shape = "x".join(map(str, images.shape))
    return f"{shape}-{zlib.crc32(np.ascontiguousarray(images).data):08x}"


def run_network(images: Pixels, weights: list[Array]) -> Array:
    """Return (n, 64) unit vectors. `weights` are in the order of Keras's `get_weights`."""
    remaining = iter(weights)
    maps = images[..., None] * np.float32(1 / 255)
    for block in BLOCKS:
        kernel, gain, bias, mean, variance = (next(remaining) for _ in range(5))
        maps = _convolve(maps, kernel, block.padded)
        if block.pooled:
            maps = np.maximum(maps[:, 0::2], maps[:, 1::2])
            maps = np.maximum(maps[:, :, 0::2], maps[:, :, 1::2])
        scale = gain / np.sqrt(variance + NORMALIZATION_EPSILON)
        maps = np.maximum(maps * scale + (bias - mean * scale), 0)
    matrix, bias = remaining
    points = (maps.reshape(len(maps), 1, -1) @ matrix)[:, 0] + bias
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def _convolve(maps: Array, kernel: Array, padded: bool) -> Array:
    """Slide a (size, size, channels, filters) kernel over (n, height, width, channels) maps."""
    size, _, _, filters = kernel.shape
    if padded:
        maps = np.pad(maps, [(0, 0), (size // 2,) * 2, (size // 2,) * 2, (0, 0)])
    patches = np.lib.stride_tricks.sliding_window_view(maps, kernel.shape[:3], axis=(1, 2, 3))
    count, height, width = patches.shape[:3]
    # One product an image, so that rounding does not depend on the rest of the batch.
    products = patches.reshape(count, height * width, -1) @ kernel.reshape(-1, filters)
    return np.asarray(products.reshape(count, height, width, filters))


@cache
def trained_weights() -> list[Array]:
    """Return the weights that ship with the package."""
    with (files(__package__) / WEIGHTS_FILE).open("rb") as file, np.load(file) as arrays:
        return [arrays[name] for name in arrays.files]
