"""The one place that imports Keras, which costs seconds and hundreds of megabytes."""

import os
from typing import Any


def import_keras() -> Any:
    """Return Keras, on JAX and the CPU unless the environment has chosen otherwise."""
    os.environ.setdefault("KERAS_BACKEND", "jax")
    os.environ.setdefault("JAX_PLATFORMS", "cpu")
    import keras

    return keras
