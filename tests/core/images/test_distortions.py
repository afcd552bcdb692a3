import numpy as np
import pytest

from knn_core.images import DISTORTIONS, distort, equally_far


def apart(a, b):
    return np.linalg.norm(a.astype(float) - b)


def test_no_amount_changes_nothing(train):
    same = distort(train[0][:5], **dict.fromkeys(DISTORTIONS, 0))
    np.testing.assert_array_equal(same, train[0][:5])


@pytest.mark.parametrize("name", DISTORTIONS)
def test_more_moves_the_images_farther(name, train):
    images, kind = train[0][:20], DISTORTIONS[name]
    amounts = [0, kind.step, kind.maximum / 3, kind.maximum]
    distances = [apart(distort(images, **{name: amount}), images) for amount in amounts]
    assert (np.diff(distances) > 0).all()


def test_each_does_what_it_says(train):
    image = train[0][0]
    np.testing.assert_array_equal(distort(image, shift=3)[:, 3:], image[:, :-3])
    np.testing.assert_array_equal(distort(image, rotate=90), np.rot90(image))
    np.testing.assert_allclose(distort(image, dim=75), image / 4, atol=0.5)
    bar = np.zeros((28, 28), dtype=np.uint8)
    bar[:, 14] = 255
    assert distort(bar, thicken=3)[14].sum() / 255 == pytest.approx(4, abs=0.01)
    assert np.count_nonzero(distort(bar, cover=5) != bar) in (3, 4, 5)


@pytest.mark.parametrize("seed", range(5))
def test_cover_and_clutter_grow_in_place(seed, train):
    images = train[0][:10]
    assert (distort(images, seed, cover=9) <= distort(images, seed, cover=8)).all()
    assert (distort(images, seed, clutter=9) >= distort(images, seed, clutter=8)).all()
    assert (distort(images, seed, clutter=8) != distort(images, seed + 1, clutter=8)).any()


@pytest.mark.parametrize("amounts", [{"melt": 1}, {"shift": -1}, {"dim": 101}, {"cover": np.nan}])
def test_bad_amounts_are_named(amounts, train):
    with pytest.raises(ValueError, match=next(iter(amounts))):
        distort(train[0][0], **amounts)


@pytest.mark.parametrize("distance", [100, 900, 2200, 4000])
@pytest.mark.parametrize("row", range(4))
def test_different_images_are_equally_far(row, distance, train):
    image = train[0][row]
    found = equally_far(image, distance, train[0][4:300])
    assert len({one.image.tobytes() for one in found}) == len(found) >= 3
    for one in found:
        assert apart(one.image, image) == pytest.approx(one.distance)
        assert one.distance == pytest.approx(distance, rel=0.02)


def test_an_impossible_distance_gives_no_images(train):
    assert equally_far(train[0][0], 255 * 28 + 500) == []
