"""The inequalities that make pruning exact, and the integer arithmetic under them."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_core.search.euclidean import EuclideanCoder, Projection, euclidean_coders
from knn_core.search.grid import compare, fill_grid, product
from knn_core.search.manhattan import manhattan_coders
from knn_core.search.tiles import pack


def close_pairs(seed, width, rank):
    """Rows with near twins, between which rounding is most of the distance between codes."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(200, rank)) @ random.normal(size=(rank, width))
    twins = rows + random.normal(size=rows.shape) * np.logspace(-6, 0, 200)[:, None]
    return rows, np.vstack([rows, twins, 50 * rows[:20]])


def bounds_and_distances(coder, rows):
    """Return what the scan's arithmetic makes of each pair, and their scaled distance."""
    points, queries = coder.encode_points(rows), coder.encode_queries(rows)
    scores = compare(queries.rows, pack(points.rows))[:, : len(rows)] + points.offsets
    scores = scores + queries.offsets[:, None].astype(float)
    apart = np.sqrt(2 * np.maximum(scores, 0)) if coder.norm == 2 else scores
    bounds = apart - points.errors - queries.errors[:, None]
    return bounds, coder.scale * cdist(rows, rows, "minkowski", p=coder.norm)


@pytest.mark.parametrize("make_coders", [euclidean_coders, manhattan_coders])
@pytest.mark.parametrize(("width", "rank"), [(1, 1), (33, 2), (130, 10), (260, 260)])
def test_codes_never_overstate_a_distance(make_coders, width, rank):
    sample, rows = close_pairs(0, width, rank)
    for coder in make_coders(sample, shorten=True):
        bounds, distances = bounds_and_distances(coder, rows)
        assert (bounds <= distances).all()
        assert bounds[:200, :200].sum() > 0.05 * distances[:200, :200].sum()


def test_the_bound_holds_for_axes_that_are_far_from_orthogonal():
    _, rows = close_pairs(1, 40, 3)
    projection = Projection(np.zeros(40), 500.0, fill_grid(rows[:15]))
    bounds, distances = bounds_and_distances(EuclideanCoder(rows, np.int16, projection), rows)
    assert (bounds <= distances).all()


def test_the_errors_are_needed_in_full():
    coder = EuclideanCoder(np.zeros((1, 100)), np.int16)  # Its grid is the whole numbers.
    bounds, distances = bounds_and_distances(coder, np.array([[0.499] * 100, [0.501] * 100]))
    assert distances[0, 1] - 0.1 < bounds[0, 1] <= distances[0, 1]


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (37, 101)])
def test_products_on_the_grid_are_exact(shape):
    rows = np.random.default_rng(2).normal(size=shape)
    grid = fill_grid(np.vstack([rows, -rows]))
    exact = grid.astype(np.int64) @ grid.astype(np.int64).T
    np.testing.assert_array_equal(product(grid, grid), exact)
