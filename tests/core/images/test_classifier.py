import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier

from knn_core.images import METHODS, ImageKNN

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def models(train):
    return {name: ImageKNN(name).fit(*train) for name in METHODS}


@pytest.fixture(params=METHODS)
def model(request, models):
    return models[request.param]


def test_each_rung_beats_the_one_below(models, unseen):
    scores = {name: model.score(*unseen) for name, model in models.items()}
    assert scores["pixels"] < scores["deskewed"] <= scores["tangent"] < scores["deformation"]
    assert min(scores["deformation"], scores["learned"]) >= 0.98


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_pixels_match_scikit_learn(train, unseen, metric):
    ours = ImageKNN("pixels", 5, weights="distance", metric=metric).fit(*train)
    theirs = KNeighborsClassifier(5, weights="distance", metric=metric)
    theirs.fit(train[0].reshape(-1, 784).astype(float), train[1])
    queries = unseen[0][:60]
    flat = queries.reshape(-1, 784).astype(float)
    np.testing.assert_allclose(ours.kneighbors(queries).distances, theirs.kneighbors(flat)[0])
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(flat))


@pytest.mark.parametrize("method", METHODS)
def test_neighbors_are_those_of_an_exhaustive_search(method, train, unseen):
    images, queries = train[0][:50], unseen[0][:5]
    model = ImageKNN(method).fit(images, train[1][:50])
    distances, found = model.distances(queries, images), model.kneighbors(queries, 50)
    np.testing.assert_array_equal(found.indices, np.argsort(distances, kind="stable"))
    np.testing.assert_allclose(found.distances, np.sort(distances), rtol=1e-5)


def test_a_smaller_k_is_the_start_of_a_larger_one(model, unseen):
    few, many = model.kneighbors(unseen[0][:20], 3), model.kneighbors(unseen[0][:20], 50)
    np.testing.assert_array_equal(few.indices, many.indices[:, :3])


def test_explanations_agree_with_predictions_on_any_thread(model, train, unseen):
    queries = unseen[0][:12]
    with ThreadPoolExecutor(4) as pool:
        explanations = list(pool.map(model.explain, queries))
    assert [why.prediction for why in explanations] == model.predict(queries).tolist()
    np.testing.assert_array_equal(
        [why.neighbors for why in explanations], model.kneighbors(queries).indices
    )
    np.testing.assert_array_equal(explanations[0].image, queries[0])
    np.testing.assert_array_equal(
        explanations[0].neighbor_images, train[0][explanations[0].neighbors]
    )


def test_a_fitted_image_is_at_distance_zero(model, train):
    why = model.explain(train[0][1234])
    assert (why.neighbors[0], why.distances[0]) == (1234, 0)


@pytest.mark.parametrize("method", METHODS)
def test_equal_distances_go_to_the_lower_row(method, train):
    why = ImageKNN(method, 1).fit(train[0][[1, 0, 0, 0]], list("abcd")).explain(train[0][0])
    assert (why.prediction, why.equally_near.tolist()) == ("b", [2, 3])


def test_blank_and_full_images_get_finite_distances(model):
    extremes = np.zeros((4, 28, 28), dtype=np.uint8)
    extremes[1], extremes[2, 0, 0], extremes[3, 27] = 255, 255, 255
    assert np.isfinite(model.kneighbors(extremes).distances).all()


@pytest.mark.parametrize("rows", [slice(280, 300), slice(0, 20), [7, 150, 3]])
@pytest.mark.parametrize("method", METHODS)
def test_held_out_neighbors_equal_a_fit_without_those_rows(method, rows, train):
    images, labels = train[0][:300], train[1][:300]
    rest = np.delete(np.arange(300), rows)
    expected = ImageKNN(method).fit(images[rest], labels[rest]).kneighbors(images[rows], 6)
    found = ImageKNN(method).fit(images, labels).held_out_neighbors(rows, 6)
    np.testing.assert_array_equal(found.indices, rest[expected.indices])
    np.testing.assert_allclose(found.distances, expected.distances)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (8, 8), (13, 40)])
@pytest.mark.parametrize("method", ["pixels", "deskewed", "tangent", "deformation"])
def test_other_sizes_work(method, shape):
    images = np.random.default_rng(0).integers(0, 256, (6, *shape))
    assert not ImageKNN(method).fit(images, [0, 1] * 3).kneighbors(images).distances[:, 0].any()


