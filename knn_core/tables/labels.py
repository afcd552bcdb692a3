"""Columns of text: what counts as missing, and which spellings are one label."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.tables.notes import Note, quote, some
from knn_core.tables.reading.limits import MAX_CLASSES

MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "N/a", "<NA>", "NaN", "nan", "NULL", "null"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
_CODE = re.compile("[A-Z]{2,5}")
_ANSWERS = {"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH", "GOOD", "BAD", "PASS", "FAIL"}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")


def tidy(text: str) -> str:
    """Give text single spaces, composed accents and no invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def label_key(text: str) -> str:
    """Return what is left of a label without its case, spaces and final period.

    >>> label_key(" New York.") == label_key("newyork")
    True
    """
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def as_label(value: object) -> str:
    """Write a cell as text, with no ".0" after a whole number."""
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def amount(value: float) -> str:
    """Write a number with four digits or so, and an exponent only if it is huge or tiny.

    >>> amount(320_300.4), amount(0.05), amount(0.583095)
    ('320,300', '0.05', '0.5831')
    """
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e15 else f"{value:.4g}"


def read_labels(cells: pa.Array, name: str, na_is_blank: bool) -> tuple[pd.Series, list[Note]]:
    """Return a column as text, with each label in its most common spelling.

    `na_is_blank` says that the file writes "NA" for missing numbers, and so for missing text.
    """
    encoded = pc.dictionary_encode(cells)
    codes = encoded.indices.to_numpy()
    written: list[str] = encoded.dictionary.to_pylist()
    texts = [tidy(text) for text in written]
    notes, missing = [], MISSING
    if "NA" in texts and not na_is_blank and _are_codes(set(texts) - MISSING):
        missing = MISSING - {"NA"}
        notes.append(Note("Took “NA” for a code like the others, and not as missing.", name, True))
    # Where most cells differ they are names or codes, in which case may matter.
    if len(written) <= max(3 * MAX_CLASSES, len(cells) // 10):
        counts = np.bincount(codes)
        groups = defaultdict(list)
        for code in np.argsort(-counts, kind="stable"):
            if texts[code] not in missing:
                groups[label_key(texts[code])].append(code)
        merged = []
        for usual, *others in groups.values():
            for code in others:
                texts[code] = texts[usual]
                merged.append(f"{quote(written[code])} as {quote(texts[usual])}")
        if merged:
            text = f"Spellings that differ only in case or spaces are one: read {some(merged, 3)}."
            notes.append(Note(text, name, caution=True))
    values = np.array([np.nan if text in missing else text for text in texts], dtype=object)
    return pd.Series(values[codes]), notes


def _are_codes(labels: set[str]) -> bool:
    """Whether labels are abbreviations in capitals, as EU and APAC are, and M, F, YES, NO not."""
    codes = [label for label in labels - _ANSWERS if _CODE.fullmatch(label)]
    return 2 * len(codes) >= len(labels) > 0
