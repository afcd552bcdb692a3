"""The textbook algorithm in four functions, written to be read rather than to be fast."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Floats, Ints, as_labels, as_rows, check_k


def distance(p: ArrayLike, q: ArrayLike) -> float:
    """Return the straight-line distance between two points.

    >>> distance([1, 1], [4, 5])
    5.0
    """
    p, q = _as_points(p, q)
    return float(np.sqrt(np.sum((p - q) ** 2)))


def majority_vote(votes: Iterable[Any]) -> Any:
    """Return the most common vote. A tie goes to the lowest label.

    >>> majority_vote(["dog", "cat", "dog"])
    'dog'
    """
    counts = Counter(votes)
    if not counts:
        raise ValueError("votes is empty: there is nothing to count.")
    return max(sorted(counts), key=lambda label: counts[label])


def find_nearest_neighbors(p: ArrayLike, points: ArrayLike, k: int = 5) -> Ints:
    """Return the rows of the k points nearest to p. Equal distances go to the lower row.

    >>> grid = [(x, y) for x in (1, 2, 3) for y in (1, 2, 3)]
    >>> find_nearest_neighbors((2.5, 2), grid, k=2).tolist()
    [4, 7]
    """
    points = as_rows(points, "points")
    check_k(k, len(points))
    distances = [distance(p, point) for point in points]
    order = np.argsort(distances, kind="stable")
    return order[:k]


def knn_predict(p: ArrayLike, points: ArrayLike, outcomes: ArrayLike, k: int = 5) -> Any:
    """Return the outcome that most of the k points nearest to p have.

    >>> grid = [(x, y) for x in (1, 2, 3) for y in (1, 2, 3)]
    >>> knn_predict((2.5, 2.7), grid, [0, 0, 0, 0, 1, 1, 1, 1, 1], k=2)
    1
    """
    nearest = find_nearest_neighbors(p, points, k)
    outcomes = as_labels(outcomes, "outcomes", np.shape(points)[0])
    return majority_vote(outcomes[nearest].tolist())


def _as_points(p: ArrayLike, q: ArrayLike) -> tuple[Floats, Floats]:
    """Check two points, and return them as floats, which cannot wrap around as uint8 does."""
    first = as_rows(np.atleast_2d(p), "p").astype(float).ravel()
    second = as_rows(np.reshape(q, (1, -1)), "q", width=first.size).astype(float).ravel()
    return first, second
