"""Read a CSV, TSV or XLSX file as people save them, and say what that took."""

import warnings
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Ints, Progress, part_of
from knn_core.tables.labels import read_labels
from knn_core.tables.notes import Note, TableError, quote
from knn_core.tables.reading import text_files, workbooks
from knn_core.tables.reading.grid import Grid, gather
from knn_core.tables.reading.layout import Layout, data_rows, find_layout
from knn_core.tables.reading.limits import MAX_BYTES, MB, check_size
from knn_core.tables.reading.numbers import Numbers, read_numbers

Source = str | PathLike[str] | IO[bytes] | IO[str]


@dataclass(frozen=True)
class Format:
    """How a file is written. What is left as None is found from the file."""

    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise TableError(f"decimal must be '.' or ',', got {self.decimal!r}.")
        if self.separator is not None and len(self.separator) != 1:
            raise TableError(f"separator must be one character, got {self.separator!r}.")


@dataclass(frozen=True, eq=False)
class Table:
    """A file's data, and what was done to read it.

    Attributes:
        frame: Columns of numbers or of text, with NaN where a cell is missing.
        row_numbers: Where each row stands in the file, as a spreadsheet numbers it.
        sheet: Which of a workbook's `sheets` this is.
    """

    frame: pd.DataFrame
    row_numbers: Ints
    notes: list[Note] = field(default_factory=list)
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or XLSX file, given its path or an open file.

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
    data = _bytes(source)
    load = _load_workbook if workbooks.is_workbook(data) else _load_text
    try:
        return load(data, form or Format(), progress)
    finally:
        pa.default_memory_pool().release_unused()


def _load_workbook(data: bytes, form: Format, progress: Progress | None) -> Table:
    rows, name, names = workbooks.open_sheet(data, form.sheet, part_of(progress, 0, 0.6))
    chosen = form.sheet is None and len(names) > 1
    notes = [
        Note(f"Read {quote(name)}, the largest of {len(names)} sheets.", caution=True)
    ] * chosen
    try:
        table = _table(gather(rows), form, notes, progress)
    except TableError as error:
        error.sheets = names
        raise
    return replace(table, sheet=name, sheets=names)


def _load_text(data: bytes, form: Format, progress: Progress | None) -> Table:
    encoding, notes = form.encoding or text_files.find_encoding(data), []
    try:
        separator = form.separator or text_files.find_separator(data, encoding)
        grid = gather(text_files.text_rows(data, encoding, separator, part_of(progress, 0, 0.6)))
    except (UnicodeError, LookupError) as error:
        raise TableError(f"The file is not text in the encoding {quote(encoding)}.") from error
    if form.encoding is None and encoding.startswith("cp"):
        text = f"Read as {text_files.ENCODINGS[encoding]} text."
        notes.append(Note(f"{text} If letters look wrong, choose the encoding.", caution=True))
    return _table(grid, replace(form, separator=separator), notes, progress)


def _table(grid: Grid, form: Format, notes: list[Note], progress: Progress | None) -> Table:
    layout = find_layout(grid, form.header)
    notes += layout.notes
    body = data_rows(grid, layout, notes)
    check_size(len(body), len(grid.columns))
    columns = _columns(grid, layout, body, notes, part_of(progress, 0.6, 1))
    frame = _settle(columns, form.decimal, form.separator, notes)
    return Table(frame, grid.numbers[body], notes)


def _bytes(source: Source) -> bytes:
    if isinstance(source, str | PathLike):
        with Path(source).open("rb") as file:
            return _bytes(file)
    if source.seekable():
        source.seek(0)
    data = source.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TableError(f"The file is larger than {MAX_BYTES // MB} MB, which is the limit.")
    return data.encode() if isinstance(data, str) else data


def _columns(
    grid: Grid, layout: Layout, body: Ints, notes: list[Note], progress: Progress | None
) -> dict[str, Numbers | pd.Series]:
    """Read each column as numbers or as text. This empties the grid, to free its memory."""
    columns: dict[str, Numbers | pd.Series] = {}
    taken, rows = set(layout.names), grid.numbers[body]
    for done, given in enumerate(layout.names):
        if progress:
            progress(done / len(layout.names))
        cells = grid.columns.pop(0).take(body).combine_chunks()
        if not given and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py():
            continue
        name = stem = given or f"column {len(columns) + 1}"
        copy = 1
        while name in columns or (name != given and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        if given and name != given:
            notes.append(Note(f"Renamed, as another column is called {quote(given)}.", name))
        if numbers := read_numbers(cells, name, rows):
            columns[name] = numbers
        else:
            columns[name], merged = read_labels(cells, name)
            notes += merged
    return columns


def _settle(
    columns: dict[str, Numbers | pd.Series],
    decimal: str | None,
    separator: str | None,
    notes: list[Note],
) -> pd.DataFrame:
    """Decide numbers that read two ways: by the option, their column, the file, the separator."""
    numeric = [column for column in columns.values() if isinstance(column, Numbers)]
    in_file = set().union(*(column.marks for column in numeric))
    for column in numeric:
        usual = separator == "," or (separator != ";" and "," not in column.doubts)
        marks = column.marks or (in_file if len(in_file) == 1 else {"."} if usual else set())
        columns[column.name] = column.settle(decimal or (min(marks) if len(marks) == 1 else None))
        notes += column.notes
    return pd.DataFrame(columns, copy=False)
