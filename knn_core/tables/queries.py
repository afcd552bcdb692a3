"""Rows to predict, from the table itself or from a second file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.arrays import Ints
from knn_core.tables.dataset import Dataset, encode
from knn_core.tables.labels import label_key
from knn_core.tables.notes import Note, TableError, count, name_rows, quote, some
from knn_core.tables.reading.limits import check_size
from knn_core.tables.reading.numbers import looks_numeric
from knn_core.tables.reading.table import Table


@dataclass(frozen=True, eq=False)
class Queries:
    """Some `rows` of a table, and their features as the dataset encodes them."""

    table: Table
    rows: Ints
    values: pd.DataFrame
    notes: list[Note]


def own_rows(dataset: Dataset, rows: Ints) -> Queries:
    """Return rows of the dataset's own table."""
    return _queries(dataset.table, rows, dataset.values.take(rows), [])


def other_rows(dataset: Dataset, table: Table) -> Queries:
    """Return the rows of another table. Its columns may come in any order and any case."""
    check_size(len(table.frame), dataset.width, "Once encoded, the second file")
    notes: list[Note] = []
    cells = _matching(dataset, table.frame, notes)
    for feature in dataset.features:
        column = cells[feature.name]
        if not feature.categories and not pd.api.types.is_numeric_dtype(column):
            cells[feature.name] = _as_numbers(column, table.row_numbers)
    values = encode(pd.DataFrame(cells, copy=False), dataset.features)
    for name, column in cells.items():
        unknown = column[values[name].isna()].dropna().unique()
        if len(unknown):
            listed = some([quote(label) for label in unknown], 3)
            text = f"Took {listed} as missing: the first table has no such category."
            notes.append(Note(text, name, caution=True))
    return _queries(table, np.arange(len(values)), values, notes)


def _queries(table: Table, rows: Ints, values: pd.DataFrame, notes: list[Note]) -> Queries:
    blank = values.isna().to_numpy()
    empty = blank.all(axis=1)
    if empty.all():
        raise TableError("No row to predict has a value in any of the features.")
    if empty.any():
        where = name_rows(table.row_numbers[rows[empty]].tolist())
        notes.append(Note(f"No prediction for {where}: every feature is blank.", caution=True))
        rows, values = rows[~empty], values[~empty]
    if filled := int(blank[~empty].sum()):
        notes.append(Note(f"Filled {count(filled, 'blank cell')} from the training rows."))
    return Queries(table, rows, values, notes)


def _matching(dataset: Dataset, frame: pd.DataFrame, notes: list[Note]) -> dict[str, pd.Series]:
    """Find each feature by name or, in a file with no names, by position."""
    wanted = [feature.name for feature in dataset.features]
    known = list(dataset.table.frame.columns)
    if all(name == f"column {number}" for number, name in enumerate(frame.columns, 1)):
        for names in (
            known,
            [name for name in known if name != dataset.target],
            [name for name in known if name in wanted],
        ):
            if len(names) == frame.shape[1]:
                notes.append(Note(f"Took the columns in order as {some(list(map(quote, names)))}."))
                return {name: frame.iloc[:, names.index(name)] for name in wanted}
        raise TableError(
            f"The second file has no column names, and its {frame.shape[1]} columns do not match "
            f"the first table’s {len(known)}. Add a row of names."
        )
    spellings: dict[str, list[str]] = {}
    for name in frame.columns.difference(known, sort=False):
        spellings.setdefault(_name_key(name), []).append(name)
    found = {
        name: [name] if name in frame.columns else spellings.get(_name_key(name), [])
        for name in wanted
    }
    if absent := [quote(name) for name, matches in found.items() if len(matches) != 1]:
        raise TableError(
            f"The second file needs one column for each feature, and lacks {some(absent)}."
        )
    return {name: frame[matches[0]] for name, matches in found.items()}


def _name_key(name: str) -> str:
    return label_key(name).replace("_", "")


def _as_numbers(column: pd.Series, row_numbers: Ints) -> pd.Series:
    """Take digits such as 007 as numbers after all, and refuse anything else."""
    present = column.dropna()
    others = present[~present.str.fullmatch("[0-9]+")]
    if others.empty:
        return column.astype(np.float64)
    row = next((row for row, cell in others.items() if not looks_numeric(cell)), others.index[0])
    raise TableError(
        f"Column {quote(column.name)} must hold numbers, as it does in the first table, but row "
        f"{row_numbers[row]} has {quote(column[row])}."
    )
