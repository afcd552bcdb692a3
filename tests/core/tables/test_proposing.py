import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from knn_core.tables import propose
from knn_core.tables.reading.table import load_table
from knn_core.tables.samples import SAMPLES, load_sample


@pytest.fixture
def random():
    return np.random.default_rng(0)


def unnamed(*parts):
    frame = pd.DataFrame(np.column_stack(parts))
    return frame.set_axis([f"column {n + 1}" for n in frame.columns], axis=1)


def test_ids_and_the_like_are_left_out_with_a_reason(random):
    frame = pd.DataFrame(
        {
            "n": random.permutation(60) + 1,
            "PassengerId": random.integers(0, 10**6, 60),
            "name": [f"person {n}" for n in range(60)],
            "day": ["2024-01-31", "2024-02-01"] * 30,
            "site": ["north"] * 60,
            "Sample code number": [*random.choice(10**4, 57, replace=False), 5, 5, 5],
            "paid": random.choice(10**5, 60, replace=False),
            "store_id": [1, 2, 3] * 20,
            "y": ["a", "b"] * 30,
            "remark": [np.nan] * 60,
        }
    )
    proposal = propose(frame)
    assert (proposal.target, proposal.features) == ("y", ["paid", "store_id"])
    assert list(proposal.left_out.values()) == [
        "it looks like a row number",
        "it looks like an ID",
        "it has 60 different texts, like names or IDs",
        "it holds dates",
        "it has one value only",
        "it looks like an ID",
        "it is empty",
    ]


def test_a_column_is_kept_when_there_is_no_other(random):
    assert propose(pd.DataFrame({"x": range(9), "y": random.random(9)})).features == ["x"]
    x = random.random(50)
    assert propose(pd.DataFrame({"x": x, "y": 2 * x})).features == ["x"]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_keep_every_feature(name):
    frame = load_sample(name).frame
    proposal = propose(frame)
    assert [*proposal.features, proposal.target] == list(frame.columns)
    assert (proposal.regression, proposal.scaling) == (name == "Diabetes", "standard")


def test_iris_keeps_its_petals_even_where_they_part_two_species():
    frame = load_sample("Iris").frame
    for species in frame["species"].unique():
        assert propose(frame[frame["species"] != species]).leaks == []


@pytest.mark.parametrize(
    ("name", "target", "features"),
    [
        ("label_first.csv", "kind", ["width", "height"]),
        ("leak.csv", "class", ["size"]),
        ("repeated_id.data", "column 3", ["column 2"]),
        ("three_header_rows.tab", "kind", ["size", "colour"]),
        ("sorted_ties.csv", "outcome", ["travel"]),
        ("houses.xlsx", "Price", ["Area", "Beds", "Town", "Tax rate", "Garden"]),
    ],
)
def test_files(files, name, target, features):
    proposal = propose(load_table(files / name).frame)
    assert (proposal.target, proposal.features) == (target, features)


def test_what_an_orange_header_declares_wins(tmp_path):
    rows = "".join(f"{n % 3}\t{n % 4}.5\t{n % 5}\t{n % 2}\n" for n in range(12))
    (tmp_path / "t.tab").write_text(f"a\tb\tc\tlabel\nd\tc\tc\td\n\tclass\tmeta\t\n{rows}")
    proposal = propose(load_table(tmp_path / "t.tab").frame)
    assert (proposal.target, proposal.features) == ("b", ["a", "label"])


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_digits, datasets.load_iris])
def test_with_no_names_the_classes_are_found_at_either_end(load):
    x, y = load(return_X_y=True)
    assert propose(unnamed(y, x)).target == "column 1"
    assert propose(unnamed(x, y)).target == f"column {x.shape[1] + 1}"


def test_a_first_column_of_categories_that_nothing_predicts_is_a_feature(random):
    x, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    assert propose(unnamed(random.integers(3, size=len(y)), x, y)).target == "column 12"


def test_pixels_are_not_the_target_and_not_standardized(files, random):
    proposal = propose(load_table(files / "pixels_no_header.csv").frame)
    assert (proposal.target, proposal.scaling, proposal.regression) == ("column 1", "none", False)
    amounts = pd.DataFrame(random.integers(0, 256, (40, 785)) * 1.5).add_prefix("c")
    assert propose(amounts).scaling == "standard"


@pytest.mark.parametrize("seed", range(5))
def test_leaks_of_several_kinds_are_left_out_and_strong_features_stay(seed):
    random = np.random.default_rng(seed)
    today = random.normal(size=400)
    up = today > 0
    frame = pd.DataFrame(
        {
            "strong": today + random.normal(0, 0.3, 400),
            "today": today,
            "word": np.where(up ^ (np.arange(400) == 7), "rise", "fall"),
            "bonus": np.where(up, random.random(400), np.nan),
            "weekday": random.integers(5, size=400),
            "target": np.where(up, "Up", "Down"),
        }
    ).sort_values("target")
    assert propose(frame).leaks == ["today", "word", "bonus"]
    amounts = frame[["strong", "today"]].assign(price=np.exp(frame["today"]))
    assert propose(amounts).left_out == {"today": "alone, it all but gives “price” away"}


def test_any_frame_and_a_given_target(random):
    frame = pd.DataFrame({0: random.random(30), 1: random.random(30) > 0.5})
    frame[2] = pd.Categorical(random.choice(["a", "b"], 30))
    assert (propose(frame).target, propose(frame, 0).features) == (2, [1, 2])
    with pytest.raises(ValueError, match="no column “z”"):
        propose(frame, "z")
