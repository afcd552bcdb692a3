import csv
import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from knn_core.metrics import EUCLIDEAN
from knn_core.tables import model as model_module
from knn_core.tables.dataset import prepare
from knn_core.tables.export import neighbor_table, prediction_table, safe_csv
from knn_core.tables.model import Model
from knn_core.tables.notes import TableError
from knn_core.tables.picture import picture_of
from knn_core.tables.queries import other_rows, own_rows, with_test_file
from knn_core.tables.reading.cells import Format
from knn_core.tables.reading.second_file import load_second
from knn_core.tables.reading.table import load_table
from knn_core.tables.scoring import assess, split_rows
from knn_core.tables.splits import EndRows

PETS = {
    "Body size": [1.0, 2, 3, 10, 11, 12, 2.4],
    "coat": ["short", "short", "long", "long", "long", "long", "short"],
    "y": ["cat", "cat", "cat", "dog", "dog", "dog", np.nan],
}


def predict(dataset, source, k=1, scaling="none"):
    second = load_second(io.StringIO(source) if isinstance(source, str) else source, dataset.table)
    return Model(dataset, scaling, EUCLIDEAN).predict(other_rows(dataset, second), k, "uniform")


def downloaded(dataset, predictions):
    text = safe_csv(prediction_table(dataset, predictions)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text)))


def prepared(source, target, features):
    source = io.StringIO(source) if isinstance(source, str) else source
    return prepare(load_table(source), target, features, regression=True)


@pytest.fixture
def houses(files):
    return prepared(files / "houses.xlsx", "Price", ["Area", "Beds", "Town", "Tax rate", "Garden"])


@pytest.mark.parametrize("regression", [False, True])
def test_scores_predictions_and_explanations_agree(dataset_of, mixed, regression):
    dataset = dataset_of(mixed(2, regression), regression)
    split = split_rows(dataset)
    result = assess(dataset, split)["distance"]
    model = Model(dataset, "standard", EUCLIDEAN, split.train)
    queries = own_rows(dataset, dataset.rows[split.test])
    answers = model.predict(queries, result.k, "distance").answers
    truth = dataset.labels(dataset.y[split.test])
    score = np.mean(-abs(answers - truth) if regression else answers == truth)
    assert score == pytest.approx(result.score)
    found = (model.nearest(model.place(values), 50) for values in queries.values.to_numpy())
    explained = [model.explain(each, result.k, "distance").prediction for each in found]
    assert explained == (pytest.approx(answers) if regression else answers.tolist())


def test_predictions_follow_the_threshold_as_the_score_does(dataset_of, mixed):
    frame = mixed(2)
    dataset = dataset_of(frame.assign(y=frame["y"] == "a").astype({"y": int}))
    split = split_rows(dataset)
    model = Model(dataset, "standard", EUCLIDEAN, split.train)
    queries = own_rows(dataset, dataset.rows[split.test])
    for threshold in (20, 50, 80):
        answers = model.predict(queries, 10, "uniform", threshold).answers
        matrix = assess(dataset, split)["uniform"].judged_by("F1", threshold).matrix(10)
        assert np.bincount(answers, minlength=2).tolist() == matrix.sum(axis=0).tolist()


def test_a_row_is_not_its_own_neighbor_but_its_twin_is(dataset_of):
    dataset = dataset_of({"x": [5, 1, 5, 8, 2], "y": list("abcde")})
    model = Model(dataset, "none", EUCLIDEAN, np.arange(5))
    for own, twin in ((0, 2), (2, 0)):
        explanation = model.explain(model.nearest(model.space.points[own], 2, own), 2, "uniform")
        assert explanation.neighbors.tolist() == [twin, 3]
        assert explanation.equally_near.tolist() == [4]


