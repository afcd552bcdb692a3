"""Each fast distance against its definition, written the slow and plain way."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

from knn_core.images.distances import deformation, tangent
from knn_core.images.distances.deskewing import deskew
from knn_core.images.distances.features import blurred, slopes

SHAPES = [(28, 28), (9, 14), (17, 6)]


def noise(shape, count=3):
    return np.random.default_rng(shape).integers(0, 256, (count, *shape), dtype=np.uint8)


def test_deskewing_is_the_shear_that_the_moments_give(train):
    for image in [*train[0][:30], *noise((9, 14))]:
        grid = np.indices(image.shape).reshape(2, -1)
        spread = np.cov(grid, aweights=image.ravel())
        shear = np.array([[1, 0], [spread[0, 1] / spread[0, 0], 1]])
        offset = ndimage.center_of_mass(image) - shear @ (np.array(image.shape) - 1) / 2
        plain = ndimage.affine_transform(image * 1.0, shear, offset, order=1, mode="grid-constant")
        np.testing.assert_allclose(deskew(image[None])[0], plain, atol=0.51)


def test_blur_and_slopes_match_scipy():
    image = noise((28, 28))[0] * 1.0
    views = blurred(image, 1.0, 1), *slopes(image, 1.0, 1)
    for view, order in zip(views, [(0, 0), (0, 1), (1, 0)], strict=True):
        expected = ndimage.gaussian_filter(image, 1.0, order, mode="constant")
        np.testing.assert_allclose(view, expected, atol=0.01)


@pytest.mark.parametrize("shape", SHAPES)
def test_deformation_sums_each_patchs_best_match(shape):
    images, reach = noise(shape), deformation.REACH
    edge = reach + 2
    own, *others = np.pad(deformation.edges(images), [(0, 0), (0, 0), (edge, edge), (edge, edge)])

    def patch(field, y, x):
        return field[:, y + edge - 2 : y + edge + 3, x + edge - 2 : x + edge + 3]

    moves = list(itertools.product(range(-reach, reach + 1), repeat=2))
    expected = [
        sum(
            min(((patch(own, y, x) - patch(other, y + dy, x + dx)) ** 2).sum() for dy, dx in moves)
            for y, x in np.ndindex(shape)
        )
        for other in others
    ]
    found = deformation.deformation_distances(images[0], images[1:])
    np.testing.assert_allclose(found, np.array(expected) / 25, rtol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_tangent_distance_is_the_least_squares_residual(shape):
    images = noise(shape)
    own, *others = tangent.tangent_planes(images).astype(float)
    for other, found in zip(others, tangent.tangent_distances(images[0], images[1:]), strict=True):
        moves = np.vstack([np.vstack([own[1:], other[1:]]).T, tangent.STIFFNESS**0.5 * np.eye(14)])
        residual = np.linalg.lstsq(moves, np.pad(own[0] - other[0], (0, 14)))[1]
        assert found == pytest.approx(residual[0] ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    "move",
    [
        lambda image: ndimage.shift(image, (0.5, -0.5)),
        lambda image: ndimage.rotate(image, 6, reshape=False),
        lambda image: ndimage.affine_transform(image, [1.1, 1.1], -1.35),
    ],
)
def test_tangents_absorb_small_moves(train, move):
    for image in train[0][:5] * 1.0:
        pair = np.stack([image, move(image)])
        plain = np.linalg.norm(np.subtract(*blurred(pair, tangent.SIGMA, tangent.STEP)))
        assert tangent.tangent_distances(pair[0], pair[1:])[0] < 0.3 * plain
