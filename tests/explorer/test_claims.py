"""What the teaching guide and the pages say will happen, checked on the computed numbers."""

import re

import numpy as np
import pytest

from knn_core import knn_predict
from knn_core.datasets.mnist import shared_mnist
from knn_core.datasets.shapes import SHAPES, Population
from knn_core.lessons import costs, dimensions, variance
from knn_core.lessons.curve import noisy_curve, true_curve
from knn_core.lessons.quiz import questions
from knn_core.lessons.scaling import rescale
from knn_core.lessons.walkthrough import RUNNING_LINES, SOURCE, walk_through
from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.plane.geometry import ball
from knn_core.plane.regions import TIE, knn_regions
from knn_core.plane.scene import Recipe, make_scene
from knn_core.search import Index
from knn_core.voting import MAJORITY, VoteRule
from knn_explorer import SITE
from knn_explorer.views.neighbors.regression import fitted

MOONS = make_scene(Recipe("moons"))


def regions(scene, k):
    return knn_regions(Index(scene.points), scene.labels, k, MAJORITY, scene.bounds)


def percents(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("neighbors?data=grid&k=2", "2 of 2 neighbors are B, so the prediction is B."),
        ("neighbors?data=grid&k=2&query=1.6_2.0", "1 vote each. By the lowest label, it is A."),
        ("neighbors?data=grid&k=2&query=1.6_2.0&ties=nearest", "among them, it is B."),
        ("neighbors?data=grid&k=1&query=2.5_2.0", "As close as the last neighbor: row 7."),
        ("neighbors?data=grid&query=2_1&weights=distance", "An exact match takes the whole vote"),
        ("neighbors?data=grid&k=9", "majority baseline"),
        ("neighbors?view=scale&stretch=8&standardize=1", "5 of the 5 neighbors from before"),
        ("choose_k?n=300&noise=0.7", "Use k = 23."),
        ("choose_k?view=variance", "steadier from sample to sample at k = 25"),
        ("choose_k?view=variance&large=100", "majority baseline"),
        ("dimensions?view=cube&d=100", "edge of 0.955"),
        ("dimensions?view=cube&d=10", "edge of 0.631"),
        ("dimensions?view=cube", "edge of 0.1."),
        ("draw", "the prediction is 3"),
    ],
)
def test_the_page_says(view, address, words):
    assert words in view(address).says


def test_the_steps_show_the_real_source_and_its_values():
    source = (SITE / "knn_core" / "basics.py").read_text().splitlines()
    assert all(line in source for line in SOURCE)
    assert "argsort" in SOURCE[RUNNING_LINES[2]]
    names = np.array(MOONS.names)[MOONS.labels]
    for k, query in enumerate(np.random.default_rng(0).normal(size=(12, 2)), 1):
        assert walk_through(MOONS, query, k).prediction == knn_predict(
            query, MOONS.points, names, k
        )


def test_k_shortens_the_boundary_ties_at_two_and_ends_in_the_majority():
    assert regions(MOONS, 15).borders.sum() < 0.7 * regions(MOONS, 1).borders.sum()
    assert (regions(MOONS, 2).winner == TIE).mean() > 0.05
    assert (regions(make_scene(Recipe("grid")), 9).winner == 1).all()


def test_the_balls_are_a_diamond_and_a_square():
    diamond, square = (
        np.abs(ball(np.zeros(2), 1, get_metric(name), MOONS.bounds))
        for name in ("manhattan", "chebyshev")
    )
    assert np.allclose(diamond.sum(axis=1), 1)
    assert np.allclose(square.max(axis=1), 1)


def test_half_of_the_questions_are_traps_and_the_seed_picks_them():
    asked = questions(MOONS, 5, EUCLIDEAN, MAJORITY)
    answers = [MOONS.explain(place, 5) for place in asked]
    assert [answer.labels[0] != answer.prediction for answer in answers] == [False, True] * 4
    assert (asked == questions(MOONS, 5, EUCLIDEAN, MAJORITY)).all()
    assert (asked != questions(MOONS, 5, EUCLIDEAN, VoteRule(seed=1))).any()


def test_stretching_changes_the_neighbors_until_y_hardly_counts(view):
    assert re.search("[0-4] of the 5 neighbors from before", view("neighbors?view=scale").says)
    stretched = rescale(MOONS, 10)
    query = stretched.place(np.array([1.6, -0.3]))
    by_x = np.abs(stretched.scene.points[:, 0] - query[0]).argsort()[:15]
    assert np.isin(stretched.scene.explain(query, 15).neighbors, by_x).sum() >= 12


