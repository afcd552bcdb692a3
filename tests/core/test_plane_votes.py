"""Ties on paper, the answers at every k, and the error curves of a scene."""

import tracemalloc
from dataclasses import fields
from itertools import product

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from knn_core.every_k import explain_averages, explain_votes, winners_by_k
from knn_core.explanation import Explanation, explain_average
from knn_core.lessons.variance import wobble
from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.plane.errors import fresh_points, judge_test_points, scene_curves, scene_errors
from knn_core.plane.index import PlaneIndex, rank_all
from knn_core.plane.scene import Edit, Recipe, make_scene
from knn_core.voting import MAJORITY, TIE_RULES, WEIGHTS, VoteRule, votes_by_k

IRIS = make_scene(Recipe("iris"))
MANHATTAN = get_metric("manhattan")
RULES = [VoteRule(weights, ties, 3) for weights, ties in product(WEIGHTS, TIE_RULES)]
# Whole numbers that are in the order of the distances, from gaps in hundredths.
EXACT = {
    "manhattan": lambda gaps: gaps.sum(axis=2),
    "euclidean": lambda gaps: (gaps**2).sum(axis=2),
    "chebyshev": lambda gaps: gaps.max(axis=2),
    "minkowski": lambda gaps: (gaps**3).sum(axis=2),
}


def test_two_irises_at_the_same_manhattan_distance():
    why = IRIS.explain(np.array([6.22, 2.97]), 5, MANHATTAN)
    assert (why.neighbors[-1], why.distances[-1], why.equally_near.tolist()) == (63, 0.19, [126])
    assert why.prediction == "versicolor"


@pytest.mark.parametrize("name", EXACT)
def test_neighbors_are_those_of_exact_arithmetic(name):
    hundredths = np.random.default_rng(0).integers((420, 190), (800, 450), (1500, 2))
    keys = EXACT[name](np.abs(hundredths[:, None] - np.rint(100 * IRIS.points).astype(int)))
    order, metric = np.argsort(keys, kind="stable"), get_metric(name, 3)
    for k in 1, 5, 40:
        found = PlaneIndex(IRIS.points, metric).search(hundredths / 100, k)
        assert (found.indices == order[:, :k]).all()
    for query, rows, exact in zip(hundredths[:100] / 100, order, keys, strict=False):
        ranked = rank_all(IRIS.points, query, metric)
        assert (ranked.indices[0] == rows).all()
        assert ((np.diff(ranked.distances[0]) == 0) == (np.diff(exact[rows]) == 0)).all()


def test_points_in_one_direction_are_equal_under_cosine():
    found = rank_all(
        np.array([[0.9, 0.3], [0.3, 0.1], [2.1, 0.7]]), [1.2, 0.4], get_metric("cosine")
    )
    assert (found.indices.tolist(), found.distances.tolist()) == ([[0, 1, 2]], [[0, 0, 0]])


def assert_same(one, other):
    for field in fields(Explanation):
        assert np.array_equal(getattr(one, field.name), getattr(other, field.name)), field.name


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"{rule.weights} {rule.ties}")
def test_every_k_at_once_equals_one_k_at_a_time(rule):
    queries = np.random.default_rng(1).uniform((4.5, 2), (7.5, 4), (30, 2)).round(1)
    found = PlaneIndex(IRIS.points, MANHATTAN).search(queries, 40)
    one_by_one = [vote.winner for vote in votes_by_k(found, IRIS.labels, 3, rule)]
    assert (winners_by_k(found, IRIS.labels, rule) == np.transpose(one_by_one)).all()
    for query in queries[:4]:
        ranked = rank_all(IRIS.points, query, MANHATTAN)
        for k, why in explain_votes(
            ranked, [*range(1, 20), 150], IRIS.labels, IRIS.names, rule
        ).items():
            assert_same(why, IRIS.explain(query, k, MANHATTAN, rule))


@pytest.mark.parametrize("weights", WEIGHTS)
def test_every_average_at_once_equals_one_at_a_time(weights):
    x, y = IRIS.points[:, :1], IRIS.points[:, 1]
    ranked = rank_all(x, [5.55], EUCLIDEAN)
    for k, why in explain_averages(ranked, range(1, 30), y, weights).items():
        alone = explain_average(ranked, k, y, weights)
        assert why.prediction == pytest.approx(alone.prediction)
        assert why.equally_near.tolist() == alone.equally_near.tolist()


@pytest.mark.parametrize("weights", WEIGHTS)
def test_errors_are_scikit_learns(weights):
    scene, rule = make_scene(Recipe("moons", 60, 0.8)), VoteRule(weights)
    errors, fresh = scene_errors(scene, EUCLIDEAN, rule, 60), fresh_points(scene, 0)
    edited = scene.edited([Edit("erase", 0)])
    left_out = scene_errors(edited, EUCLIDEAN, rule, 59).test
    assert scene_curves(scene, EUCLIDEAN, rule).test == pytest.approx(1 - errors.test)
    for k in 1, 8:
        model = KNeighborsClassifier(k, weights=weights).fit(scene.points, scene.labels)
        assert errors.training[k - 1] == pytest.approx(1 - model.score(scene.points, scene.labels))
        assert errors.test[k - 1] == pytest.approx(1 - model.score(*fresh))
        asked, wrong = judge_test_points(scene, k, EUCLIDEAN, rule, 200)
        assert (wrong == (model.predict(asked.points) != asked.labels)).all()
        scores = cross_val_score(model, edited.points, edited.labels, cv=LeaveOneOut())
        assert left_out[k - 1] == pytest.approx(1 - scores.mean())
        assert (judge_test_points(edited, k, EUCLIDEAN, rule, 59)[1] == (scores == 0)).all()


def test_a_large_k_on_5000_points_needs_little_memory():
    scene = make_scene(Recipe("moons", 5000))
    PlaneIndex(scene.points).search(scene.points[:50], 4000)

    def stop_after_one_sample(_):
        raise InterruptedError

    tracemalloc.start()
    with pytest.raises(InterruptedError):
        wobble(scene, 4000, EUCLIDEAN, MAJORITY, stop_after_one_sample)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # The table of neighbors alone would take 64 MB.
