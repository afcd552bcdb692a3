import numpy as np
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import get_scorer, precision_recall_fscore_support
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from knn_core.evaluation import confusion
from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.tables import measures
from knn_core.tables.dataset import prepare
from knn_core.tables.notes import TableError
from knn_core.tables.reading.table import load_table
from knn_core.tables.rivals import assess_rivals, rival_models
from knn_core.tables.samples import load_sample
from knn_core.tables.scoring import assess, baseline, split_rows
from knn_core.tables.space import SCALERS, distance_shares
from knn_core.tables.splits import ByValue, EndRows, RandomShare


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
            assert result.test_scores()[k - 1] == pytest.approx(expected)
        assert result.score == pytest.approx(expected)
    dummy = DummyRegressor() if regression else DummyClassifier()
    expected = cross_val_score(dummy, x, y, cv=split.folds, scoring=scoring)
    assert baseline(dataset, split).validation.scores[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("scaling", ["standard", "min-max"])
def test_an_outlier_in_the_test_rows_changes_nothing_else(dataset_of, mixed, scaling):
    frame = mixed(1, regression=True)
    split = split_rows(dataset_of(frame, True))
    before = assess(dataset_of(frame, True), split, scaling)["uniform"]
    frame.loc[split.test[0], ["small", "y"]] = 1e9
    after = assess(dataset_of(frame, True), split, scaling)["uniform"]
    assert np.array_equal(before.validation.scores, after.validation.scores)
    assert np.array_equal(before.test.dots[:, 1:], after.test.dots[:, 1:])
    assert before.test.dots[before.k, 0] != after.test.dots[before.k, 0]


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


def test_class_scores():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 40))
    expected = precision_recall_fscore_support(
        truth, predicted, labels=range(4), average=None, zero_division=np.nan
    )
    found = measures.class_scores(confusion(truth, predicted, 4), list("abcd"))
    assert np.allclose(found[["precision", "recall", "F1", "rows"]].T, expected, equal_nan=True)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("rare", ["a", "z"])
def test_thresholds_and_roc_equal_scikit_learns(dataset_of, weights, rare):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 2))
    y = np.where(x[:, 0] + random.normal(size=300) > 1.5, rare, "m")
    dataset = dataset_of({"p": x[:, 0], "q": x[:, 1], "y": y})
    assert dataset.class_names[dataset.positive] == rare
    assert measures.propose_measure(dataset.y, regression=False) == measures.BALANCED
    split = split_rows(dataset)
    result, truth = assess(dataset, split, "none")[weights], y[split.test]
    for k in (1, 4, 10):
        oracle = KNeighborsClassifier(k, weights=weights).fit(x[split.train], y[split.train])
        shares = oracle.predict_proba(x[split.test])[:, dataset.positive]
        assert result.test.rocs[k - 1].area == pytest.approx(
            metrics.roc_auc_score(truth == rare, shares)
        )
        for threshold in (5, 25, 30, 50, 95):
            predicted = np.where(shares > threshold / 100, rare, "m")
            if threshold == 50:
                predicted = oracle.predict(x[split.test])
            judged = result.judged_by(measures.F1, threshold)
            assert np.array_equal(judged.matrix(k), metrics.confusion_matrix(truth, predicted))
            assert judged.test_scores()[k - 1] == pytest.approx(
                metrics.f1_score(truth, predicted, pos_label=rare)
            )


@pytest.mark.parametrize(
    ("measure", "scoring"),
    [
        (measures.BALANCED, "balanced_accuracy"),
        (measures.F1, "f1_macro"),
        (measures.RMSE, "neg_root_mean_squared_error"),
        (measures.R2, "r2"),
    ],
)
def test_other_measures_and_the_rivals_on_the_same_folds(dataset_of, mixed, measure, scoring):
    regression = measure in (measures.RMSE, measures.R2)
    frame = mixed(7, regression)[["small", "large", "y"]].dropna()
    dataset = dataset_of(frame, regression)
    split = split_rows(dataset, 3, test=RandomShare(30), folds=3)
    assert (len(split.folds), len(split.test)) == (3, len(frame) * 3 // 10)
    knn = KNeighborsRegressor(1) if regression else KNeighborsClassifier(1)
    results = {"kNN": assess(dataset, split)["uniform"], **assess_rivals(dataset, split)}
    for name, model in {"kNN": knn, **rival_models(regression)}.items():
        oracle = make_pipeline(StandardScaler(), model)
        expected = cross_val_score(oracle, dataset.x(), dataset.y, cv=split.folds, scoring=scoring)
        assert results[name].judged_by(measure).validation.scores[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("test", "rows"),
    [
        (EndRows(3), [7, 9]),
        (EndRows(2, first=True), [0, 1]),
        (ByValue("year", 2003), [6, 7]),
        (ByValue("year", 2003, or_more=True), [6, 7, 9]),
        (ByValue("y", "b"), [1, 3, 5, 7, 9]),
    ],
)
def test_chosen_test_rows_count_as_the_file_does(dataset_of, test, rows):
    dataset = dataset_of({"year": np.arange(10) // 2 + 2000, "y": [*"abababab", np.nan, "b"]})
    split = split_rows(dataset, test=test)
    assert dataset.rows[split.test].tolist() == rows
    assert sorted([*split.train, *split.test]) == list(range(9))


@pytest.mark.parametrize(
    ("test", "cause"),
    [(EndRows(50), "0 training rows"), (ByValue("x", 99), "“x” is 99 leaves 0 test rows")],
)
def test_test_rows_that_leave_nothing_are_refused(dataset_of, test, cause):
    with pytest.raises(TableError, match=cause):
        split_rows(dataset_of({"x": range(10), "y": list("ab" * 5)}), test=test)


def test_row_order_does_not_decide_the_score(files):
    dataset = prepare(load_table(files / "sorted_ties.csv"), "outcome", ["travel"], False)
    for seed in range(5):
        assert assess(dataset, split_rows(dataset, seed))["uniform"].score == 0.75
    in_file_order = split_rows(dataset, shuffle_ties=False)
    assert assess(dataset, in_file_order)["uniform"].test_scores()[24] == 0.25
