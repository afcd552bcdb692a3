"""What Neighbors and Choose k say will happen, checked on the computed numbers."""

import inspect

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from knn_core import basics
from knn_core.datasets.shapes import SHAPES, Population
from knn_core.lessons import variance, variants
from knn_core.lessons.curve import Sample, curve_errors, knn_fit
from knn_core.lessons.linear import linear_model
from knn_core.lessons.quiz import questions
from knn_core.lessons.scaling import rescale
from knn_core.lessons.walkthrough import source_of, worked_out
from knn_core.metrics import EUCLIDEAN, METRICS, get_metric
from knn_core.plane.errors import scene_errors
from knn_core.plane.geometry import ball
from knn_core.plane.regions import TIE, knn_regions
from knn_core.plane.scene import Recipe, make_scene
from knn_core.search import Index
from knn_core.voting import MAJORITY, WEIGHTS, VoteRule

MOONS = make_scene(Recipe("moons"))


def regions(scene, k):
    return knn_regions(Index(scene.points), scene.labels, k, MAJORITY, scene.bounds)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("name", METRICS)
def test_the_listing_is_real_source_and_gives_explores_answer(name, weights):
    metric = get_metric(name, 1.5)
    lines, running = source_of(metric, weights == "distance")
    real = [
        line for module in (basics, variants) for line in inspect.getsource(module).splitlines()
    ]
    assert all(line in real for line in lines if not line.startswith("def "))
    assert not any(noise in "".join(lines) for noise in ("->", "ArrayLike", "check", '"""'))
    words = ["nearest =", "return float", "distances =", "argsort", "order[:k]", "_vote("]
    assert all(word in lines[line] for word, line in zip(words, running, strict=True))

    shown = {
        "np": np,
        "majority_vote": basics.majority_vote,
        "weighted_vote": variants.weighted_vote,
    }
    exec("\n".join(lines), shown)
    names = np.array(MOONS.names)[MOONS.labels]
    for k, query in enumerate(np.random.default_rng(0).normal(size=(8, 2)), 1):
        why = MOONS.explain(query, k, metric, VoteRule(weights))
        assert (shown["find_nearest_neighbors"](query, MOONS.points, k) == why.neighbors).all()
        assert shown["knn_predict"](query, MOONS.points, names, k) == why.prediction


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("manhattan", "3 + 4 = 7"),
        ("chebyshev", "max(3, 4) = 4"),
        ("minkowski", "(3^3 + 4^3)^(1/3) = 4.498"),
        ("cosine", "1 - 18 / (3 × 7.211) = 0.168"),
    ],
)
def test_a_distance_is_worked_out(name, written):
    assert worked_out(np.array([3.0, 0]), np.array([6.0, 4]), get_metric(name, 3)) == written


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
    assert (asked != questions(MOONS, 5, EUCLIDEAN, VoteRule(seed=1))).any()


def test_stretched_points_keep_their_place_on_screen_while_y_stops_counting():
    plain, stretched = rescale(MOONS), rescale(MOONS, 10)
    on_screen = [each.scene.points / each.scene.bounds[1::2] for each in (plain, stretched)]
    assert np.allclose(*on_screen)
    query = stretched.place(np.array([1.6, -0.3]))
    by_x = np.abs(stretched.scene.points[:, 0] - query[0]).argsort()[:15]
    assert np.isin(stretched.scene.explain(query, 15).neighbors, by_x).sum() >= 12


def test_a_line_wins_on_blobs_and_knn_on_circles():
    blobs, circles = (make_scene(Recipe(data, 200, 1.0)) for data in ("blobs", "circles"))
    assert linear_model(blobs).error < scene_errors(blobs, EUCLIDEAN, MAJORITY, 5).test[4] - 0.02
    assert linear_model(circles).error > scene_errors(circles, EUCLIDEAN, MAJORITY, 5).test[4] + 0.3


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_linear_boundary_is_where_two_classes_lead(classes):
    scene = make_scene(Recipe("blobs", classes=classes))
    pieces = linear_model(scene).boundary
    model = LogisticRegression(tol=1e-8).fit(scene.points, scene.labels)
    chances = np.sort(model.predict_proba([piece.mean(axis=0) for piece in pieces]))
    assert len(pieces) >= classes - 1
    assert np.allclose(chances[:, -1], chances[:, -2], atol=0.02)


def test_regression_overfits_then_fits_then_flattens():
    wave, line = curve_errors(Sample("wave"), "uniform"), curve_errors(Sample("line"), "uniform")
    assert wave.training[0] == 0
    assert wave.test[6] < 0.85 * min(wave.test[0], wave.test[-1], wave.line)
    assert line.line < line.test.min()
    (x, y), (test_x, test_y) = Sample().training(), Sample().test()
    theirs = KNeighborsRegressor(7).fit(x[:, None], y).predict(test_x[:, None])
    assert wave.test[6] == pytest.approx(np.sqrt(np.mean((theirs - test_y) ** 2)), abs=1e-3)
    assert np.allclose(knn_fit(Sample(), 100, "uniform", test_x), y.mean())


def test_small_k_has_variance_and_large_k_has_bias():
    small, middle, large = (variance.wobble(MOONS, k, EUCLIDEAN, MAJORITY) for k in (1, 25, 75))
    assert small.disagreement > 1.5 * middle.disagreement
    assert large.error > middle.error + 0.02


@pytest.mark.parametrize("shape", SHAPES)
def test_a_growing_k_reaches_the_floor_and_one_neighbor_does_not(shape):
    floor, one, growing = variance.bayes_limit(Population(shape, 1.0, 2), EUCLIDEAN, 0)
    assert 1.2 * floor < one[-1] < 2 * floor
    assert floor <= growing[-1] < floor + 0.005


def test_the_bayes_error_of_two_blobs_is_the_normal_tail():
    # The centers are 1.8 apart, so at noise 0.9 the boundary is one deviation from each.
    assert variance.bayes_error(Population("blobs", 0.9, 2)) == pytest.approx(0.1587, abs=0.004)
