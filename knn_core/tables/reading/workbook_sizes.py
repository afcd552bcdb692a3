"""Measures a workbook before it is unpacked.

Calamine makes room for the whole rectangle around a sheet's cells and copies a shared text into
each cell that uses it, so a file of a few kilobytes could take all the memory there is.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from xml.parsers import expat

import olefile

from knn_core.arrays import Progress
from knn_core.tables.notes import TableError
from knn_core.tables.reading import limits

_XLSX_TAG = re.compile(
    rb"<(?:\w+:)?(c|row)(?=[\s/>])"
    rb"(?:[^<>]*?\sr\s*=\s*[\"']([A-Za-z]*)(\d+))?([^<>]*)>"
    rb"(?:\s*<(?:\w+:)?v>(\d{1,9})<)?"
)
# Record types, from Microsoft's [MS-XLS]. Each of the cell records starts with row and column.
_SHEET_START, _DIMENSIONS, _SHARED_TEXTS, _CONTINUE = 0x809, 0x200, 0xFC, 0x3C
_SHARED_TEXT_CELL, _RUN_OF_CELLS = 0xFD, 0xBD
_CELLS = {_SHARED_TEXT_CELL, _RUN_OF_CELLS, 0x6, 0xD6, 0x203, 0x204, 0x205, 0x27E}


def check_workbook(data: bytes, progress: Progress | None = None) -> None:
    """Refuse an XLSX, ODS or XLS file that is too large. Another kind raises a `ValueError`."""
    if not data.startswith(b"PK"):
        _measure_xls(data)
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise _too_large(f"{limits.MAX_UNPACKED_BYTES // limits.MB} MB when unpacked")
        kinds = set(archive.namelist()) & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
        if kinds == {"xl/workbook.xml"}:
            _measure_xlsx(archive, progress)
        elif kinds == {"content.xml"}:
            _OdsSize().measure(archive)
        else:
            raise TableError(
                "This is a ZIP archive, and not an XLSX or ODS workbook. Unpack it, or save the "
                "table as CSV."
            )


class _Size:
    """The cells and the text seen so far. `height` and `width` are the current sheet's."""

    def __init__(self) -> None:
        self.earlier_cells = self.text = self.height = self.width = 0

    def start_sheet(self) -> None:
        self.check()
        self.earlier_cells += self.height * self.width
        self.height = self.width = 0

    def reach(self, row: int, column: int) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)

    def check(self) -> None:
        limits.check_size(self.height - limits.HEAD_ROWS, self.width, "A sheet")
        if self.earlier_cells + self.height * self.width > limits.MAX_WORKBOOK_CELLS:
            raise _too_large(f"{limits.MAX_WORKBOOK_CELLS:,} cells")
        if self.text > limits.MAX_WORKBOOK_TEXT:
            raise _too_large(f"{limits.MAX_WORKBOOK_TEXT // limits.MB} MB of text")


def _too_large(limit: str) -> TableError:
    return TableError(
        f"The workbook holds more than {limit}, which is the limit. Save the sheet as CSV."
    )


def _measure_xlsx(archive: zipfile.ZipFile, progress: Progress | None) -> None:
    members = sorted(archive.infolist(), key=_holds_texts, reverse=True)
    total, done = sum(member.file_size for member in members), 0
    size = _XlsxSize()
    for member in members:
        size.start_sheet()
        size.row = size.column = 0
        measure = size.measure_texts if _holds_texts(member) else size.measure_cells
        for block in _blocks(archive, member):
            measure(block)
            done += len(block)
            if progress:
                progress(done / total)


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


class _XlsxSize(_Size):
    def __init__(self) -> None:
        super().__init__()
        self.row = self.column = 0
        self.shared_lengths: list[int] = []

    def measure_texts(self, block: bytes) -> None:
        continued, *texts = re.split(rb"<(?:\w+:)?si(?=[\s/>])", block)
        if self.shared_lengths:
            self.shared_lengths[-1] += len(re.sub(rb"<[^<>]*>", b"", continued))
        self.shared_lengths += [len(re.sub(rb"<[^<>]*>", b"", text)) for text in texts]
        if len(self.shared_lengths) > limits.MAX_WORKBOOK_CELLS:
            raise _too_large(f"{limits.MAX_WORKBOOK_CELLS:,} cells")

    def measure_cells(self, block: bytes) -> None:
        row, column, shared = self.row, self.column, self.shared_lengths
        for tag, letters, digits, rest, value in _XLSX_TAG.findall(block):
            if tag == b"row":
                row, column = int(digits) if digits else row + 1, 0
                continue
            column = _column_number(letters) if letters else column + 1
            if not rest.endswith(b"/"):  # A cell with only a format takes no room.
                self.reach(int(digits) if digits else row, column)
                if value and b't="s"' in rest and int(value) < len(shared):
                    self.text += shared[int(value)]
        self.row, self.column = row, column
        self.check()


