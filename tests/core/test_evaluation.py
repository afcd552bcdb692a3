import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from knn_core import KNNClassifier, accuracy_by_k, load_mnist
from knn_core.curves import leave_one_out, validate
from knn_core.evaluation import Validation, confusion, stratified_folds
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.errors import scene_curves, split_scene
from knn_core.plane.scene import Edit, Recipe, make_scene
from knn_core.search import Index
from knn_core.voting import MAJORITY

EXPECTED = json.loads((Path(__file__).parents[1] / "mnist-correct-by-k.json").read_text())


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_mnist_at_every_k(metric):
    train, test = load_mnist()
    accuracy = accuracy_by_k(*train, *test, metric=metric)
    assert np.rint(accuracy * 10_000).tolist() == EXPECTED[metric]


def test_mnist_gets_99_of_the_first_100():
    (x_train, y_train), (x_test, y_test) = load_mnist()
    model = KNNClassifier().fit(x_train.reshape(-1, 784), y_train)
    assert (model.predict(x_test[:100].reshape(-1, 784)) == y_test[:100]).sum() == 99


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
def test_accuracy_by_k_agrees_with_scikit_learn(seed, weights, metric):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(90, 3)), rng.choice(["a", "b", "c"], 90)
    y[-1] = "z"  # A label that training never saw.
    ours = accuracy_by_k(x[:50], y[:50], x[50:], y[50:], 8, weights=weights, metric=metric)
    models = [KNeighborsClassifier(k, weights=weights, metric=metric) for k in range(1, 9)]
    assert ours.tolist() == [m.fit(x[:50], y[:50]).score(x[50:], y[50:]) for m in models]


def test_folds_are_shuffled_and_stratified_even_with_a_rare_class():
    labels = np.array(["a"] * 50 + ["b"] * 48 + ["rare"] * 2)
    folds = list(stratified_folds(labels))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(100))
    for kept, held in folds:
        assert sorted([*kept, *held]) == list(range(100))
        assert (labels[held] == "a").sum() == 10
        assert "rare" in labels[kept]
    assert (np.diff(folds[0][1][:10]) != 5).any()


def test_the_best_k_is_the_largest_among_equals():
    assert Validation(np.array([[0.1, 0.7, 0.6, 0.5], [0.1, 0.1, 0.2, 0.2]])).best_k == 3


def test_confusion_agrees_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(0, 30, (2, 500)).astype(np.uint8)
    assert (confusion(truth, predicted, 30) == confusion_matrix(truth, predicted)).all()


def test_scene_curves_agree_with_scikit_learn():
    scene = make_scene(Recipe("spirals", classes=3))
    (x, y), (x_test, y_test) = split_scene(scene, 0)
    curves = scene_curves(scene, EUCLIDEAN, MAJORITY)
    for k in (1, 4, 25):
        model = KNeighborsClassifier(k).fit(x, y)
        folds = cross_val_score(model, x, y, cv=list(stratified_folds(y)))
        assert curves.validation.scores[:, k - 1].tolist() == folds.tolist()
        assert curves.training[k - 1] == model.score(x, y)
        assert curves.test[k - 1] == model.score(x_test, y_test)


def test_the_test_points_have_no_say_in_k():
    scene = make_scene(Recipe("moons")).edited([Edit("erase", 3)])
    _, held_out = next(stratified_folds(scene.labels))
    moved = scene.points.copy()
    moved[held_out] *= -1
    before, after = (
        scene_curves(each, EUCLIDEAN, MAJORITY) for each in (scene, replace(scene, points=moved))
    )
    assert (before.validation.scores == after.validation.scores).all()
    assert before.test[4] > after.test[4]


def test_leave_one_out_agrees_with_scikit_learn():
    scene = make_scene(Recipe("moons", n=40))
    found = Index(scene.points).search(scene.points, 4)
    ours = validate(leave_one_out(found, np.arange(40), scene.labels), MAJORITY).mean[2]
    theirs = cross_val_score(KNeighborsClassifier(3), scene.points, scene.labels, cv=LeaveOneOut())
    assert ours == pytest.approx(theirs.mean())


def test_two_points_are_too_few_to_choose_k():
    scene = make_scene(Recipe("grid"))
    assert (
        scene_curves(scene.edited([Edit("erase")] * 6), EUCLIDEAN, MAJORITY).validation.best_k == 1
    )
    with pytest.raises(ValueError, match="the scene has 2"):
        scene_curves(scene.edited([Edit("erase")] * 7), EUCLIDEAN, MAJORITY)
