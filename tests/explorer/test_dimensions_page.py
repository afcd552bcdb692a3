import re

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons import dimensions


@pytest.fixture(scope="module")
def cubes():
    return {d: dimensions.uniform_contrast(d) for d in dimensions.DIMENSIONS}


def percents(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def test_distances_narrow_as_dimensions_grow(cubes):
    assert (np.diff([each.relative.std() for each in cubes.values()]) < 0).all()
    assert (np.diff([each.ratio for each in cubes.values()]) > 0).all()
    assert (np.diff([each.growth for each in cubes.values()]) > 0).all()
    assert cubes[2].ratio < 0.05
    assert cubes[1000].ratio == pytest.approx(0.9, abs=0.02)


def test_the_cube_holds_k_points_on_average():
    points = np.random.default_rng(0).random((200, 1000, 10))
    inside = (points < dimensions.cube_edge(10)).all(axis=2)
    assert inside.sum(axis=1).mean() == pytest.approx(10, abs=1)


@pytest.mark.parametrize(
    ("query", "edge"), [("d=100", "0.955"), ("d=10", "0.631"), ("cube=40&hide=cube", "0.2")]
)
def test_a_version_1_link_to_the_cube_opens_distances(view, query, edge):
    page = view(f"dimensions?v=1&view=cube&{query}")
    assert "view" not in page.params
    assert page.says.endswith(f"an edge of {edge}.")


@pytest.mark.parametrize("true_dimension", [4, 15, 40])
def test_intrinsic_dimension_sees_through_extra_columns(cubes, true_dimension):
    rng = np.random.default_rng(true_dimension)
    axes = np.linalg.qr(rng.normal(size=(300, true_dimension)))[0]
    found = dimensions.contrast(rng.random((1050, true_dimension)) @ axes.T)
    assert dimensions.intrinsic_dimension(found, cubes) == pytest.approx(true_dimension, rel=0.1)


@pytest.mark.parametrize("start", [10_000, 30_000, 50_000])
def test_intrinsic_dimension_accounts_for_the_ratio_of_other_digits_too(cubes, start):
    found = dimensions.contrast(shared_mnist()[0][0][start : start + 1050].reshape(1050, -1))
    alike = dimensions.uniform_contrast(round(dimensions.intrinsic_dimension(found, cubes)))
    assert found.ratio == pytest.approx(alike.ratio, abs=0.04)


def test_the_page_sets_digits_beside_random_points_of_their_dimension(view):
    says = view("dimensions?view=mnist").says
    digits, random, shuffled = percents(says)
    assert 12 <= int(re.search(r"dimension of about (\d+)", says)[1]) <= 20
    assert abs(digits - random) <= 3
    assert digits < 50 < 75 < shuffled


def test_noise_features_erode_accuracy(view):
    page = view("dimensions?view=noise&extra=100")
    clean, noisy = percents(page.says)
    assert clean > 95
    assert noisy < 70
    ahead = page["verdict"]["ahead"]["answers"]["31"]["sentence"]
    assert ahead == page.slide("k", 31)["verdict"]["sentence"]


@pytest.mark.parametrize(
    ("tab", "curves"), [("distances", ["2 dimensions"]), ("noise", ["A coin toss"]), ("mnist", [])]
)
def test_a_hidden_answer_is_not_given_away(view, tab, curves):
    page = view(f"dimensions?v=2&view={tab}&d=100&hide=answer")
    sent = b"".join(element.proto.bytes for element in page.app.get("bidi_component")).decode()
    assert re.findall(r'"name":"([^"]*)","x"', sent) == curves
    assert '"sentence"' not in sent
