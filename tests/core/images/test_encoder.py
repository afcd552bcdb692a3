import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.images.distances.encoder import embed, stored_points
from knn_core.images.drawing.synthetic import shared_styles


@pytest.mark.parametrize("load", [lambda: shared_mnist()[0], shared_styles])
def test_the_stored_points_are_those_of_the_shipped_weights(load):
    images, _ = load()
    stored = stored_points(images)
    assert stored is not None, "Run python -m scripts.store_encoder_points"
    # Another processor may round a coordinate the other way.
    np.testing.assert_allclose(embed(images[::200]) * 1.0, stored[::200], atol=1)


def test_changed_images_get_no_stored_points():
    images = shared_styles()[0].copy()
    images[77, 0, 0] += 1
    assert stored_points(images) is None


def test_a_point_does_not_depend_on_its_batch(unseen):
    images = unseen[0][:40]
    np.testing.assert_array_equal(embed(images), [embed(image[None])[0] for image in images])


@pytest.mark.skipif(not (find_spec("keras") and find_spec("jax")), reason="needs the train extra")
def test_numpy_runs_the_network_as_keras_does():
    code = """
import numpy as np
from knn_core.images.distances.encoder import run_network, trained_weights
from scripts.train_encoder import build_encoder
images = np.random.default_rng(0).integers(0, 256, (3, 28, 28), dtype=np.uint8)
encoder = build_encoder()
encoder.set_weights(trained_weights())
expected = encoder.predict_on_batch(images.astype(np.float32))
np.testing.assert_allclose(run_network(images, trained_weights()), expected, atol=1e-4)
"""
    env = {**os.environ, "KERAS_BACKEND": "jax"}
    subprocess.run([sys.executable, "-c", code], check=True, env=env, cwd=Path(__file__).parents[3])
