import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from knn_core.metrics import EUCLIDEAN
from knn_core.tables import model as model_module
from knn_core.tables.export import neighbor_table, prediction_table, safe_csv
from knn_core.tables.model import Model
from knn_core.tables.notes import TableError
from knn_core.tables.picture import picture_of
from knn_core.tables.queries import other_rows, own_rows
from knn_core.tables.reading.table import load_table
from knn_core.tables.scoring import assess, split_rows

PETS = {
    "Body size": [1.0, 2, 3, 10, 11, 12, 2.4],
    "coat": ["short", "short", "long", "long", "long", "long", "short"],
    "y": ["cat", "cat", "cat", "dog", "dog", "dog", np.nan],
}


def predict(dataset, text, k=1):
    queries = other_rows(dataset, load_table(io.StringIO(text)))
    return Model(dataset, "none", EUCLIDEAN).predict(queries, k, "uniform")


@pytest.mark.parametrize("regression", [False, True])
def test_scores_predictions_and_explanations_agree(dataset_of, mixed, regression):
    dataset = dataset_of(mixed(2, regression), regression)
    split = split_rows(dataset)
    result = assess(dataset, split)["distance"]
    model = Model(dataset, "standard", EUCLIDEAN, split.train)
    queries = own_rows(dataset, dataset.rows[split.test])
    answers = model.predict(queries, result.k, "distance").answers.tolist()
    assert answers == dataset.labels(result.predicted).tolist()
    points = map(model.place, queries.values.to_numpy())
    explained = [model.explain(point, result.k, "distance").prediction for point in points]
    assert explained == (pytest.approx(answers) if regression else answers)


def test_a_row_is_not_its_own_neighbor_but_its_twin_is(dataset_of):
    model = Model(dataset_of({"x": [5, 1, 5, 8, 2], "y": list("abcde")}), "none", EUCLIDEAN)
    for own, twin in ((0, 2), (2, 0)):
        explanation = model.explain(model.space.points[own], 2, "uniform", own)
        assert explanation.neighbors.tolist() == [twin, 3]
        assert explanation.equally_near.tolist() == [4]


def test_blank_targets_are_predicted_and_listed_by_row_number(dataset_of):
    dataset = dataset_of(PETS)
    model = Model(dataset, "none", EUCLIDEAN)
    predictions = model.predict(own_rows(dataset, dataset.blank_rows), 2, "uniform")
    assert prediction_table(dataset, predictions).iloc[0, :3].tolist() == [8, "cat", 2.4]
    assert neighbor_table(model, predictions).round(3).to_numpy().tolist() == [
        [8, 1, 3, 0.4, "cat"],
        [8, 2, 4, 1.166, "cat"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Body size,coat\n1.5,short\n9,long\n",
        "id;COAT;body_size;row\n1;Short;1,5;x\n2;long;9;y\n",
        "1.5,short\n9,long\n",
        "1.5,short,?\n9,long,?\n",
        "Body size,coat\n001,short\n009,long\n",
    ],
)
def test_a_second_file_is_matched_to_the_features(dataset_of, text):
    predictions = predict(dataset_of(PETS), text)
    assert predictions.answers.tolist() == ["cat", "dog"]
    assert predictions.queries.values["coat"].tolist() == [1, 0]
    assert prediction_table(dataset_of(PETS), predictions).columns.is_unique


def test_what_a_second_file_lacks_is_said(dataset_of):
    predictions = predict(dataset_of(PETS), "Body size,coat,name\n9,curly,a\n,,b\n1,long,c\n")
    assert predictions.answers.tolist() == ["dog", "cat"]
    said = " ".join(map(str, predictions.queries.notes))
    assert "Took “curly” as missing" in said
    assert "No prediction for row 3" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,coat\n1,long\n", "lacks “Body size”"),
        ("Body size,coat\n1,long\nbig,short\n", "row 3 has “big”"),
        ("1,2,3,9\n", "no column names"),
    ],
)
def test_a_second_file_that_does_not_fit_is_refused(dataset_of, text, cause):
    with pytest.raises(TableError, match=cause):
        predict(dataset_of(PETS), text)


def test_many_rows_are_predicted_in_batches_without_listing(dataset_of, mixed, monkeypatch):
    dataset = dataset_of(mixed(3))
    model, queries = Model(dataset, "standard", EUCLIDEAN), own_rows(dataset, dataset.rows)
    whole = model.predict(queries, 3, "uniform")
    monkeypatch.setattr(model_module, "_BATCH", 40)
    assert np.array_equal(model.predict(queries, 3, "uniform").found, whole.found)
    monkeypatch.setattr(model_module, "MAX_LISTED", 100)
    unlisted = model.predict(queries, 3, "uniform")
    assert unlisted.answers.tolist() == whole.answers.tolist()
    with pytest.raises(TableError, match="too many neighbors"):
        neighbor_table(model, unlisted)


@pytest.mark.parametrize("scaling", ["none", "standard", "min-max"])
def test_a_point_leads_back_to_its_row(dataset_of, mixed, scaling):
    model = Model(dataset_of(mixed(4)), scaling, EUCLIDEAN)
    for values in model.dataset.x().dropna().to_numpy()[:10]:
        assert model.space.values_at(model.place(values)) == pytest.approx(values)


def test_pictures(dataset_of, mixed):
    model = Model(dataset_of(mixed(5)), "standard", EUCLIDEAN)
    points, whole = model.space.points, picture_of(model)
    oracle = PCA(2).fit(points)
    assert np.allclose(abs(whole.project(points)), abs(oracle.transform(points)))
    assert whole.variance == pytest.approx(oracle.explained_variance_ratio_.sum())
    assert whole.project(whole.move(points[0], np.array([1, 2]))) == pytest.approx([1, 2])
    pair = picture_of(model, ("member", "small"))
    assert np.array_equal(pair.project(points), points[:, [5, 0]])
    assert not (whole.exact or pair.exact)
    flat = Model(dataset_of(PETS), "standard", EUCLIDEAN)
    assert picture_of(flat, ("coat", "Body size")).exact
    assert not picture_of(flat, ("coat", "coat")).exact


def test_no_cell_of_a_download_is_a_formula():
    texts = ["=1+1", "+a", "-a", "@SUM(A1)", "\t=1", " =1", "'quoted", "a;=1", "plain"]
    data = safe_csv(pd.DataFrame({"=name": texts, "number": -1.5}))
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert header == ["'=name", "number"]
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:-2]] + texts[-2:]
    assert {row[1] for row in rows} == {"-1.5"}
    assert b'"a;=1"' in data
