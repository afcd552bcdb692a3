"""From the bytes of an XLSX, XLS or ODS workbook to rows of text."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers.expat import ExpatError

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knn_core.arrays import Progress, part_of
from knn_core.tables.notes import TableError, quote, some
from knn_core.tables.reading.limits import PROGRESS_ROWS
from knn_core.tables.reading.workbook_sizes import check_workbook

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, ExpatError, CalamineError),
    *(EOFError, OSError, RuntimeError, ValueError, IndexError, OverflowError),
)


class Sheet(NamedTuple):
    """The rows of the sheet called `name`, which is one of `names`."""

    rows: Iterator[list[str]]
    name: str
    names: list[str]


def is_workbook(data: bytes) -> bool:
    """Whether `data` starts as a spreadsheet program's own files do, whatever it is called."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def open_sheet(data: bytes, name: str | None = None, progress: Progress | None = None) -> Sheet:
    """Open the named sheet, or else the largest that is not hidden."""
    try:
        check_workbook(data, part_of(progress, 0, 0.4))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        if name is not None and name not in book.sheet_names:
            listed = some([quote(known) for known in names])
            raise TableError(f"There is no sheet {quote(name)}. The workbook has {listed}.")
        wanted = names if name is None else [name]
        sheets = (book.get_sheet_by_name(each, load_merged_cells=False) for each in wanted)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except TableError:
        raise
    except _DAMAGE as error:
        raise TableError(
            "This workbook is damaged, has a password, or is not in the XLSX, XLS or ODS format. "
            "Save it again as XLSX or CSV."
        ) from error
    return Sheet(_rows(sheet, part_of(progress, 0.5, 1)), sheet.name, names)


def as_stored(cells: pa.Array) -> pa.Array:
    """Take off the zero that marks a stored number such as 1.234 as a decimal."""
    return pc.replace_substring_regex(cells, r"^(-?\d+\.\d\d[1-9])0$", r"\1")


def _rows(sheet: CalamineSheet, progress: Progress | None) -> Iterator[list[str]]:
    if not sheet.height:
        return
    for number, row in enumerate(sheet.iter_rows(), 1):
        if progress and number % PROGRESS_ROWS == 0:
            progress(min(1.0, number / sheet.height))
        yield [_text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()  # As a spreadsheet shows it, and exports it.
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored number is never in doubt, so keep 1.234 from looking like a thousands point.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
