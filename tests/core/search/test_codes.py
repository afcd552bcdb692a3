"""The inequalities that make pruning exact, and the integer arithmetic under them."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_core.search.euclidean import EuclideanCoder, euclidean_coders
from knn_core.search.grid import fill_grid, product, squares
from knn_core.search.manhattan import manhattan_coders


def close_pairs(seed, width, rank):
    """Rows with near twins, between which rounding is most of the distance between codes."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(200, rank)) @ random.normal(size=(rank, width))
    twins = rows + random.normal(size=rows.shape) * np.logspace(-6, 0, 200)[:, None]
    return rows, np.vstack([rows, twins, 50 * rows[:20]])


@pytest.mark.parametrize(("width", "rank"), [(1, 1), (33, 2), (130, 10), (260, 260)])
def test_codes_are_never_farther_apart_than_their_bound(width, rank):
    sample, rows = close_pairs(0, width, rank)
    for coder in euclidean_coders(sample, shorten=True):
        codes, _ = coder.encode(rows)
        assert np.linalg.norm(codes.astype(float), axis=1).max() < 2**15
        assert (cdist(codes, codes) <= coder.scale * cdist(rows, rows) + coder.slack).all()
    for coder in manhattan_coders(sample, shorten=True):
        codes, offsets = coder.encode(rows)
        scores = cdist(codes, codes, "cityblock") + offsets + offsets[:, None]
        assert (scores <= coder.scale * cdist(rows, rows, "cityblock") + coder.slack).all()


def test_the_bound_holds_for_axes_that_are_far_from_orthogonal():
    _, rows = close_pairs(1, 40, 3)
    coder = EuclideanCoder(np.zeros(40), 500.0, fill_grid(rows[:15]))
    codes, _ = coder.encode(rows)
    assert (cdist(codes, codes) <= coder.scale * cdist(rows, rows) + coder.slack).all()


def test_the_euclidean_slack_is_needed():
    rows = np.array([[0.499] * 100, [0.501] * 100])
    coder = EuclideanCoder(np.zeros(100), 1.0)
    codes, _ = coder.encode(rows)
    assert 0.9 * coder.slack < cdist(codes, codes).max() <= coder.slack


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (37, 101)])
def test_products_on_the_grid_are_exact(shape):
    rows = np.random.default_rng(2).normal(size=shape)
    grid = fill_grid(np.vstack([rows, -rows]))
    exact = grid.astype(np.int64) @ grid.astype(np.int64).T
    np.testing.assert_array_equal(product(grid, grid), exact)
    np.testing.assert_array_equal(squares(grid), exact.diagonal())