def test_rows_like_this_one_need_no_target():
    table = load_table(io.StringIO("name,x\na,1\nb,9\nc,2\nd,7\ne,4\n"))
    model = Model(prepare(table, None, ["x"], regression=False), "none", EUCLIDEAN)
    nearest = model.nearest(np.array([8.5]), 2).indices[0, :2]
    assert table.frame["name"][model.rows[nearest]].tolist() == ["b", "d"]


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
    dataset = dataset_of(PETS)
    predictions = predict(dataset, "Body size,coat,name\n9,curly,a\n,,b\n,,\nbig,long,-1.50\n")
    assert downloaded(dataset, predictions) == [
        ["row", "predicted y", "Body size", "coat", "name", "note"],
        ["2", "dog", "9", "curly", "a", "Filled 1 missing feature."],
        ["3", "", "", "", "b", "No features to predict from."],
        ["4", "", "", "", "", "No features to predict from."],
        ["5", "dog", "big", "long", "-1.50", "Filled 1 missing feature."],
    ]
    said = " ".join(map(str, predictions.queries.notes))
    assert "Took “curly” as missing" in said
    assert "“big”, as missing (row 5)" in said
    assert "No prediction for rows 3, 4" in said


@pytest.mark.parametrize("name", ["second_gaps.csv", "second_first.csv", "second_pct.csv"])
def test_the_download_has_every_row_as_written(houses, files, name):
    written = list(csv.reader(io.StringIO((files / name).read_text())))
    rows = downloaded(houses, predict(houses, files / name))
    assert [row[2:8] for row in rows] == written
    assert [bool(row[1]) for row in rows] == [any(row[1:]) for row in written]


def test_percentages_match_the_fractions_of_a_workbook_either_way(houses, files):
    queries = predict(houses, files / "second_pct.csv").queries
    assert queries.values["Tax rate"].tolist() == [0.05, 0.04, 0.06]
    assert not any(note.caution for note in queries.notes)
    features = ["Größe", "Tax rate", "Town", "Lift", "Ratio"]
    answers = []
    for first, second in product(["flats.csv", "flats.xls"], ["flats.csv", "flats.ods"]):
        flats = prepared(files / first, "Rent", features)
        rows = downloaded(flats, predict(flats, files / second, 3, "standard"))
        assert (rows[1][8], rows[-1][1:3]) == ("1.001", ["", "Total"])
        answers.append([float(row[1]) for row in rows[1:-1]])
    assert answers[1:] == [pytest.approx(answers[0])] * 3


def test_a_second_file_takes_the_first_ones_decimal_mark_unless_it_proves_its_own(files):
    dataset = prepared(files / "tabs1.tsv", "price", ["area", "size"])
    for second in (files / "tabs2.tsv", "area,size\n3.200,5\n2.900,4\n", "3.200\t5\n2.900\t4\n"):
        assert predict(dataset, second).queries.values["area"].tolist() == [3200, 2900]
    queries = predict(dataset, "area\tsize\n3.200\t5.5\n2000\t400\n").queries
    assert queries.values["area"].tolist() == [3.2, 2000]
    assert queries.remarks[0].startswith("“area” is far outside the training range")
    assert queries.remarks[1].startswith("“size” is far outside the training range")


def test_units_and_encodings_of_a_second_file(files):
    dataset = prepared(files / "kg.csv", "height", ["weight"])
    assert predict(dataset, "weight,n\n58,1\n60,2\n").queries.values["weight"].tolist() == [58, 60]
    with pytest.raises(TableError, match="“kg” in the first table, but in “lb”"):
        predict(dataset, "weight,n\n128 lb,1\n")
    first = load_table(files / "gbk.csv", Format(encoding="cp949"))
    assert list(load_second(files / "gbk.csv", first).columns) == list(first.frame.columns)


def test_a_second_labelled_file_is_scored(dataset_of):
    dataset = dataset_of(PETS)
    text = "y,coat,Body size\nCat,short,1\ndog,long,11\n,long,3\ncat,long,12\nfox,long,2\n"
    both = with_test_file(dataset, load_second(io.StringIO(text), dataset.table))
    tested = prepare(both, "y", ["Body size", "coat"], regression=False)
    result = assess(tested, split_rows(tested, test=EndRows(5)))["uniform"]
    assert result.matrix(1).tolist() == [[1, 1, 0], [0, 1, 0], [1, 0, 0]]
    assert "no class “fox”" in both.notes[0].text
    with pytest.raises(TableError, match="lacks “y”"):
        with_test_file(dataset, load_second(io.StringIO("coat,Body size\nlong,1\n"), dataset.table))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,coat\n1,long\n", "lacks “Body size”"),
        ("p,q\n1,long\n2,short\n", "lacks “Body size”, “coat”"),
        ("Body size,coat\nbig,\n", "No row to predict"),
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
