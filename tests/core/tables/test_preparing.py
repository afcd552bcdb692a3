import numpy as np
import pytest

from knn_core.tables import columns
from knn_core.tables.dataset import treatment
from knn_core.tables.notes import TableError


def test_what_was_done_to_each_column_is_said(dataset_of, mixed):
    frame = mixed(0)
    dataset = dataset_of(frame)
    done = {name: treatment(dataset, c, {}) for name, c in columns.describe(frame).items()}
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
