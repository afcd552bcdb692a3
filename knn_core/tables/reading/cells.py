"""From a file of any kind to its cells, as text."""

import gzip
import io
import zlib
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import IO

from knn_core.arrays import Progress
from knn_core.tables.notes import Note, TableError, quote
from knn_core.tables.reading import encodings, text_files, workbooks
from knn_core.tables.reading.declared import Declared, arff_rows, is_arff, orange_header
from knn_core.tables.reading.grid import Grid, gather
from knn_core.tables.reading.limits import MAX_BYTES, MB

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
class Cells:
    """A file's cells, and how they were found.

    Attributes:
        form: The format as given, with the sheet, or the separator and encoding, filled in.
        declared: What an ARFF or Orange header says.
        sheets: The visible sheets of a workbook.
        readings: Where the encoding is open to doubt, some letters in each that is likely.
    """

    grid: Grid
    form: Format
    declared: Declared | None = None
    notes: list[Note] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)


def file_bytes(source: Source) -> bytes:
    """Return what a file holds, unpacked if it is gzipped."""
    if isinstance(source, str | PathLike):
        with Path(source).open("rb") as file:
            return file_bytes(file)
    if source.seekable():
        source.seek(0)
    content = source.read(MAX_BYTES + 1)
    data = content.encode() if isinstance(content, str) else content
    subject = "The file"
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        try:
            data, subject = gzip.open(io.BytesIO(data)).read(MAX_BYTES + 1), "Unpacked, the file"  # noqa: SIM115
        except (OSError, EOFError, zlib.error) as error:
            raise TableError("This .gz file is damaged or cut short. Download it again.") from error
    if len(data) > MAX_BYTES:
        raise TableError(f"{subject} is larger than {MAX_BYTES // MB} MB, which is the limit.")
    return data


def read_cells(data: bytes, form: Format, progress: Progress | None = None) -> Cells:
    """Cut what `file_bytes` returned into cells."""
    read = _workbook_cells if workbooks.is_workbook(data) else _text_cells
    cells = read(data, form, progress)
    if cells.declared is None and form.header is not False:
        return replace(cells, declared=orange_header(cells.grid))
    return cells


def _workbook_cells(data: bytes, form: Format, progress: Progress | None) -> Cells:
    rows, name, names = workbooks.open_sheet(data, form.sheet, progress)
    notes = []
    if form.sheet is None and len(names) > 1:
        notes.append(Note(f"Read {quote(name)}, the largest of {len(names)} sheets.", caution=True))
    try:
        grid = gather(rows)
    except TableError as error:
        error.sheets = names
        raise
    form = replace(form, sheet=name, separator=None, encoding=None)
    return Cells(grid, form, notes=notes, sheets=names)


def _text_cells(data: bytes, form: Format, progress: Progress | None) -> Cells:
    encoding, declared = form.encoding or encodings.find_encoding(data), None
    try:
        head = text_files.read_head(data, encoding)
        if is_arff(head):
            separator, declared = ",", Declared()
            rows = arff_rows(text_files.text_lines(data, encoding, separator, progress), declared)
        else:
            separator = form.separator or text_files.find_separator(head)
            rows = text_files.text_rows(data, encoding, separator, progress)
        grid = gather(rows)
    except (UnicodeError, LookupError) as error:
        raise TableError(
            f"This is not a workbook, nor text in the encoding {quote(encoding)}. Save it as "
            "“CSV UTF-8”, or choose its encoding."
        ) from error
    notes, readings = [], {}
    if encodings.is_guess(encoding) and not data.isascii():
        readings = encodings.readings(data, encoding)
        if form.encoding is None:
            text = f"Read as {encodings.ENCODINGS.get(encoding, encoding)} text."
            notes.append(Note(f"{text} If letters look wrong, choose the encoding.", caution=True))
    form = replace(form, sheet=None, separator=separator, encoding=encoding)
    return Cells(grid, form, declared, notes, readings=readings)
