"""An image that unrolls, row after row, into one long list of numbers."""

from knn_core.arrays import Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_explorer.ui.components import bridge


def unroll(key: str, image: Pixels | None = None) -> None:
    """Draw a gray image beside its numbers. By default it is MNIST's first test image, a 7."""
    if image is None:
        image = shared_mnist()[1][0][0]
    data = {
        "numbers": image.ravel().tolist(),
        "width": image.shape[1],
        "first": int(image.argmax()),
    }
    bridge.mount("unroll", key, data)
