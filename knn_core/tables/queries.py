"""Rows to predict, from the table itself or from a second file."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from knn_core.arrays import Array, Ints
from knn_core.tables.dataset import Dataset, encode
from knn_core.tables.labels import amount
from knn_core.tables.matching import in_first_terms
from knn_core.tables.notes import Note, TableError, count, name_rows, quote
from knn_core.tables.reading.limits import check_size
from knn_core.tables.reading.second_file import SecondFile
from knn_core.tables.reading.table import Table

_FAR = 1.0
"""A value is far outside the training range if it misses it by more than the range is wide."""

_MOST_FLAGGED = 10  # Features. Images could flag hundreds, in every row's remark.


@dataclass(frozen=True, eq=False)
class Queries:
    """Rows in the order of their file. Each is kept, even if it cannot be predicted.

    Attributes:
        source: The file that they are from.
        rows: Their places in it.
        answerable: The places among `rows` of those that can be predicted.
        values: The features of those, as the dataset encodes them.
        remarks: For each row, what to know about its prediction, or "".
    """

    source: Table | SecondFile
    rows: Ints
    answerable: Ints
    values: pd.DataFrame
    remarks: Array
    notes: list[Note]

    @property
    def row_numbers(self) -> Ints:
        """Where each row stands in its file."""
        return self.source.row_numbers[self.rows]

    def cells(self, most: int | None = None) -> pd.DataFrame:
        """Return the first `most` rows, with every column of their file."""
        if isinstance(self.source, SecondFile):
            return self.source.as_written(most)
        return self.source.frame.take(self.rows[:most]).reset_index(drop=True).copy()


def own_rows(dataset: Dataset, rows: Ints) -> Queries:
    """Return rows of the dataset's own table."""
    return _queries(dataset, dataset.table, rows, dataset.encoded(rows), [])


def other_rows(dataset: Dataset, second: SecondFile) -> Queries:
    """Return the rows of a second file. Its columns may come in any order and any case."""
    total = len(second.row_numbers)
    check_size(total, dataset.width, "Once encoded, the second file")
    frame, notes = in_first_terms(dataset, second)
    return _queries(dataset, second, np.arange(total), encode(frame, dataset.features), notes)


def with_test_file(dataset: Dataset, second: SecondFile) -> Table:
    """Return the dataset's columns with the second file's rows at the end, to be tested on."""
    frame, notes = in_first_terms(dataset, second, with_target=True)
    if frame[dataset.target].isna().all():
        raise TableError(f"The second file has no value in {quote(dataset.target)} to test on.")
    values = encode(frame, dataset.features)
    notes += _far_values(dataset, values, second.row_numbers, np.full(len(frame), "", object))
    first = dataset.table
    check_size(len(first.frame) + len(frame), dataset.width, "With the second file, the table")
    return replace(
        first,
        frame=pd.concat([first.frame[list(frame.columns)], frame], ignore_index=True),
        row_numbers=np.concatenate([first.row_numbers, second.row_numbers]),
        notes=notes,
    )


def _queries(
    dataset: Dataset,
    source: Table | SecondFile,
    rows: Ints,
    values: pd.DataFrame,
    notes: list[Note],
) -> Queries:
    numbers, blanks = source.row_numbers[rows], values.isna().to_numpy().sum(axis=1)
    empty = blanks == values.shape[1]
    if empty.all():
        raise TableError("No row to predict has a value in any of the features.")
    remarks = np.full(len(rows), "", dtype=object)
    for filled in np.unique(blanks[(blanks > 0) & ~empty]):
        remarks[blanks == filled] = f"Filled {count(filled, 'missing feature')}. "
    remarks[empty] = "No features to predict from."
    if isinstance(source, SecondFile):
        remarks[source.totals] = "A total of other rows."
    if empty.any():
        where = name_rows(numbers[empty].tolist())
        notes.append(Note(f"No prediction for {where}: no features to go by.", caution=True))
    if filled := int(blanks[~empty].sum()):
        notes.append(Note(f"Filled {count(filled, 'blank cell')} from the training rows."))
    notes += _far_values(dataset, values, numbers, remarks)
    remarks = np.array([remark.strip() for remark in remarks], dtype=object)
    answerable = np.flatnonzero(~empty)
    return Queries(source, rows, answerable, values.iloc[answerable], remarks, notes)


def _far_values(
    dataset: Dataset, values: pd.DataFrame, numbers: Ints, remarks: Array
) -> list[Note]:
    """Return a note for each feature with values far outside its range, and add to `remarks`."""
    notes: list[Note] = []
    for name in (feature.name for feature in dataset.features if not feature.categories):
        known, asked = dataset.known_values(name), values[name].to_numpy()
        if not len(known) or not np.ptp(known):
            continue  # With no range, the feature adds the same to every distance.
        low, high = known.min(), known.max()
        margin = _FAR * (high - low)
        # A slip of units, such as 3.2 for 3,200, can stay within that margin, near zero.
        tiny = (asked > 0) & (asked < low / 10)
        far = (asked < low - margin) | (asked > high + margin) | tiny
        if far.any() and len(notes) < _MOST_FLAGGED:
            outside = f"far outside the training range, {amount(low)} to {amount(high)}"
            where = name_rows(numbers[far].tolist())
            notes.append(Note(f"{amount(asked[far][0])} is {outside} ({where}).", name, True))
            remarks[far] += f"{quote(name)} is {outside}. "
    return notes
