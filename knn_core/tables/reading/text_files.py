"""From the bytes of a CSV or TSV file to rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import groupby
from statistics import median

from charset_normalizer import from_bytes

from knn_core.arrays import Progress
from knn_core.tables.notes import TableError
from knn_core.tables.reading.limits import check_size

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252", "cp949": "Korean"}
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
"""In order of preference: where both fit, as in `1,5;2,5`, the comma is part of a number."""

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384  # Excel can pad an export with this many blanks.
_SAMPLE = 200_000


def find_encoding(data: bytes) -> str:
    """Return the name of the codec that reads `data`."""
    # Judged as prose, a table of numbers with "°C" in valid UTF-8 can pass for Korean. With a
    # one-byte sample of the prose, what counts is which codecs can read the whole file.
    match = from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=list(ENCODINGS), preemptive_behaviour=False
    ).best()
    if match is None:
        raise TableError(
            "This is not an XLSX workbook, nor text in UTF-8, UTF-16, Windows-1252 or Korean "
            "CP949. Save it as “CSV UTF-8”, or choose its encoding."
        )
    return match.encoding


def find_separator(data: bytes, encoding: str) -> str:
    """Return the character between cells."""
    sample = _plain_lines(_open(data, encoding).read(_SAMPLE))
    if not sample:
        return ","  # One column, which any separator reads.
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff(sample, "".join(SEPARATORS)).delimiter
    except csv.Error:
        raise TableError(
            "The separator is unclear, because the rows do not all have the same number of "
            "commas, semicolons or tabs. Even out the rows, or choose the separator."
        ) from None


def text_rows(
    data: bytes, encoding: str, separator: str, progress: Progress | None = None
) -> Iterator[list[str]]:
    """Yield every row, blank ones too, so that they count as a spreadsheet numbers them."""
    lines = max(data.count(b"\n"), data.count(b"\r"), 1)
    if lines > _SHEET_ROWS:
        check_size(lines, 1)
    padded_quotes = f'{separator} "' in _open(data, encoding).read(_SAMPLE)
    rows = csv.reader(
        _lines(data, encoding, separator),
        delimiter=separator,
        skipinitialspace=padded_quotes,
        strict=True,
    )
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            if progress and number % 500 == 0:
                progress(min(1.0, number / lines))
            yield row
    except csv.Error as error:
        raise TableError(
            f"Row {number + 1} cannot be read ({error}). Look there for a quotation mark that "
            "is never closed, or is closed in the middle of a cell."
        ) from None


def _open(data: bytes, encoding: str) -> io.TextIOWrapper:
    stream = io.TextIOWrapper(io.BytesIO(data), encoding)
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def _lines(data: bytes, encoding: str, separator: str) -> Iterator[str]:
    after_quote = re.compile(f'" +(?={re.escape(separator)}|$)')
    for line in _open(data, encoding):
        if len(line) > _SHEET_COLUMNS and line.count(separator) > _SHEET_COLUMNS:
            check_size(1, line.count(separator))
        yield after_quote.sub('"', line) if '" ' in line else line


def _plain_lines(head: str) -> str:
    """Cut a sample for the sniffer, which needs even lines: no titles and no quoted text."""
    lines = re.sub(r'"[^"]*"|^sep=.', "x", head).split("\n")[:200]
    if len(head) == _SAMPLE and len(lines) > 1:
        lines.pop()
    marks = [re.sub(f"[^{''.join(SEPARATORS)}]", "", line) for line in lines]
    usual = median([len(line) for line in marks if line] or [0])
    runs = groupby(marks, key=lambda line: 0 < usual <= 3 * len(line))
    longest: list[str] = max((list(run) for full, run in runs if full), key=len, default=[])
    return "\n".join(longest)
