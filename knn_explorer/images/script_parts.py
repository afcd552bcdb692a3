"""Functions that `script.py` copies into a student's script. The app never calls them.

They stand in for what `knn_core` does with its own search engine and with Numba.
"""

# ruff: noqa: F821 (it takes the names that the script defines for undefined)

from collections.abc import Callable

import numpy as np
from sklearn.neighbors import NearestNeighbors

from knn_core.arrays import Array, Pixels
from knn_core.images.distances.deformation import REACH, edges
from knn_core.images.distances.deskewing import MAX_SLANT
from knn_core.voting import _scramble

# The script defines these.
SEED: int
SHORTLIST: int
WEIGHTS: str
METRIC: str
x_train: Pixels
y_train: Array
search: NearestNeighbors
describe: Callable[[Pixels], Array]
compare: Callable[[Pixels, Pixels], Array]
break_tie: Callable[[Array, Array, Array], int]


def as_points(images: Pixels) -> Array:
    """Return one row of numbers for each image. Bytes would overflow, so they are floats."""
    batches = [describe(images[start : start + 1000]) for start in range(0, len(images), 1000)]
    return np.concatenate(batches).reshape(len(images), -1).astype(float)


def nearest_first(distances: Array, rows: Array, k: int) -> tuple[Array, Array]:
    """Keep each image's k nearest. Equal distances go to the lower row."""
    order = np.lexsort((rows, distances))[:, :k]
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(rows, order, axis=1)


def nearest_points(images: Pixels, k: int) -> tuple[Array, Array]:
    """Return the distances and the rows of each image's k nearest training points."""
    # scikit-learn breaks ties in its own way, so ask for more than are needed.
    distances, rows = search.kneighbors(as_points(images), min(k + 20, len(x_train)))
    return nearest_first(distances, rows, k)


def nearest_of_shortlist(images: Pixels, k: int) -> tuple[Array, Array]:
    """Find a shortlist by the quick distance, and rank it by the slow one."""
    _, rows = nearest_points(images, SHORTLIST)
    pairs = zip(images, rows, strict=True)
    distances = np.array([compare(image, x_train[listed]) for image, listed in pairs])
    return nearest_first(distances, rows, k)


def leave_out(own_rows: Array, distances: Array, rows: Array) -> tuple[Array, Array]:
    """Drop one neighbor of each training image: itself, or else the farthest."""
    is_own = rows == own_rows[:, None]
    return nearest_first(np.where(is_own, np.inf, distances), rows, rows.shape[1] - 1)


def leaders(distances: Array, rows: Array) -> Array:
    """Return the labels that get the most votes from one image's neighbors."""
    weights = np.ones(len(rows))
    if WEIGHTS == "distance":  # An exact match takes the whole vote.
        weights = 1 / distances if distances[0] > 0 else distances == 0
    tally = np.bincount(y_train[rows], weights)
    return np.flatnonzero(tally == tally.max())


def vote(distances: Array, rows: Array) -> int:
    """Return the label that one image's neighbors choose."""
    labels = leaders(distances, rows)
    return int(labels[0]) if len(labels) == 1 else break_tie(labels, distances, rows)


def lowest_label(labels: Array, distances: Array, rows: Array) -> int:
    """Give a tie to the lowest label."""
    return int(labels.min())


def nearest_label(labels: Array, distances: Array, rows: Array) -> int:
    """Give a tie to the label with the nearest neighbor."""
    return next(int(label) for label in y_train[rows] if label in labels)


def smaller_k(labels: Array, distances: Array, rows: Array) -> int:
    """Settle a tie by a new vote, without the farthest neighbor."""
    return vote(distances[:-1], rows[:-1])


def seeded_draw(labels: Array, distances: Array, rows: Array) -> int:
    """Settle a tie by a draw that depends only on the seed and on who the neighbors are."""
    draw = _scramble(_scramble(rows).sum(keepdims=True) + np.uint64(SEED))
    return int(labels[int(draw[0]) % len(labels)])


def deskew(images: Pixels) -> Pixels:
    """Shear each image by `cov(x, y) / var(y)`, and move its center of mass to the middle."""
    _, height, width = images.shape
    y, x = np.indices((height, width))
    mass = np.maximum(images.sum(axis=(1, 2), keepdims=True), 1)
    mean_y, mean_x, mean_yy, mean_xy = (
        (images * term).sum(axis=(1, 2), keepdims=True) / mass for term in (y, x, y * y, x * y)
    )
    slant = (mean_xy - mean_x * mean_y) / np.maximum(mean_yy - mean_y**2, 1e-6)
    slant = np.clip(slant, -MAX_SLANT, MAX_SLANT)
    down = y[:, :1] - (height - 1) / 2

    # Each new row is a blend of two old rows, and each new pixel a blend of two of its pixels.
    padded = np.pad(images, ((0, 0), (height, height), (width, width + 2))).astype(np.float32)
    top, part = np.divmod(mean_y + down, 1)
    top, part = height + top.astype(int), part.astype(np.float32)
    upper, lower = (np.take_along_axis(padded, row, axis=1) for row in (top, top + 1))
    lines = (1 - part) * upper + part * lower
    start, part = np.divmod(
        np.clip(width + mean_x - (width - 1) / 2 + slant * down, 0, 2 * width), 1
    )
    columns, part = start.astype(int) + x, part.astype(np.float32)
    left, right = (np.take_along_axis(lines, column, axis=2) for column in (columns, columns + 1))
    return np.asarray(left + part * (right - left) + 0.5).astype(np.uint8)


def deformation_distances(image: Pixels, others: Pixels) -> Array:
    """Let each 5x5 patch of edges move up to `REACH` pixels, and add up what still differs."""
    height, width = image.shape
    own = np.pad(edges(image[None]), [(0, 0), (0, 0), (2, 2), (2, 2)])
    theirs = np.pad(edges(others), [(0, 0), (0, 0), (REACH + 2,) * 2, (REACH + 2,) * 2])
    best = np.full(others.shape, np.inf, dtype=np.float32)
    for down, right in np.ndindex(2 * REACH + 1, 2 * REACH + 1):
        moved = theirs[:, :, down : down + height + 4, right : right + width + 4]
        gaps = np.square(own - moved).sum(axis=1)
        across = np.asarray(sum(gaps[:, :, step : step + width] for step in range(5)))
        best = np.minimum(best, sum(across[:, step : step + height] for step in range(5)))
    return np.asarray(best.sum(axis=(1, 2), dtype=float) / 25)
