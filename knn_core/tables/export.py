"""Results as tables, and tables as CSV in which no cell can run as a formula."""

import csv
import io
import re
from collections.abc import Container

import numpy as np
import pandas as pd

from knn_core.tables.dataset import Dataset
from knn_core.tables.model import Model, Predictions
from knn_core.tables.notes import TableError
from knn_core.tables.splits import Split

_FORMULA = re.compile(r"^(?=\s*['=+\-@＝＋－＠]|[\t\r\n])")  # noqa: RUF001
_SIGNED_NUMBER = re.compile(r" *[+-]([0-9.,]+([eE][+-]?[0-9]+)? ?%?)? *")


def inert(text: object) -> str:
    """Put an apostrophe before text that a spreadsheet could take for a formula.

    Text that starts with an apostrophe gets one too, so removing one always undoes this.

    >>> print(inert("=1+1"), inert("1+1"), inert("-1.5"))
    '=1+1 1+1 -1.5
    """
    if _SIGNED_NUMBER.fullmatch(str(text)):
        return str(text)
    return _FORMULA.sub("'", str(text))


def inert_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Make a table's names and text `inert`. Whole numbers stay whole beside a blank."""
    columns = {}
    for name, cells in frame.items():
        if not pd.api.types.is_numeric_dtype(cells):
            cells = cells.map({text: inert(text) for text in cells.dropna().unique()})
        elif cells.hasnans and (cells.dropna() % 1 == 0).all() and cells.abs().max() < 2**53:
            cells = cells.astype("Int64")
        columns[inert(name)] = cells
    return pd.DataFrame(columns, copy=False)


def safe_csv(frame: pd.DataFrame) -> bytes:
    """Return CSV that Excel opens as UTF-8, with no live formulas."""
    file = io.BytesIO()
    # Text is quoted so that a program that splits at semicolons finds no new cell inside it.
    inert_table(frame).to_csv(file, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)
    return file.getvalue()


def prediction_table(
    dataset: Dataset, predictions: Predictions, most: int | None = None
) -> pd.DataFrame:
    """Return the first `most` rows, each after its row number and its prediction, if it has one.

    A last column holds the remarks, if there are any.
    """
    queries = predictions.queries
    frame = queries.cells(most)
    answers = pd.Series(predictions.answers, index=queries.answerable).reindex(frame.index)
    if any(queries.remarks):
        frame[unused_name("note", frame)] = queries.remarks[:most]
    frame.insert(0, unused_name(f"predicted {dataset.target}", frame), answers)
    frame.insert(0, unused_name("row", frame), queries.row_numbers[:most])
    return frame


def neighbor_table(model: Model, predictions: Predictions) -> pd.DataFrame:
    """Return a line for each neighbor of each predicted row, nearest first."""
    if predictions.found is None:
        raise TableError("There are too many neighbors to list. Use fewer rows or a smaller k.")
    (distances, indices), queries = predictions.found, predictions.queries
    total, k = indices.shape
    columns = {
        "row": queries.row_numbers[queries.answerable].repeat(k),
        "rank": np.tile(np.arange(1, k + 1), total),
        "neighbor row": model.row_numbers[indices.ravel()],
        "distance": distances.ravel(),
    }
    if (target := model.dataset.target) is not None:
        columns[f"neighbor’s {target}"] = model.dataset.labels(model.y[indices.ravel()])
    return pd.DataFrame(columns)


def split_table(dataset: Dataset, split: Split) -> pd.DataFrame:
    """Return the features, the target and, last, each row's part: "test", "fold 1" and so on.

    A row that a large table's fold does not score has "fold 1, unscored".
    """
    names = [*(feature.name for feature in dataset.features), dataset.target]
    frame = dataset.table.frame[names].take(dataset.rows)
    parts = np.full(len(frame), "test", dtype=object)
    for fold, held in enumerate(split.scored_rows):
        parts[split.train[split.fold_of == fold]] = f"fold {fold + 1}, unscored"
        parts[held] = f"fold {fold + 1}"
    frame.insert(len(names), unused_name("part", frame), parts)
    return frame


def unused_name(name: str, taken: Container[str]) -> str:
    """Return a name for a new column."""
    while name in taken:
        name += "_"
    return name
