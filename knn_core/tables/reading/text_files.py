"""From the bytes of a text file to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from knn_core.arrays import Progress
from knn_core.tables.notes import TableError
from knn_core.tables.reading.limits import PROGRESS_ROWS, check_size

SPACES = " "
"""The separator that stands for any run of spaces or tabs."""

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
"""In order of preference: where both fit, as in `1,5;2,5`, the comma is part of a number."""

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384  # Excel can pad an export with this many blanks.
_SAMPLE_LETTERS, _SAMPLE_LINES = 200_000, 2_000
# Words in one column of text also split at spaces, but seldom into as many on each line.
_EVEN_SHARE = 0.75
_NOT_TABLES = {
    r"(?i)<!doctype html|<html": (
        "This is a web page, and not a table. If it shows one, download the raw file from it."
    ),
    r"<\?xml": "This is XML, and not a table. Save it as CSV.",
    r'\[?\s*\{\s*"': "This is JSON, and not a table. Save it as CSV.",
    r"%PDF-": "This is a PDF document, and not a table. Save the table as CSV.",
    r"version \S+git-lfs": "This is a Git LFS pointer. Download the file that it stands for.",
    r"([^\0]*\0){10}": "This is not a workbook, nor a text file. Save the table as “CSV UTF-8”.",
}


def open_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    """Return the file's text, without its byte-order mark."""
    stream = io.TextIOWrapper(io.BytesIO(data), encoding)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def read_head(data: bytes, encoding: str) -> str:
    """Return the first lines of the file, having checked that they can start a table."""
    head = open_text(data, encoding).read(_SAMPLE_LETTERS)
    for pattern, refusal in _NOT_TABLES.items():
        if re.match(pattern, head.lstrip()):
            raise TableError(refusal)
    return head.rsplit("\n", 1)[0] if len(head) == _SAMPLE_LETTERS else head


def find_separator(head: str) -> str:
    """Return the separator that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'"[^"]*"|^sep=.', "x", head)
    lines = [line for line in unquoted.split("\n")[:_SAMPLE_LINES] if line.strip()]
    best = max("\t;|,", key=lambda separator: _even_lines(lines, separator))
    cut = [line for line in lines if best in line]
    if 2 * len(cut) <= len(lines) and _even_lines(lines, SPACES) >= _EVEN_SHARE * len(lines):
        return SPACES
    if best == "\t" and cut:
        # Tabs that are doubled, or mixed with runs of spaces, only line the columns up.
        gain = _even_lines(cut, SPACES) - _even_lines(cut, "\t")
        padded = all(re.search(r"\S {2,}\S", line) for line in cut)
        if gain > 0 or (gain == 0 and padded):
            return SPACES
    return best if cut else ","  # Any separator reads one column.


def text_rows(
    data: bytes, encoding: str, separator: str, progress: Progress | None = None
) -> Iterator[list[str]]:
    """Yield every row, blank ones too, so that they count as a spreadsheet numbers them."""
    padded_quotes = f'{separator} "' in read_head(data, encoding)
    rows = csv.reader(
        _without_padding(text_lines(data, encoding, separator, progress), separator),
        delimiter=separator,
        skipinitialspace=padded_quotes or separator == SPACES,
        strict=True,
    )
    number = 0
    try:
        for row in rows:
            number += 1
            yield row
    except csv.Error as error:
        raise TableError(
            f"Row {number + 1} cannot be read ({error}). Look there for a quotation mark that "
            "is never closed, or is closed in the middle of a cell."
        ) from None


def text_lines(
    data: bytes, encoding: str, separator: str, progress: Progress | None = None
) -> Iterator[str]:
    """Yield the lines, and refuse far too many, or one that is far too long, before any work."""
    total = max(data.count(b"\n"), data.count(b"\r"), 1)
    if total > _SHEET_ROWS:
        check_size(total, 1)
    for number, line in enumerate(open_text(data, encoding), 1):
        if len(line) > _SHEET_COLUMNS:
            _check_width(line, separator)
        if progress and number % PROGRESS_ROWS == 0:
            progress(min(1.0, number / total))
        yield line


def _check_width(line: str, separator: str) -> None:
    """Refuse a line with more cells than any spreadsheet has."""
    if separator == SPACES:
        cells = len(line.split(maxsplit=_SHEET_COLUMNS))
    else:
        cells = line.count(separator)
    if cells > _SHEET_COLUMNS:
        check_size(1, cells)


def _without_padding(lines: Iterator[str], separator: str) -> Iterator[str]:
    after_quote = re.compile(f'" +(?={re.escape(separator)}|$)')
    for line in lines:
        if separator == SPACES:
            yield line.replace("\t", " ").strip()
        else:
            yield after_quote.sub('"', line) if '" ' in line else line


def _even_lines(lines: list[str], separator: str) -> int:
    """Count the lines that have the usual number of cells, where that is two or more."""
    widths = (len(line.split(None if separator == SPACES else separator)) for line in lines)
    return max(Counter(width for width in widths if width > 1).values(), default=0)
