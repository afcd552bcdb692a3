import pytest

from knn_core.datasets.mnist import shared_mnist


@pytest.fixture(scope="session")
def train():
    images, labels = shared_mnist()[0]
    return images[:2000], labels[:2000]


@pytest.fixture(scope="session")
def unseen():
    """Training rows that neither `train` nor the encoder holds."""
    images, labels = shared_mnist()[0]
    return images[55_000:55_300], labels[55_000:55_300]
