"""What stands in for a function of `knn_core.basics` under another metric, or with weights.

Step by step shows this source, so each function is as short as the one that it replaces.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.basics import distance, find_nearest_neighbors
from knn_core.voting import weigh


def manhattan(p: Floats, q: Floats) -> float:
    """Return the sum of the gaps."""
    return float(np.sum(np.abs(p - q)))


def chebyshev(p: Floats, q: Floats) -> float:
    """Return the largest gap."""
    return float(np.max(np.abs(p - q)))


def minkowski(p: Floats, q: Floats, power: float = 3) -> float:
    """Return the root of the sum of the gaps' powers."""
    return float(np.sum(np.abs(p - q) ** power) ** (1 / power))


def cosine(p: Floats, q: Floats) -> float:
    """Return 1 minus the cosine of the angle, and 1 from a zero vector to anything."""
    lengths = np.linalg.norm(p) * np.linalg.norm(q)
    return float(1 - p @ q / lengths) if lengths else 1.0


def weighted_vote(votes: Sequence[Any], distances: Sequence[float]) -> Any:
    """Return the vote with the largest sum of 1 / distance. The nearest must come first."""
    totals: dict[Any, float] = defaultdict(float)
    for label, weight in zip(votes, weigh(np.array([distances]), "distance")[0], strict=True):
        totals[label] += weight
    return max(sorted(totals), key=lambda label: totals[label])


def weighted_predict(p: Floats, points: Floats, outcomes: Array, k: int = 5) -> Any:
    """Return the outcome that has the most weight among the k points nearest to p."""
    nearest = find_nearest_neighbors(p, points, k)
    distances = [distance(p, point) for point in points[nearest]]
    return weighted_vote(outcomes[nearest].tolist(), distances)
