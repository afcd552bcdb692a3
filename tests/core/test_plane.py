import numpy as np
import pytest

from knn_core.datasets.shapes import SHAPES, Population
from knn_core.metrics import METRICS, get_metric
from knn_core.plane.geometry import ASPECT, ball
from knn_core.plane.regions import TIE, knn_regions
from knn_core.plane.scene import DATASETS, MAX_POINTS, Edit, Recipe, make_scene
from knn_core.search import Index
from knn_core.voting import MAJORITY, vote


@pytest.mark.parametrize("data", DATASETS)
@pytest.mark.parametrize("noise", [0, 1.5])
def test_the_window_holds_all_points_at_equal_scale(data, noise):
    scene = make_scene(Recipe(data, noise=noise, classes=5))
    left, right, bottom, top = scene.bounds
    assert (right - left) / (top - bottom) == pytest.approx(ASPECT)
    assert ((scene.points > (left, bottom)) & (scene.points < (right, top))).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_more_points_keep_the_earlier_ones_and_seeds_differ(shape):
    population = Population(shape, 0.3, 3)
    few, many = population.sample(30, seed=1)[0], population.sample(90, seed=1)[0]
    assert (many[:30] == few).all()
    assert not (population.sample(30, seed=2)[0] == few).any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [2, 5])
def test_the_posterior_is_calibrated_on_samples(shape, classes):
    population = Population(shape, 0.5, classes)
    points, labels = population.sample(6000, seed=0)
    chances = population.posterior(points)
    accuracy = (chances.argmax(axis=1) == labels).mean()
    assert accuracy == pytest.approx(chances.max(axis=1).mean(), abs=0.02)


def test_edits_apply_in_order_and_leave_the_original():
    scene = make_scene(Recipe("grid"))
    edits = [Edit("add", x=2.5, y=2.5, label=2), Edit("erase", 0), Edit("move", 8, 99, 1.5)]
    edited = scene.edited([*edits, Edit("label", 0, label=1)])
    assert edited.points[-1].tolist() == [scene.bounds.right, 1.5]
    assert edited.labels.tolist() == [1, 0, 0, 1, 1, 1, 1, 1, 2]
    assert edited.classes == ("A", "B", "C")
    assert scene.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("recipe", "edits", "message"),
    [
        (Recipe("grid"), [Edit("erase", 9)], "no row 9"),
        (Recipe("grid"), [Edit("erase", -1)], "no row -1"),
        (Recipe("grid"), [Edit("label", label=5)], "no class number 5"),
        (Recipe("grid"), [Edit("add", x=np.nan)], "not a position"),
        (Recipe("grid"), [Edit("erase")] * 9, "last point"),
        (Recipe("blobs", MAX_POINTS), [Edit("add")], "at most 5,000"),
    ],
)
def test_impossible_edits_are_named(recipe, edits, message):
    with pytest.raises(ValueError, match=message):
        make_scene(recipe).edited(edits)


@pytest.mark.parametrize(("name", "p"), [*((name, 3) for name in METRICS), ("minkowski", 0.5)])
def test_the_ball_lies_at_its_radius(name, p):
    metric, center = get_metric(name, p), np.array([1.0, -2.0])
    outline = ball(center, 0.4, metric, make_scene(Recipe("blobs")).bounds)
    edge = outline[[1, -1]] if name == "cosine" else outline
    assert np.allclose(metric.between(center[None], edge), 0.4)


@pytest.mark.parametrize(
    ("data", "k", "name"),
    [
        ("moons", 1, "euclidean"),
        ("spirals", 2, "manhattan"),
        ("iris", 7, "chebyshev"),
        ("xor", 30, "euclidean"),
        ("blobs", 5, "cosine"),
    ],
)
def test_regions_show_the_true_vote(data, k, name):
    scene = make_scene(Recipe(data, classes=3))
    index, (left, right, bottom, top) = Index(scene.points, get_metric(name)), scene.bounds
    regions = knn_regions(index, scene.labels, k, MAJORITY, scene.bounds)
    height, width = regions.winner.shape
    rows, columns = np.random.default_rng(0).integers(0, (height, width), (5000, 2)).T
    x, y = np.linspace(left, right, width)[columns], np.linspace(bottom, top, height)[rows]
    exact = vote(index.search(np.column_stack([x, y]), k), scene.labels, 3)
    agree = regions.winner[rows, columns] == np.where(exact.tied, TIE, exact.winner)
    assert agree.mean() > 0.99
    assert np.abs(regions.share[rows, columns] - exact.shares.max(axis=1)).mean() < 0.01


def test_a_tiny_island_is_not_missed():
    around = [Edit("add", x=2.26 + dx, y=2.51 + dy, label=1) for dx, dy in 0.02 * np.eye(2)]
    around += [edit._replace(x=4.52 - edit.x, y=5.02 - edit.y) for edit in around]
    scene = make_scene(Recipe("grid")).edited([*around, Edit("add", x=2.26, y=2.51, label=2)])
    regions = knn_regions(Index(scene.points), scene.labels, 1, MAJORITY, scene.bounds)
    assert (regions.winner == 2).any()


def test_balanced_classes_tie_everywhere_at_k_equal_n():
    scene = make_scene(Recipe("moons"))
    regions = knn_regions(Index(scene.points), scene.labels, 100, MAJORITY, scene.bounds)
    assert (regions.winner == TIE).all()
