import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from knn_core import KNNClassifier, KNNRegressor

METRICS = [{"metric": name} for name in ("euclidean", "manhattan", "chebyshev", "cosine")]
METRICS.append({"p": 3})


@parametrize_with_checks([KNNClassifier(), KNNRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda d: np.exp(-d)])
@pytest.mark.parametrize("metric", METRICS, ids=str)
@pytest.mark.parametrize("width", [3, 20])
def test_answers_match_scikit_learn(width, metric, weights):
    random = np.random.default_rng(0)
    x, queries = random.normal(size=(2, 300, width))
    labels, targets = random.integers(0, 3, 300), random.normal(size=(300, 2))
    options = {"n_neighbors": 6, "weights": weights, **metric}
    ours, theirs = (
        kind(**options).fit(x, labels) for kind in (KNNClassifier, KNeighborsClassifier)
    )
    means = [kind(**options).fit(x, targets) for kind in (KNNRegressor, KNeighborsRegressor)]
    for rows in (queries, None):
        np.testing.assert_allclose(ours.kneighbors(rows), theirs.kneighbors(rows), atol=1e-9)
        np.testing.assert_array_equal(ours.predict(rows), theirs.predict(rows))
        np.testing.assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows))
        np.testing.assert_allclose(*(model.predict(rows) for model in means))


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
def test_the_graph_matches_scikit_learn(mode):
    x, y = load_wine(return_X_y=True)
    models = (kind(3).fit(x, y) for kind in (KNNClassifier, KNeighborsClassifier))
    np.testing.assert_allclose(*(model.kneighbors_graph(mode=mode).toarray() for model in models))


def test_a_grid_search_over_a_pipeline_matches_scikit_learn():
    x, y = load_wine(return_X_y=True, as_frame=True)
    scores = []
    for model in KNNClassifier(), KNeighborsClassifier():
        step = type(model).__name__.lower()
        grid = {f"{step}__n_neighbors": np.array([1, 5, 15]), f"{step}__p": [1, 2]}
        search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=3).fit(x, y)
        scores.append(search.cv_results_["mean_test_score"])
    np.testing.assert_array_equal(*scores)


def test_a_data_frame_keeps_its_column_names_through_a_pickle():
    frame = pd.DataFrame({"size": [1, 2, 9], "weight": [0.5, 0.6, 4.0]})
    model = pickle.loads(pickle.dumps(KNNClassifier(1).fit(frame, ["cat", "cat", "dog"])))
    assert model.predict(frame).tolist() == ["cat", "cat", "dog"]
    assert model.explain(frame.iloc[2]).prediction == "dog"
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["weight", "size"]])


@pytest.mark.parametrize("ties", ["lowest", "nearest", "shrink", "random"])
def test_an_explanation_agrees_with_the_prediction(ties):
    random = np.random.default_rng(1)
    x, queries = random.integers(0, 12, (2, 400, 2))
    model = KNNClassifier(4, ties=ties).fit(x, random.integers(0, 3, 400))
    explained = [model.explain(query) for query in queries[:60]]
    assert [one.prediction for one in explained] == model.predict(queries)[:60].tolist()
    assert any(one.tied for one in explained)


def test_a_regression_is_explained_by_its_neighbors():
    why = KNNRegressor(2, weights="distance").fit([[0], [4], [9]], [10, 30, 90]).explain([1])
    assert (why.neighbors.tolist(), why.labels.tolist()) == ([0, 1], [10, 30])
    assert why.prediction == pytest.approx(15)


def test_bytes_do_not_wrap_around():
    x = np.array([[0], [16]], np.uint8)
    assert KNNClassifier(2).fit(x, [0, 1]).kneighbors(x)[0].tolist() == [[0, 16], [0, 16]]


def test_equal_distances_go_to_the_lower_row_and_the_explanation_says_so():
    why = KNNClassifier(1).fit([[1, 0], [0, 1]], ["b", "a"]).explain([0, 0])
    assert (why.prediction, why.neighbors.tolist(), why.equally_near.tolist()) == ("b", [0], [1])


@pytest.mark.parametrize(("ties", "winner"), [("lowest", "a"), ("nearest", "b")])
def test_a_tied_vote_is_called_a_tie(ties, winner):
    why = KNNClassifier(2, ties=ties).fit([[1], [2]], ["b", "a"]).explain([0])
    assert (why.prediction, why.tied) == (winner, True)


@pytest.mark.parametrize("metric", METRICS, ids=str)
def test_an_exact_match_takes_the_whole_vote(metric):
    x = np.random.default_rng(2).normal(size=(500, 30)) + 100
    labels = np.array(["cat", "dog"])[np.arange(500) % 2]
    model = KNNClassifier(weights="distance", **metric).fit(x, labels)
    assert (model.kneighbors(x)[0][:, 0] == 0).all()
    assert (model.predict_proba(x).max(axis=1) == 1).all()
    np.testing.assert_array_equal(model.predict(x), labels, strict=True)


def test_leaving_one_out_counts_a_twin_but_not_the_row():
    model = KNNClassifier(1).fit([[0], [0], [5]], ["a", "b", "c"])
    assert model.predict(None).tolist() == ["b", "a", "a"]
    with pytest.raises(ValueError, match="n_neighbors=3 is more than the 2 rows"):
        model.kneighbors(n_neighbors=3)


def test_one_class_a_constant_column_and_a_zero_vector():
    model = KNNClassifier(2, weights="distance", metric="cosine")
    model.fit([[0, 0], [1, 0], [2, 0]], [7, 7, 7])
    assert model.predict_proba([[0, 0], [1, 1]]).tolist() == [[1], [1]]


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize(
    ("options", "queries", "message"),
    [
        ({"n_neighbors": 0}, [[0, 0]], "got 0"),
        ({"n_neighbors": 2.5}, [[0, 0]], "got 2.5"),
        ({"n_neighbors": 7}, [[0, 0]], "n_neighbors=7 is more than the 6"),
        ({"weights": "heavy"}, [[0, 0]], "'heavy'"),
        ({"metric": "nearby"}, [[0, 0]], "'nearby'"),
        ({}, [[np.nan, 0]], "NaN"),
        ({}, [[np.inf, 0]], "infinity"),
        ({}, np.empty((0, 2)), "0 sample"),
        ({}, [[0, 0, 0]], "3 features"),
    ],
)
def test_bad_input_is_named(kind, options, queries, message):
    with pytest.raises(ValueError, match=message):
        kind(**options).fit(np.eye(6, 2), [0, 1] * 3).predict(queries)
