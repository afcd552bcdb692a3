"""A second file: every row of it, with its cells as written, read by the first one's ways."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from knn_core.arrays import Bools, Ints, Progress
from knn_core.tables.labels import label_key, tidy
from knn_core.tables.notes import Note, TableError
from knn_core.tables.reading import encodings, workbooks
from knn_core.tables.reading.cells import Cells, Format, Source, file_bytes, read_cells
from knn_core.tables.reading.layout import (
    NO_ROWS,
    Layout,
    data_rows,
    find_layout,
    is_total,
    name_row_labels,
)
from knn_core.tables.reading.limits import HEAD_ROWS, check_size
from knn_core.tables.reading.table import Table, named_columns


@dataclass(frozen=True, eq=False)
class SecondFile:
    """Rows that have not been made into numbers.

    Attributes:
        columns: The text of each column's cells.
        row_numbers: Where each row stands in the file.
        totals: Which rows add up the others, and so are not cases to predict.
        named: Whether the file has column names.
    """

    columns: dict[str, pa.Array]
    row_numbers: Ints
    totals: Bools
    named: bool
    notes: list[Note]
    form: Format
    sheets: list[str]
    readings: dict[str, str]

    def as_written(self, most: int | None = None) -> pd.DataFrame:
        """Return the first `most` rows as text."""
        columns = {name: cells[:most] for name, cells in self.columns.items()}
        if self.sheets:
            columns = {name: workbooks.as_stored(cells) for name, cells in columns.items()}
        return pd.DataFrame({name: cells.to_pandas() for name, cells in columns.items()})


def load_second(
    source: Source, first: Table, form: Format | None = None, progress: Progress | None = None
) -> SecondFile:
    """Read a file whose columns are those of `first`, or some of them."""
    data = file_bytes(source)
    cells = read_cells(data, _with_encoding(form or Format(), data, first), progress)
    try:
        return _second_file(cells, first)
    except TableError as error:
        error.sheets = cells.sheets
        raise


def name_key(name: str) -> str:
    """Return what is left of a column's name without its case, spaces and underscores."""
    return label_key(name).replace("_", "")


def _with_encoding(form: Format, data: bytes, first: Table) -> Format:
    """Take the first file's encoding wherever this one's would be a guess."""
    if form.encoding or not first.readings or workbooks.is_workbook(data):
        return form
    if encodings.is_guess(encodings.find_encoding(data)):
        return replace(form, encoding=first.form.encoding)
    return form


def _second_file(cells: Cells, first: Table) -> SecondFile:
    grid, layout = cells.grid, _layout(cells, first)
    notes = [*cells.notes, *layout.notes]
    body = data_rows(grid, layout, notes)
    filled = grid.numbers[body]
    below = grid.numbers[layout.start - 1] if layout.start else filled[0]
    blanks = grid.blank_numbers[grid.blank_numbers > below]
    if cells.sheets or np.sum(blanks > filled[-1]) > HEAD_ROWS:
        blanks = blanks[blanks < filled[-1]]  # Those are a spreadsheet's padding.
    numbers = np.union1d(filled, blanks)
    check_size(len(numbers), len(grid.columns), "The second file")
    totals = np.zeros(len(numbers), dtype=bool)
    if len(body) > 2 and is_total(grid.rows(body[-1], body[-1] + 1)[0]):
        totals[numbers == filled[-1]] = True
    places = pa.array(np.searchsorted(filled, numbers), mask=~np.isin(numbers, filled))
    named = any(layout.names)
    # With no names, a blank column still has to hold the place of those after it.
    written = named_columns(cells, layout, body, notes, keep_blank=not named)
    columns = {name: texts.take(places).fill_null("") for name, (_, texts) in written.items()}
    return SecondFile(
        columns, numbers, totals, named, notes, cells.form, cells.sheets, cells.readings
    )


def _layout(cells: Cells, first: Table) -> Layout:
    """Find the names, and take every row under them for data, however odd it looks."""
    grid = cells.grid
    if cells.declared:
        return find_layout(cells)
    known = set(map(name_key, first.frame.columns))
    rows = grid.rows(0, HEAD_ROWS)
    matches = [len(known.intersection(map(name_key, row))) for row in rows]
    if cells.form.header is not False and max(matches):
        top = matches.index(max(matches))
        if top + 1 == len(grid):
            raise TableError(NO_ROWS)
        layout = Layout(top, [tidy(name) for name in rows[top]], top + 1, len(grid), [])
        return name_row_labels(cells, layout)
    first_has_names = not all(name.startswith("column ") for name in first.frame.columns)
    if cells.form.header or (cells.form.header is None and first_has_names and len(grid) > 1):
        found = find_layout(cells)
        if found.header is not None:
            return Layout(found.header, found.names, found.header + 1, len(grid), [])
    return Layout(None, [""] * len(grid.columns), 0, len(grid), [])
