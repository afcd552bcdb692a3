"""Which encoding a text file is in, and how its letters read in the other likely ones."""

import codecs
import io
import re
import threading
from collections.abc import Sequence
from itertools import islice

import chardet

from knn_core.tables.notes import TableError, shorten

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1254": "Turkish (Windows-1254)",
    "cp949": "Korean (CP949)",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift-JIS)",
}

_CELL = re.compile(rb"[^,;\t\r\n]+")
_SAMPLE_LINES, _SAMPLE_CELLS = 500, 20_000  # A few words decide. These only bound the time.
_SHOWN_LETTERS = 48  # One line on a phone.

# At its first use chardet loads 23 MB of models, once for each thread that arrives meanwhile.
_detecting = threading.Lock()


def detect(data: bytes, among: Sequence[str] | None = None) -> str | None:
    """Return the encoding that chardet finds, or `None` if `data` is no text."""
    with _detecting:
        return chardet.detect(data, include_encodings=among)["encoding"]


def find_encoding(data: bytes) -> str:
    """Return the name of the codec that reads `data` best."""
    # Digits say nothing about a language, and in a table they drown the few letters that do.
    found = detect(_special_cells(data), [*ENCODINGS, "utf-8-sig"])
    if found is None:
        raise TableError("This is not a workbook, nor a text file. Save the table as “CSV UTF-8”.")
    name = codecs.lookup(found).name.removesuffix("-sig")
    return {"big5": "cp950", "big5hkscs": "cp950", "shift_jis": "cp932"}.get(name, name)


def is_guess(encoding: str) -> bool:
    """Whether the same bytes could be other letters. Unicode's forms prove themselves."""
    return not codecs.lookup(encoding).name.startswith("utf")


def readings(data: bytes, chosen: str) -> dict[str, str]:
    """Return the first special letters of a file in each encoding that reads them differently.

    >>> readings("Größe".encode("cp1252"), "cp1252")["cp1252"]
    'Größe'
    """
    sample = _special_cells(data)
    texts: dict[str, str] = {}
    for encoding in (chosen, *filter(is_guess, ENCODINGS)):
        try:
            text = sample.decode(encoding)
        except UnicodeError:
            continue
        if text not in texts.values():
            texts[encoding] = text
    return {encoding: shorten(text, _SHOWN_LETTERS) for encoding, text in texts.items()}


def _special_cells(data: bytes) -> bytes:
    """Join the first different cells that are not plain ASCII."""
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), _SAMPLE_LINES)
    cells = (cell[0] for line in lines for cell in _CELL.finditer(line) if not cell[0].isascii())
    return b" ".join(dict.fromkeys(islice(cells, _SAMPLE_CELLS)))
