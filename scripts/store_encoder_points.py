"""Work out the encoder's points for MNIST and the synthetic styles, which ship with the package.

    python -m scripts.store_encoder_points

Run it after a change to the weights or to the styles. A test fails until then.
"""

from pathlib import Path
from typing import Any

import numpy as np

from knn_core.datasets.mnist import shared_mnist
from knn_core.images.distances import encoder
from knn_core.images.drawing.synthetic import shared_styles


def main() -> None:
    """Write the points beside the weights."""
    sets = shared_mnist()[0][0], shared_styles()[0]
    points: dict[str, Any] = {encoder.fingerprint(images): encoder.embed(images) for images in sets}
    np.savez_compressed(Path(encoder.__file__).with_name(encoder.POINTS_FILE), **points)


if __name__ == "__main__":
    main()
