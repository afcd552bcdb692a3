import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import get_scorer, precision_recall_fscore_support
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.tables.dataset import prepare
from knn_core.tables.samples import load_sample
from knn_core.tables.scoring import assess, baseline, class_scores, r_squared, split_rows
from knn_core.tables.space import SCALERS, distance_shares


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(
    ("scaling", "scaler", "metric"),
    [
        ("none", "passthrough", "euclidean"),
        ("standard", StandardScaler(), "euclidean"),
        ("standard", StandardScaler(), "cosine"),
        ("min-max", MinMaxScaler(), "manhattan"),
    ],
)
def test_scores_equal_a_pipeline_on_the_same_folds(
    dataset_of, mixed, scaling, scaler, metric, regression
):
    frame = mixed(len(scaling), regression)
    dataset = dataset_of(frame, regression)
    split = split_rows(dataset)
    x, y = frame.drop(columns="y"), frame["y"]
    texts = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="if_binary"))
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), scaler), ["small", "large"]), (texts, ["color", "member"])
    )
    knn = KNeighborsRegressor if regression else KNeighborsClassifier
    scoring = "neg_mean_absolute_error" if regression else "accuracy"
    for weights, result in assess(dataset, split, scaling, get_metric(metric)).items():
        for k in (4, result.k):
            oracle = make_pipeline(columns, knn(k, weights=weights, metric=metric))
            expected = cross_val_score(oracle, x, y, cv=split.folds, scoring=scoring)
            assert result.validation.scores[:, k - 1] == pytest.approx(expected)
        oracle.fit(x.iloc[split.train], y.iloc[split.train])
        expected = get_scorer(scoring)(oracle, x.iloc[split.test], y.iloc[split.test])
        assert result.score == pytest.approx(expected)
    dummy = DummyRegressor() if regression else DummyClassifier()
    expected = cross_val_score(dummy, x, y, cv=split.folds, scoring=scoring).mean()
    assert baseline(dataset, split.folds) == pytest.approx(expected)


@pytest.mark.parametrize("scaling", ["standard", "min-max"])
def test_an_outlier_in_the_test_rows_changes_nothing_else(dataset_of, mixed, scaling):
    frame = mixed(1, regression=True)
    split = split_rows(dataset_of(frame, True))
    before = assess(dataset_of(frame, True), split, scaling)["uniform"]
    frame.loc[split.test[0], ["small", "y"]] = 1e9
    after = assess(dataset_of(frame, True), split, scaling)["uniform"]
    assert np.array_equal(before.validation.scores, after.validation.scores)
    assert np.array_equal(before.predicted[1:], after.predicted[1:])
    assert before.predicted[0] != after.predicted[0]


def test_a_sorted_table_is_shuffled_and_stratified_and_a_rare_class_is_reported(dataset_of):
    labels = ["a"] * 50 + ["b"] * 25 + ["c"] * 2
    dataset = dataset_of({"x": np.arange(77.0), "y": labels})
    split = split_rows(dataset)
    assert "“c” (2)" in str(dataset.notes[0])
    assert np.bincount(dataset.y[split.test]).tolist()[:2] == [10, 5]
    assert np.ptp(np.diff(split.test)) > 1
    for fit, held in split.folds:
        assert np.bincount(dataset.y[held]).tolist()[:2] == [8, 4]
        assert sorted([*fit, *held, *split.test]) == list(range(77))
    assert assess(dataset, split)["uniform"].score > 0.9


@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_one_class_a_constant_column_and_zero_vectors(dataset_of, scaling, metric):
    dataset = dataset_of({"x": [0] * 5, "none": [np.nan] * 5, "t": ["k"] * 5, "y": ["a"] * 5})
    assert "one class only" in dataset.notes[0].text
    for result in assess(dataset, split_rows(dataset), scaling, get_metric(metric)).values():
        assert result.score == 1
    assert np.isfinite(distance_shares(dataset, scaling, get_metric(metric))).all()


def test_past_the_budget_a_sample_is_scored_against_all_other_rows(dataset_of, mixed):
    dataset = dataset_of(mixed(0, rows=6_000))
    split = split_rows(dataset, budget=1)
    assert (split.scored, len(split.test), len(split.train)) == (1_000, 1_000, 5_000)
    for fit, held in split.folds:
        assert len(fit) == 4_000
        assert len({*fit, *held, *split.test}) == 5_200
    done = []
    assess(dataset, split, progress=done.append)
    assert done == sorted(done)
    assert done[-1] == pytest.approx(1)


def test_on_wine_scaling_is_the_lesson():
    table = load_sample("Wine")
    dataset = prepare(table, "cultivar", list(table.frame.columns[:-1]), False)
    unscaled, scaled = (distance_shares(dataset, s, EUCLIDEAN) for s in ("none", "standard"))
    assert dataset.features[unscaled.argmax()].name == "proline"
    assert unscaled.max() > 0.85 > 0.12 > scaled.max()
    split = split_rows(dataset)
    before, after = (assess(dataset, split, s)["uniform"] for s in ("none", "standard"))
    assert after.validation.mean.max() > before.validation.mean.max() + 0.15


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("euclidean", [9, 16, 2]), ("manhattan", [3, 4, 2]), ("chebyshev", [0, 1, 0])],
)
def test_shares_of_a_distance_worked_by_hand(dataset_of, metric, expected):
    columns = {"a": [0, 3] * 3 + [0], "b": [0, 4] * 3 + [0], "c": list("pqpqpqr")}
    dataset = dataset_of({**columns, "y": [0] * 6 + [np.nan]})
    shares = distance_shares(dataset, "none", get_metric(metric))
    assert shares == pytest.approx(np.array(expected) / sum(expected))


def test_class_scores_and_r_squared():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 40))
    expected = precision_recall_fscore_support(
        truth, predicted, labels=range(4), average=None, zero_division=np.nan
    )
    found = class_scores(truth, predicted, list("abcd"))[["precision", "recall", "F1", "rows"]]
    assert np.allclose(found.T, expected, equal_nan=True)
    assert r_squared(np.array([1.0, 3.0]), np.array([1.0, 2.0])) == 0.5
    assert r_squared(np.array([2.0, 2.0]), np.array([1.0, 2.0])) is None
