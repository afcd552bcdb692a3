"""Regression in one dimension: noisy samples of a known curve."""

import numpy as np
from scipy.special import ndtri

from knn_core.arrays import Floats

SPAN = (0.0, 10.0)


def true_curve(x: Floats) -> Floats:
    """Return the curve that the samples scatter around."""
    return np.asarray(2 * np.sin(x) + 0.2 * (x - 5))


def noisy_curve(n: int, noise: float, seed: int) -> tuple[Floats, Floats]:
    """Return n positions in `SPAN`, and their targets with Gaussian noise added."""
    uniform = np.random.RandomState(seed).random_sample((n, 2))
    x = (SPAN[0] + uniform[:, 0] * (SPAN[1] - SPAN[0])).round(3)
    return x, (true_curve(x) + noise * ndtri(uniform[:, 1])).round(3)
