"""A small convolutional network that maps a digit to a point, with like digits close together."""

from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any

import numpy as np

from knn_core.arrays import Array, Pixels
from knn_core.images.distances.backend import import_keras

VALIDATION_ROWS = slice(55_000, 60_000)
"""The MNIST training rows that the encoder was never trained on."""

WEIGHTS_FILE = "encoder.npz"
WIDTH = 64

_BATCH = 32  # JAX compiles once for each batch size, so every batch is padded to this one.
_lock = Lock()


def build_encoder() -> Any:
    """Return the untrained Keras model: (n, 28, 28) gray levels in, (n, 64) unit vectors out."""
    keras = import_keras()
    layers = keras.layers

    def block(filters: int, size: int, pool: bool = False, padding: str = "valid") -> list[Any]:
        last = {"data_format": "channels_last"}
        return [
            layers.Conv2D(filters, size, padding=padding, use_bias=False, **last),
            *([layers.MaxPool2D(**last)] if pool else []),
            layers.BatchNormalization(momentum=0.9),
            layers.ReLU(),
        ]

    return keras.Sequential(
        [
            keras.Input((28, 28)),
            layers.Rescaling(1 / 255),
            layers.Reshape((28, 28, 1)),
            *block(24, 5, pool=True),
            *block(48, 3),
            *block(64, 3, pool=True),
            *block(96, 3, padding="same"),
            layers.Reshape((-1,)),
            layers.Dropout(0.2),
            layers.Dense(WIDTH),
            layers.UnitNormalization(),
        ]
    )


def embed(images: Pixels) -> Array:
    """Return the trained encoder's point for each 28x28 image, shape (n, 64)."""
    if images.shape[1:] != (28, 28):
        raise ValueError(f"The learned method reads only 28x28 images, got {images.shape[1:]}.")
    points = np.empty((len(images), WIDTH), dtype=np.float32)
    batch = np.zeros((_BATCH, 28, 28), dtype=np.float32)
    for start in range(0, len(images), _BATCH):
        count = min(_BATCH, len(images) - start)
        batch[:count] = images[start : start + count]
        with _lock:  # A Keras model moves its weights in and out of JAX as it predicts.
            points[start : start + count] = _trained().predict_on_batch(batch)[:count]
    return points


@cache
def _trained() -> Any:
    encoder = build_encoder()
    with (files(__package__) / WEIGHTS_FILE).open("rb") as file, np.load(file) as arrays:
        encoder.set_weights([arrays[name] for name in arrays.files])
    return encoder