@pytest.mark.parametrize("convert", [lambda x: x / 255, lambda x: x * 1.0, lambda x: x.tolist()])
def test_gray_levels_may_come_in_other_types(models, unseen, convert):
    expected = models["deskewed"].kneighbors(unseen[0][:3])
    np.testing.assert_array_equal(models["deskewed"].kneighbors(convert(unseen[0][:3])), expected)


def test_shares_of_the_vote_match_scikit_learn(train, unseen):
    ours = ImageKNN("pixels", 5, weights="distance").fit(X=train[0], y=train[1])
    theirs = KNeighborsClassifier(5, weights="distance").fit(train[0].reshape(-1, 784), train[1])
    queries = unseen[0][:40]
    expected = theirs.predict_proba(queries.reshape(-1, 784))
    np.testing.assert_allclose(ours.predict_proba(X=queries), expected)
    assert ours.score(X=queries, y=ours.predict(X=queries)) == 1


def test_the_largest_share_is_the_prediction(model, unseen):
    shares = model.predict_proba(unseen[0][:20])
    np.testing.assert_array_equal(shares.argmax(axis=1), model.predict(unseen[0][:20]))


def test_neighbors_are_not_said_to_be_from_mnist():
    images = np.random.default_rng(0).integers(0, 256, (4, 5, 5))
    assert ImageKNN(n_neighbors=2).fit(images, [0, 1] * 2).explain(images[0]).sources == (
        "training",
        "training",
    )


def test_fit_shares_the_callers_images(model, train):
    assert np.shares_memory(model.images_, train[0])


def test_progress_rises_to_one(model, train, unseen):
    fitting, searching = [], []
    clone(model).fit(train[0][:300], train[1][:300], fitting.append)
    model.kneighbors(unseen[0][:40], progress=searching.append)
    for heard in (fitting, searching):
        assert heard == sorted(heard)
        assert heard[-1] == pytest.approx(1)


def test_a_pickled_model_answers_the_same(model, unseen):
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.kneighbors(unseen[0][:3]), model.kneighbors(unseen[0][:3]))


@pytest.mark.parametrize(
    ("options", "images", "labels", "message"),
    [
        ({"method": "magic"}, np.zeros((2, 4, 4)), [0, 1], "'magic'"),
        ({"n_neighbors": 2.5}, np.zeros((2, 4, 4)), [0, 1], "2.5"),
        ({"weights": "heavy"}, np.zeros((2, 4, 4)), [0, 1], "'heavy'"),
        ({"method": "tangent", "metric": "far"}, np.zeros((2, 4, 4)), [0, 1], "'far'"),
        ({"method": "learned"}, np.zeros((2, 4, 4)), [0, 1], "28x28"),
        ({}, np.zeros((2, 16)), [0, 1], r"\(2, 16\)"),
        ({}, np.zeros((0, 4, 4)), [], r"\(0, 4, 4\)"),
        ({}, np.full((2, 4, 4), np.nan), [0, 1], "NaN"),
        ({}, np.full((2, 4, 4), 300), [0, 1], "300"),
        ({}, np.zeros((2, 4, 4)), [0], "2 labels"),
    ],
)
def test_bad_fits_name_the_cause(options, images, labels, message):
    with pytest.raises(ValueError, match=message):
        ImageKNN(**options).fit(images, labels)


def test_bad_queries_name_the_cause(models, unseen):
    with pytest.raises(NotFittedError):
        ImageKNN().explain(unseen[0][0])
    with pytest.raises(ValueError, match=r"\(27, 28\)"):
        models["pixels"].predict(unseen[0][:, 1:])
    with pytest.raises(ValueError, match="n_neighbors=2001"):
        models["pixels"].explain(unseen[0][0], 2001)
    with pytest.raises(ValueError, match="n_neighbors=500"):
        models["tangent"].kneighbors(unseen[0], 500)
    with pytest.raises(ValueError, match="not all"):
        models["pixels"].held_out_neighbors(slice(None))


def test_heavy_libraries_load_only_on_demand():
    code = """
import os, sys, knn_core.images, knn_core.datasets.fashion
before = dict(os.environ)
assert not {"numba", "keras", "jax"} & set(sys.modules)
knn_core.images.read_drawing([[(0, 0), (0, 9)]])
assert not {"keras", "jax", "onnxruntime"} & set(sys.modules)
assert all(os.environ.get(name) == before.get(name) for name in ("KERAS_BACKEND", "JAX_PLATFORMS"))
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
