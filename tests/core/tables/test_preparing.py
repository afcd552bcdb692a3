import numpy as np
import pandas as pd
import pytest

from knn_core.tables import columns
from knn_core.tables.dataset import prepare, treatment
from knn_core.tables.notes import TableError
from knn_core.tables.reading.table import Table
from knn_core.tables.samples import SAMPLES, load_sample

RANDOM = np.random.default_rng(0)


def test_ids_and_the_like_are_left_out_and_it_is_said():
    frame = pd.DataFrame(
        {
            "n": RANDOM.permutation(60) + 1,
            "PassengerId": RANDOM.integers(0, 10**6, 60),
            "name": [f"person {n}" for n in range(60)],
            "day": ["2024-01-31", "2024-02-01"] * 30,
            "site": ["north"] * 60,
            "paid": RANDOM.choice(10**5, 60, replace=False),
            "store_id": [1, 2, 3] * 20,
            "y": ["a", "b"] * 30,
            "remark": [np.nan] * 60,
        }
    )
    described = columns.describe(frame)
    assert columns.propose_target(described) == "y"
    features = columns.propose_features(described, "y")
    assert features == ["paid", "store_id"]
    dataset = prepare(Table(frame, np.arange(60)), "y", features, False)
    assert [treatment(dataset, described[name]) for name in frame.columns[:5]] == [
        "Left out: it looks like a row number.",
        "Left out: it looks like an ID.",
        "Left out: it has 60 different texts, like names or IDs.",
        "Left out: it holds dates.",
        "Left out: it has one value only.",
    ]


def test_a_counting_column_is_kept_when_there_is_no_other():
    described = columns.describe(pd.DataFrame({"x": range(9), "y": RANDOM.random(9)}))
    assert columns.propose_features(described, "y") == ["x"]


@pytest.mark.parametrize("name", SAMPLES)
def test_proposals_for_the_samples(name):
    frame = load_sample(name).frame
    described = columns.describe(frame)
    target = columns.propose_target(described)
    assert [*columns.propose_features(described, target), target] == list(frame.columns)
    assert columns.propose_regression(described[target], len(frame)) == (name == "Diabetes")
    assert columns.propose_scaling(frame, list(frame.columns[:-1])) == "standard"


def test_pixels_are_not_standardized_and_digits_are_classes():
    frame = pd.DataFrame(RANDOM.integers(0, 256, (40, 784))).add_prefix("c")
    assert columns.propose_scaling(frame, list(frame.columns)) == "none"
    assert columns.propose_scaling(frame * 1.5, list(frame.columns)) == "standard"
    frame.insert(0, "label", np.arange(40) % 10)
    described = columns.describe(frame)
    assert columns.propose_target(described) == "label"
    assert not columns.propose_regression(described["label"], 40)


def test_what_was_done_to_each_column_is_said(dataset_of, mixed):
    frame = mixed(0)
    dataset = dataset_of(frame)
    done = {name: treatment(dataset, c) for name, c in columns.describe(frame).items()}
    assert done["large"] == "Used as a number."
    assert done["small"].endswith(
        f"{frame['small'].isna().sum()} blanks with the training rows’ mean."
    )
    assert done["member"].startswith("Encoded “no” as 0 and “yes” as 1.")
    assert done["color"].startswith("Encoded as 3 0/1 columns")
    assert dataset.width == 6


def test_rows_that_are_left_out_are_named(dataset_of):
    dataset = dataset_of({"x": [1, 2, np.nan, 4, 5, 6, 7], "y": [0, np.nan, 1, 0, 1, 0, 1]})
    assert dataset.rows.tolist() == [0, 3, 4, 5, 6]
    assert dataset.blank_rows.tolist() == [1]
    assert dataset.class_names == ["0", "1"]
    assert [note.text for note in dataset.notes[:2]] == [
        "Left out 1 row with no target (row 3).",
        "Left out 1 row with no features (row 4).",
    ]


@pytest.mark.parametrize(
    ("frame", "regression", "cause"),
    [
        ({"y": range(9)}, False, "at least one feature"),
        ({"x": range(4), "y": range(4)}, False, "at least 5 rows"),
        ({"x": range(6), "y": list("ababab")}, True, "Regression needs numbers"),
        ({"x": range(101), "y": range(101)}, False, "limit is 100 classes"),
        ({"x": [1e200] * 6, "y": range(6)}, True, "too large"),
        ({"x": list(map(str, range(2001))), "y": 0}, True, "each category.*2,000 columns"),
        ({"x": [str(n % 1001) for n in range(10_000)], "y": 0}, True, "8,000,000 cells"),
    ],
)
def test_refusals_name_the_cause(dataset_of, frame, regression, cause):
    with pytest.raises(TableError, match=cause):
        dataset_of(frame, regression)