def test_regression_chases_the_noise_then_fits_then_flattens():
    (x, y), along = noisy_curve(100, 0.6, 0), np.linspace(0, 10, 200)
    models = {k: fitted(100, 0.6, 0, k, "uniform")[0] for k in (1, 7, 100)}
    fits = {k: model.predict(along[:, None]) for k, model in models.items()}
    assert (models[1].predict(x[:, None]) == y).all()
    assert np.std(fits[7] - true_curve(along)) < 0.7 * np.std(fits[1] - true_curve(along))
    assert np.allclose(fits[100], y.mean())


def test_training_flatters_k_1_and_validation_does_better(view):
    curves = view("choose_k?n=300&noise=0.7").curves()
    assert curves["Training"][0] == 1
    assert curves["Test"][22] > curves["Test"][0] + 0.03
    hidden = view("choose_k?n=300&noise=0.7&hide=test")
    assert "Test" not in hidden.curves()
    assert "reads" not in hidden.says


def test_distance_weights_mind_a_large_k_less(view):
    curves = view("choose_k?view=compare").curves()
    assert curves["Euclidean, by distance"][70] > curves["Euclidean, uniform"][70] + 0.05


def test_small_k_has_variance_and_large_k_has_bias():
    small, middle, large = (variance.wobble(MOONS, k, EUCLIDEAN, MAJORITY) for k in (1, 25, 75))
    assert small.disagreement > 1.5 * middle.disagreement
    assert large.error > middle.error + 0.02


@pytest.mark.parametrize("shape", SHAPES)
def test_one_neighbor_settles_between_the_bayes_error_and_twice_that(shape):
    population = Population(shape, 0.6, 2)
    floor = variance.bayes_error(population)
    assert floor < variance.one_neighbor_errors(population, EUCLIDEAN, 0)[-1] < 2 * floor
    assert variance.bayes_error(Population(shape, 1.0, 2)) > floor


def test_the_bayes_error_of_two_blobs_is_the_normal_tail():
    # The centers are 1.8 apart, so at noise 0.9 the boundary is one deviation from each.
    assert variance.bayes_error(Population("blobs", 0.9, 2)) == pytest.approx(0.1587, abs=0.004)


def test_mnist_accuracy_and_commonest_confusion(view):
    assert "9,688 of 10,000" in view("mnist").text
    assert "True 7, predicted 1" in view("mnist?view=confusion").text


def test_the_example_is_misread_without_preparation(view):
    assert view("draw?prepare=0")["verdict"]["prediction"] != "3"


def test_a_shift_fools_pixels_and_not_deformation(view):
    page = view("limits")
    assert page["verdict"]["prediction"] != "0"
    assert page["better verdict"]["prediction"] == "0"
    assert view("limits?shift=0")["verdict"]["prediction"] == "0"


def test_the_different_images_are_equally_far(view):
    tiles = view("limits?view=same")["same"]["tiles"][1:]
    distances = [int(re.sub(r"\D", "", tile["detail"])) for tile in tiles]
    assert len(distances) >= 5
    assert np.allclose(distances, 1500, rtol=0.02)


def test_more_images_bring_accuracy_and_take_memory():
    found = costs.measure_costs(shared_mnist(), (100, 2000))
    for small, large in zip(found[:3], found[3:], strict=True):
        assert large.memory >= 10 * small.memory >= 10 * 100 * 784
    assert found[4].accuracy == found[5].accuracy > found[2].accuracy + 0.15


def test_distances_narrow_as_dimensions_grow():
    found = [dimensions.uniform_contrast(d) for d in dimensions.DIMENSIONS]
    assert (np.diff([each.relative.std() for each in found]) < 0).all()
    assert (np.diff([each.ratio for each in found]) > 0).all()
    assert found[1].ratio < 0.05
    assert found[-1].ratio == pytest.approx(0.9, abs=0.02)


def test_the_cube_holds_k_points_on_average():
    points = np.random.default_rng(0).random((200, 1000, 10))
    assert (points < dimensions.cube_edge(10)).all(axis=2).sum(axis=1).mean() == pytest.approx(
        10, abs=1
    )


def test_noise_features_erode_accuracy(view):
    clean, noisy = percents(view("dimensions?view=noise&extra=100").says)
    assert clean > 95
    assert noisy < 70


def test_digits_keep_their_contrast_and_need_few_directions(view):
    says = view("dimensions?view=mnist").says
    digits, random, _ = percents(says)
    few, many = (int(re.search(words, says)[1]) for words in (r"(\d+) directions", r"need (\d+)"))
    assert digits < 50 < 75 < random
    assert few < 100 < 500 < many
