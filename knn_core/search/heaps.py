"""The k nearest so far, as a heap for each query with its farthest neighbor first."""

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.neighbors import Neighbors
from knn_core.search.compiling import inlined


def empty_heaps(queries: int, k: int, points: int) -> Neighbors:
    """Fill heaps with a neighbor that every point beats: at infinity, and past the last row."""
    return Neighbors(np.full((queries, k), np.inf), np.full((queries, k), points, np.intp))


@inlined
def sort_heaps(distances: Floats, indices: Ints) -> None:
    """Put each heap in order, nearest first."""
    for query in range(len(distances)):
        for last in range(distances.shape[1] - 1, 0, -1):
            distance, row = distances[query, last], indices[query, last]
            distances[query, last], indices[query, last] = distances[query, 0], indices[query, 0]
            replace_farthest(distances[query], indices[query], last, distance, row)


@inlined
def replace_farthest(distances: Floats, rows: Ints, size: int, distance: float, row: int) -> None:
    """Put a neighbor in place of the top of a heap that is ordered by distance, then by row."""
    place, child = 0, 1
    while child < size:
        other = min(child + 1, size - 1)
        child += comes_after(distances[other], rows[other], distances[child], rows[child])
        if not comes_after(distances[child], rows[child], distance, row):
            break
        distances[place], rows[place] = distances[child], rows[child]
        place, child = child, 2 * child + 1
    distances[place], rows[place] = distance, row


@inlined
def comes_after(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    """Say whether a point is farther than another, or as far and in a higher row."""
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))
