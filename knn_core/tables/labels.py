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


def read_labels(cells: pa.Array, name: str) -> tuple[pd.Series, list[Note]]:
    """Return a column as text, with each label in its most common spelling."""
    encoded = pc.dictionary_encode(cells)
    codes = encoded.indices.to_numpy()
    written: list[str] = encoded.dictionary.to_pylist()
    texts = [tidy(text) for text in written]
    notes = []
    # Where most cells differ they are names or codes, in which case may matter.
    if len(written) <= max(3 * MAX_CLASSES, len(cells) // 10):
        counts = np.bincount(codes)
        groups = defaultdict(list)
        for code in np.argsort(-counts, kind="stable"):
            if texts[code] not in MISSING:
                groups[label_key(texts[code])].append(code)
        merged = []
        for usual, *others in groups.values():
            for code in others:
                texts[code] = texts[usual]
                merged.append(f"{quote(written[code])} as {quote(texts[usual])}")
        if merged:
            text = f"Spellings that differ only in case or spaces are one: read {some(merged, 3)}."
            notes.append(Note(text, name, caution=True))
    values = np.array([np.nan if text in MISSING else text for text in texts], dtype=object)
    return pd.Series(values[codes]), notes