@lru_cache(maxsize=limits.MAX_COLUMNS)
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + letter - ord("A") + 1
    return number


class _OdsSize(_Size):
    """In ODS one element can stand for many rows, cells or spaces."""

    def __init__(self) -> None:
        super().__init__()
        self.row = self.column = self.row_copies = self.copies = 0

    def measure(self, archive: zipfile.ZipFile) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = self._letters
        with archive.open("content.xml") as content:
            while block := content.read(limits.MB // 4):
                parser.Parse(block)
                self.check()
        parser.Parse(b"", True)

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("table:table-cell", "table:covered-table-cell"):
            repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
            self.column += repeats
            self.copies = repeats * self.row_copies
            self._letters(attributes.get("office:string-value", ""))
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                self.reach(self.row, self.column)
        elif name == "table:table-row":
            self.row_copies = abs(int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = self.row + self.row_copies, 0
        elif name == "table:table":
            self.start_sheet()
            self.row = 0
        elif name == "text:s":
            self.text += abs(int(attributes.get("text:c", 1))) * self.copies

    def _letters(self, text: str) -> None:
        self.text += len(text) * self.copies


def _measure_xls(data: bytes) -> None:
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    size, shared = _Size(), []
    for kind, parts in _xls_records(stream):
        body = parts[0]
        if kind == _SHEET_START:
            size.start_sheet()
        elif kind == _SHARED_TEXTS:
            shared = _xls_text_lengths(parts)
        elif kind == _DIMENSIONS:  # Calamine reserves what this claims, formats included.
            _, rows, _, columns = struct.unpack_from("<IIHH" if len(body) > 10 else "<4H", body)
            if rows * columns > limits.XLS_SHEET_CELLS:
                raise _too_large(f"{limits.MAX_WORKBOOK_CELLS:,} cells")
        elif kind in _CELLS:
            row, column = struct.unpack_from("<HH", body)
            if kind == _RUN_OF_CELLS:
                column = int.from_bytes(body[-2:], "little")
            size.reach(row + 1, column + 1)
            if kind == _SHARED_TEXT_CELL:
                size.text += shared[int.from_bytes(body[6:10], "little")]
    size.check()


def _xls_records(stream: bytes) -> Iterator[tuple[int, list[bytes]]]:
    """Yield each record's type, and its body followed by those of the records that continue it."""
    at, current, parts = 0, 0, [b""]
    while at + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, at)
        if kind != _CONTINUE:
            yield current, parts
            current, parts = kind, []
        parts.append(stream[at + 4 : at + 4 + length])
        at += 4 + length
    yield current, parts


def _xls_text_lengths(parts: list[bytes]) -> list[int]:
    """Return how many letters each shared text has. A text can run on into the next part."""
    lengths, part, at = [], 0, 8
    while part < len(parts):
        if at >= len(parts[part]):
            part, at = part + 1, at - len(parts[part])
            continue
        letters, flags = struct.unpack_from("<HB", parts[part], at)
        lengths.append(letters)
        at, trailer = at + 3, 0
        if flags & 8:  # Runs of formatting follow the letters, at four bytes each.
            trailer, at = 4 * struct.unpack_from("<H", parts[part], at)[0], at + 2
        if flags & 4:  # So does a phonetic guide.
            trailer, at = trailer + struct.unpack_from("<I", parts[part], at)[0], at + 4
        letter_bytes = 2 if flags & 1 else 1
        while letters > (room := (len(parts[part]) - at) // letter_bytes):
            letters, part, at = letters - room, part + 1, 1
            letter_bytes = 2 if parts[part][0] & 1 else 1
        at += letters * letter_bytes + trailer
    return lengths
