"""Read a table as people save them, and say what that took."""

import warnings
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Array, Ints, Progress, part_of
from knn_core.tables.labels import read_labels
from knn_core.tables.notes import Note, TableError, quote
from knn_core.tables.reading.cells import Cells, Format, Source, file_bytes, read_cells
from knn_core.tables.reading.layout import Layout, data_rows, find_layout
from knn_core.tables.reading.limits import check_size
from knn_core.tables.reading.numbers import Numbers, Style, read_numbers, usual_mark

__all__ = ["TARGET", "UNUSED", "Format", "Table", "compact", "load_table", "read_table"]

TARGET, UNUSED = "declared target", "declared unused"
"""Keys in a frame's `attrs`, for the columns that its file marks so."""


@dataclass(frozen=True, eq=False)
class Table:
    """A file's data, and what was done to read it.

    Attributes:
        frame: Columns of numbers or of text, with NaN where a cell is missing.
        row_numbers: Where each row stands in the file, as a spreadsheet numbers it.
        form: The sheet, or the separator and encoding, that it was read with.
        sheets: The visible sheets of a workbook.
        readings: Where the encoding is open to doubt, some letters in each that is likely.
        styles: How each column of numbers was written. A second file is read the same way.
    """

    frame: pd.DataFrame
    row_numbers: Ints
    notes: list[Note] = field(default_factory=list)
    form: Format = field(default_factory=Format)
    sheets: list[str] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)
    styles: dict[str, Style] = field(default_factory=dict)


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a text file or a workbook, given its path or an open file.

    The options are found from the file unless given. A file that is ambiguous, damaged or too
    large raises a `ValueError` that names the cause. Whatever was dropped or guessed at comes
    as a warning.

    >>> import io
    >>> read_table(io.BytesIO(b"Prices\\n\\nitem;price\\ntea;1.200,5\\njam;?\\n"))
      item   price
    0  tea  1200.5
    1  jam     NaN
    """
    table = load_table(source, Format(sheet, header, decimal, separator, encoding))
    for note in table.notes:
        if note.caution:
            warnings.warn(str(note), stacklevel=2)
    return table.frame


def load_table(
    source: Source, form: Format | None = None, progress: Progress | None = None
) -> Table:
    """Read a file as `read_table` does, and keep the notes on it."""
    cells = read_cells(file_bytes(source), form or Format(), part_of(progress, 0, 0.6))
    try:
        return _table(cells, part_of(progress, 0.6, 1))
    except TableError as error:
        error.sheets = cells.sheets
        raise
    finally:
        pa.default_memory_pool().release_unused()


def compact(table: Table) -> None:
    """Hold each column in the smallest type that fits. Pixels and categories take a byte."""
    for name, column in table.frame.items():
        if pd.api.types.is_integer_dtype(column):
            kind = "unsigned" if column.min() >= 0 else "integer"
            table.frame[name] = pd.to_numeric(column, downcast=kind)
        elif not pd.api.types.is_numeric_dtype(column) and column.nunique() < len(column) / 2:
            table.frame[name] = column.astype("category")


def named_columns(
    cells: Cells, layout: Layout, body: Ints, notes: list[Note], keep_blank: bool = False
) -> dict[str, tuple[int, pa.Array]]:
    """Return each column's place and cells, under a name of its own. This empties the grid.

    A column with no name and no cells is dropped, unless `keep_blank`.
    """
    columns: dict[str, tuple[int, pa.Array]] = {}
    taken = set(layout.names)
    for place, given in enumerate(layout.names[: len(cells.grid.columns)]):
        texts = cells.grid.columns.pop(0).take(body).combine_chunks()
        if not (given or keep_blank or _has_text(texts)):
            continue
        name = stem = given or f"column {len(columns) + 1}"
        copy = 1
        while name in columns or (name != given and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        if given and name != given:
            notes.append(Note(f"Renamed, as another column is called {quote(given)}.", name))
        columns[name] = place, texts
    return columns


def _has_text(texts: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(texts), "")).as_py())


def _table(cells: Cells, progress: Progress | None) -> Table:
    layout = find_layout(cells)
    notes = [*cells.notes, *layout.notes]
    body = data_rows(cells.grid, layout, notes)
    check_size(len(body), len(cells.grid.columns))
    rows = cells.grid.numbers[body]
    written = named_columns(cells, layout, body, notes)
    names = {place: name for name, (place, _) in written.items()}
    categorical = cells.declared.categorical if cells.declared else set()
    numbers: dict[str, Numbers] = {}
    for done, name in enumerate(names.values()):
        if progress:
            progress(done / len(names))
        place, texts = written[name]
        column = read_numbers(texts, name, rows)
        # Two codes are as far apart as numbers as they are as categories. Three are not.
        if column and not (place in categorical and pd.Series(column.values).nunique() > 2):
            numbers[name] = column
            del written[name]
    columns, styles = _settle(numbers, cells.form, notes)
    na_is_blank = any(column.has_na for column in numbers.values())
    for name, (_, texts) in written.items():
        columns[name], said = read_labels(texts, name, na_is_blank)
        notes += said
    frame = pd.DataFrame({name: columns[name] for name in names.values()}, copy=False)
    if cells.declared:
        if cells.declared.target in names:
            frame.attrs[TARGET] = names[cells.declared.target]
        frame.attrs[UNUSED] = [names[place] for place in sorted(cells.declared.unused & set(names))]
    return Table(frame, rows, notes, cells.form, cells.sheets, cells.readings, styles)


def _settle(
    numbers: dict[str, Numbers], form: Format, notes: list[Note]
) -> tuple[dict[str, Array | pd.Series], dict[str, Style]]:
    """Decide numbers that read two ways: by the option, their column, the file, the separator."""
    in_file = set().union(*(column.marks for column in numbers.values()))
    values, styles = {}, {}
    for name, column in numbers.items():
        mark = form.decimal or column.proven_mark(in_file) or usual_mark(column, form.separator)
        values[name] = column.settle(mark)
        styles[name] = Style(mark, column.unit)
        notes += column.notes
    return values, styles
