"""Every metric and kind of input, against scikit-learn and against a plain exhaustive search."""

import pickle
import threading

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import neighbors
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import knn_core
from knn_core import KNeighborsTransformer, KNNClassifier, KNNRegressor, NearestNeighbors
from knn_core.metrics import REGISTRY, Definition

NAMES = {name for names in neighbors.VALID_METRICS.values() for name in names}
OPTIONS = {"seuclidean": {"V": np.array([1, 4])}, "mahalanobis": {"VI": np.eye(2) + 1}}


def manhattan(a, b, scale=1):
    return scale * abs(a - b).sum()


def assert_exhaustive(found, table):
    order = np.argsort(table, axis=1, kind="stable")[:, : found.indices.shape[1]]
    np.testing.assert_array_equal(found.indices, order)
    np.testing.assert_allclose(found.distances, np.take_along_axis(table, order, axis=1))


def sparse_rows(count, seed, width=60):
    """Few whole numbers, with twins and empty rows."""
    random = np.random.default_rng(seed)
    rows = random.integers(1, 4, (count, width)) * (random.random((count, width)) < 0.04)
    rows[count // 2] = rows[1]
    return rows


@parametrize_with_checks([NearestNeighbors(), KNeighborsTransformer()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
@pytest.mark.parametrize("count", [40, 1100])
@pytest.mark.parametrize("name", sorted(NAMES - {"precomputed", "pyfunc"}))
def test_every_name_gives_scikit_learns_distances(name, count):
    width = 2 if name in ("haversine", *OPTIONS) else 12
    x, queries = np.random.default_rng(0).normal(size=(2, count, width)).clip(-0.3, 1.2) + 0.3
    options = {"metric": name, "metric_params": OPTIONS.get(name), "n_neighbors": 4}
    if name not in neighbors.VALID_METRICS["brute"]:
        options["algorithm"] = "ball_tree"
    elif name == "braycurtis":
        options["algorithm"] = "brute"  # It is no true metric, so their tree misses neighbors.
    ours, theirs = (
        kind(**options).fit(x) for kind in (NearestNeighbors, neighbors.NearestNeighbors)
    )
    expected = theirs.kneighbors(queries[:20])[0]
    np.testing.assert_allclose(ours.kneighbors(queries[:20])[0], expected, atol=1e-7)


@pytest.mark.parametrize("count", [50, 1200])
@pytest.mark.parametrize(
    ("metric", "options"),
    [("hamming", {}), ("canberra", {}), ("sqeuclidean", {}), ("minkowski", {"w": [1, 4, 1]})],
)
def test_equal_distances_go_to_the_lower_row(metric, options, count):
    x = np.random.default_rng(1).integers(0, 2, (count, 3))
    model = NearestNeighbors(n_neighbors=7, metric=metric, metric_params=options).fit(x)
    table = cdist(x, x, metric, **options)
    assert_exhaustive(model.kneighbors(x), table)
    np.fill_diagonal(table, np.inf)
    assert_exhaustive(model.kneighbors(), table)


@pytest.mark.parametrize("algorithm", ["auto", "ball_tree"])
def test_a_function_gets_its_options_and_whole_rows(algorithm):
    x = np.random.default_rng(2).integers(0, 256, (40, 3), dtype=np.uint8)
    model = NearestNeighbors(metric=manhattan, metric_params={"scale": 2}, algorithm=algorithm)
    assert_exhaustive(model.fit(x).kneighbors(x), 2 * cdist(x, x, "cityblock"))


def test_a_function_may_be_negative_and_no_metric():
    x = np.random.default_rng(3).normal(size=(70, 3))
    model = NearestNeighbors(metric=lambda a, b: -a @ b).fit(x)
    assert_exhaustive(model.kneighbors(x), -x @ x.T)


def test_an_undefined_distance_is_the_farthest():
    model = NearestNeighbors(n_neighbors=2, metric="correlation").fit([[5, 5], [2, 1]])
    found = model.kneighbors([[1, 2]])
    assert (found.indices.tolist(), found.distances.round(9).tolist()) == ([[1, 0]], [[2, np.inf]])


def test_one_entry_in_the_registry_adds_a_metric(monkeypatch):
    first_column = Definition(lambda a, b: abs(a[:, :1] - b[:, 0]))
    monkeypatch.setitem(REGISTRY, "first_column", first_column)
    x = np.random.default_rng(4).normal(size=(3000, 3))
    model = KNNClassifier(metric="first_column").fit(x, np.arange(3000) % 2)
    assert_exhaustive(model.kneighbors(x[:200]), abs(x[:200, :1] - x[:, 0]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_sparse_rows_give_what_dense_rows_give(metric, seed):
    x, queries = sparse_rows(150, seed), sparse_rows(30, seed + 9)
    dense = NearestNeighbors(n_neighbors=9, metric=metric).fit(x)
    model = NearestNeighbors(n_neighbors=9, metric=metric).fit(sparse.coo_array(x))
    for rows in (None, queries, sparse.csc_matrix(queries)):
        found, expected = model.kneighbors(rows), dense.kneighbors(rows)
        np.testing.assert_allclose(found.distances, expected.distances, atol=1e-15)
        if metric != "cosine":  # Rounding may part equal angles.
            np.testing.assert_array_equal(found.indices, expected.indices)


@pytest.mark.parametrize(
    ("metric", "offset"), [("cosine", 0), ("euclidean", 0), ("euclidean", 2e9)]
)
def test_a_sparse_row_is_at_exactly_zero_from_itself_alone(metric, offset):
    x = sparse.random(80, 500, 0.03, "lil", random_state=0)
    x[:, 0] = offset
    x = x.tocsr()
    x.data, x.indices = x.data[::-1].copy(), x.indices[::-1].copy()  # Unsorted, as TF-IDF is.
    x.indptr = x.nnz - x.indptr[::-1]
    x.has_sorted_indices = False
    before = x.indices.copy()
    found = NearestNeighbors(n_neighbors=3, metric=metric).fit(x).kneighbors(x)
    assert (found.distances[:, 0] == 0).all()
    assert_exhaustive(found, cdist(x.toarray(), x.toarray(), metric).round(13))
    np.testing.assert_array_equal(x.indices, before)


def test_sparse_rows_and_graphs_are_explained():
    x, y = sparse.csr_matrix(sparse_rows(40, 0)), np.arange(40) % 3
    model = KNNClassifier(3).fit(x, y)
    graph = KNeighborsTransformer(n_neighbors=3).fit_transform(x)
    on_graph = KNNClassifier(3, metric="precomputed").fit(graph, y)
    for row in range(10):
        expected = model.predict(x[row])[0]
        assert model.explain(x[row]).prediction == expected
        assert model.explain(sparse.coo_array(x[row].toarray()[0])).prediction == expected
        assert on_graph.explain(graph[[row]]).prediction == expected


def test_several_outputs_match_scikit_learn_and_are_explained():
    random = np.random.default_rng(5)
    x, y = random.normal(size=(60, 3)), random.choice(["a", "bb", "c"], (60, 2))
    ours, theirs = KNNClassifier().fit(x, y), neighbors.KNeighborsClassifier().fit(x, y)
    np.testing.assert_array_equal(ours.predict(x), theirs.predict(x), strict=True)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x))
    assert [ours.explain(x[0], i).prediction for i in (0, 1)] == ours.predict(x)[0].tolist()


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed", manhattan])
def test_changing_the_data_after_fit_changes_nothing(metric, form):
    rows = sparse_rows(20, 6) / 3
    if metric == "precomputed":
        rows = KNeighborsTransformer(n_neighbors=19).fit_transform(rows + np.eye(20, 60))
        rows = rows.toarray() if form is np.array else rows
    x, queries, y = form(rows.copy()), form(rows.copy()), np.arange(20.0)
    model = KNNRegressor(3, metric=metric).fit(x, y)
    expected = pickle.loads(pickle.dumps(model)).predict(queries), model.predict(None)
    (x.data if sparse.issparse(x) else x)[:] = 1
    y[:] = 0
    np.testing.assert_array_equal((model.predict(queries), model.predict(None)), expected)


def test_precomputed_distances_are_checked():
    table = pairwise_distances(np.arange(6)[:, None])
    model = KNNClassifier(2, metric="precomputed").fit(table, [0, 1] * 3)
    assert_exhaustive(model.kneighbors(table), table)
    for bad, message in [(table[:, :4], "needs 6"), (-table, "Negative"), (table * np.nan, "NaN")]:
        with pytest.raises(ValueError, match=message):
            model.predict(bad)


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize(
    ("weights", "message"),
    [(np.zeros_like, "zero weights"), (lambda d: d * np.nan, "NaN"), (np.ravel, "shape")],
)
def test_weights_that_give_no_answer_are_refused(kind, weights, message):
    model = kind(2, weights=weights).fit([[0], [1], [9]], [2, 2, 1])
    for ask in (model.predict, model.explain):
        with pytest.raises(ValueError, match=message):
            ask([[0]])


def test_shrinking_to_neighbors_with_no_weight_picks_a_class_that_has_some():
    model = KNNClassifier(3, ties="shrink", weights=lambda d: np.where(d == 1, 0, 1))
    assert model.fit([[1], [2], [2], [9]], [3, 2, 1, 0]).predict([[0]]).tolist() == [2]


@pytest.mark.parametrize("random_state", [None, np.random.RandomState(0)])
def test_a_drawn_seed_holds_until_the_next_fit(random_state):
    x = np.arange(200)[:, None]
    model = KNNClassifier(2, ties="random", random_state=random_state)
    first = model.fit(x, x[:, 0] % 2).predict(x)
    np.testing.assert_array_equal(model.predict(x), first)
    assert (model.fit(x, x[:, 0] % 2).predict(x) != first).any()


@pytest.mark.parametrize("metric", ["euclidean", "hamming", "canberra"])
def test_one_job_starts_no_thread(metric, monkeypatch):
    x = np.random.default_rng(7).normal(size=(3000, 3))
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda t: (started.append(t), start(t)))
    KNNClassifier(metric=metric, n_jobs=1).fit(x, np.arange(3000) % 2).predict(x)
    assert started == []


def test_a_tutorial_needs_only_the_other_import():
    x = np.random.default_rng(8).normal(size=(90, 4))
    grid = {
        "kneighborsclassifier__n_neighbors": [1, 7],
        "kneighborsclassifier__algorithm": ["auto", "ball_tree", "kd_tree", "brute"],
    }
    scores = []
    for module in (knn_core, neighbors):
        model = make_pipeline(module.KNeighborsClassifier(n_jobs=-1, leaf_size=10))
        search = GridSearchCV(model, grid, cv=2).fit(x, x[:, 0] > 0)
        scores.append(search.cv_results_["mean_test_score"])
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_jobs": 0}, "n_jobs"),
        ({"algorithm": "fast"}, "'fast'"),
        ({"leaf_size": 0}, "leaf_size"),
        ({"metric": "seuclidean"}, "needs 'V'"),
        ({"metric": "cosine", "metric_params": {"w": [1, 1]}}, "no 'w'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(**options).fit(np.eye(6, 2), [0, 1] * 3)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_large_and_small_sparse_work_agree(metric, monkeypatch):
    x = sparse.random(200, 300, 0.1, "csr", random_state=0)
    model = NearestNeighbors(metric=metric).fit(x)
    monkeypatch.setattr("knn_core.general.sparse._WORTH_COMPILING", np.inf)
    expected = model.kneighbors()
    monkeypatch.setattr("knn_core.general.sparse._WORTH_COMPILING", 0)
    np.testing.assert_allclose(model.kneighbors(), expected, rtol=1e-14)


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "manhattan"])
def test_repeated_sparse_entries_add_up(metric):
    words = np.random.default_rng(9).integers(0, 12, 30 * 6)
    counts = sparse.csr_matrix((np.ones(180), words, range(0, 181, 6)), (30, 100))
    found = NearestNeighbors(metric=metric).fit(counts).kneighbors(counts)
    table = np.sort(pairwise_distances(counts.toarray(), metric=metric))
    np.testing.assert_allclose(found.distances, table[:, :5], atol=1e-12)
