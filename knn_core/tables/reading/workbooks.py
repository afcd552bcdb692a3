"""From the bytes of an XLSX workbook to rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from knn_core.arrays import Progress, part_of
from knn_core.tables.notes import TableError, quote, some
from knn_core.tables.reading import limits

_TAG = re.compile(
    rb"<(?:\w+:)?(c|row)(?=[\s/>])"
    rb"(?:[^<>]*?\sr\s*=\s*[\"']([A-Za-z]*)(\d+))?([^<>]*)>"
    rb"(?:\s*<(?:\w+:)?v>(\d{1,9})<)?"
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, CalamineError)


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
        _check_archive(data, part_of(progress, 0, 0.4))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        if name is not None and name not in book.sheet_names:
            listed = some([quote(known) for known in names])
            raise TableError(f"There is no sheet {quote(name)}. The workbook has {listed}.")
        sheets = map(book.get_sheet_by_name, names if name is None else [name])
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except TableError:
        raise
    except _DAMAGE as error:
        raise TableError(
            "This workbook is damaged, has a password, or is not in the XLSX format. "
            "Save it again as XLSX or CSV."
        ) from error
    return Sheet(_rows(sheet, part_of(progress, 0.5, 1)), sheet.name, names)


def _rows(sheet: CalamineSheet, progress: Progress | None) -> Iterator[list[str]]:
    if not sheet.height:
        return
    for number, row in enumerate(sheet.iter_rows(), 1):
        if progress and number % 500 == 0:
            progress(min(1.0, number / sheet.height))
        yield [_text(cell) for cell in row]


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored number is never in doubt, so keep 1.234 from looking like a thousands point.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _check_archive(data: bytes, progress: Progress | None) -> None:
    """Measure the workbook before it is unpacked.

    Calamine makes room for the whole rectangle around a sheet's cells and copies a shared text
    into each cell that uses it, so a file of a few kilobytes could take all the memory there is.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = set(archive.namelist())
        if "xl/workbook.xml" not in names or names & {"content.xml", "xl/workbook.bin"}:
            raise zipfile.BadZipFile
        members = sorted(archive.infolist(), key=_holds_texts, reverse=True)
        unpacked = sum(member.file_size for member in members)
        if unpacked > limits.MAX_UNPACKED_BYTES:
            raise _too_large(f"{limits.MAX_UNPACKED_BYTES // limits.MB} MB when unpacked")
        tape, done = _Tape(), 0
        for member in members:
            tape.start_part()
            measure = tape.measure_texts if _holds_texts(member) else tape.measure_cells
            for block in _blocks(archive, member):
                measure(block)
                done += len(block)
                if progress:
                    progress(done / unpacked)


def _holds_texts(member: zipfile.ZipInfo) -> bool:
    return member.filename.lower() == "xl/sharedstrings.xml"


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Yield a part of the archive in pieces that end between cells."""
    rest = b""
    with archive.open(member) as part:
        while block := part.read(limits.MB // 4):
            block = rest + block
            cut = max(block.rfind(b"</c>"), block.rfind(b"</si>"))
            cut = cut if cut > 0 else max(block.rfind(b"<"), len(block) - limits.MB, 0)
            yield block[:cut]
            rest = block[cut:]
    yield rest


class _Tape:
    """Adds up the cells and the text that a workbook's XML describes."""

    def __init__(self) -> None:
        self.cells = self.text = self.height = self.width = self.row = self.column = 0
        self.shared: list[int] = []

    def start_part(self) -> None:
        self.cells += self.height * self.width
        self.height = self.width = self.row = self.column = 0

    def measure_texts(self, block: bytes) -> None:
        continued, *texts = re.split(rb"<(?:\w+:)?si(?=[\s/>])", block)
        if self.shared:
            self.shared[-1] += len(re.sub(rb"<[^<>]*>", b"", continued))
        self.shared += [len(re.sub(rb"<[^<>]*>", b"", text)) for text in texts]
        if len(self.shared) > limits.MAX_WORKBOOK_CELLS:
            raise _too_large(f"{limits.MAX_WORKBOOK_CELLS:,} cells")

    def measure_cells(self, block: bytes) -> None:
        row, column, shared = self.row, self.column, self.shared
        for tag, letters, digits, rest, value in _TAG.findall(block):
            if tag == b"c":
                column = _column_number(letters) if letters else column + 1
                if not rest.endswith(b"/"):  # A cell with only a format takes no room.
                    self.height = max(self.height, int(digits) if digits else row)
                    self.width = max(self.width, column)
                    if value and b't="s"' in rest and int(value) < len(shared):
                        self.text += shared[int(value)]
            elif tag == b"row":
                row, column = int(digits) if digits else row + 1, 0
        self.row, self.column = row, column
        limits.check_size(self.height - limits.HEAD_ROWS, self.width, "A sheet")
        if self.cells + self.height * self.width > limits.MAX_WORKBOOK_CELLS:
            raise _too_large(f"{limits.MAX_WORKBOOK_CELLS:,} cells")
        if self.text > limits.MAX_WORKBOOK_TEXT:
            raise _too_large(f"{limits.MAX_WORKBOOK_TEXT // limits.MB} MB of text")


@lru_cache(maxsize=limits.MAX_COLUMNS)
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + letter - ord("A") + 1
    return number


def _too_large(limit: str) -> TableError:
    return TableError(
        f"The workbook holds more than {limit}, which is the limit. Save the sheet as CSV."
    )
