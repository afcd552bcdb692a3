"""Columns of numbers, as different countries and programs write them."""

import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.tables.labels import MISSING
from knn_core.tables.notes import Note, TableError, count, name_rows, quote

NO_NUMBER = frozenset({"-", "--", "–", "—", ".", "..", "na", "n.a.", "None", "none", "missing"})
"""Missing in a column of numbers. Among text, these can be labels."""

_CURRENCIES = "$€£¥₩₹"
_UNIT = re.compile(r"(?<=\d)\s?(%|[^\W\d_]{1,4}(/[^\W\d_]{1,3})?|°[CF]?)$")
_EXPONENT = r"([eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?(\d+\.?\d*|\.\d+){_EXPONENT}$"
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_GROUPED = r"[1-9]\d{0,2}(G\d{2,3})*G\d{3}"
_WRITTEN = {
    mark: rf"^[-+]?((\d+|{_GROUPED.replace('G', group)})([{mark}]\d*)?|[{mark}]\d+){_EXPONENT}$"
    for mark, group in ((".", "[, '’]"), (",", "[. '’]"))
}
_RESPELLINGS = (
    ("[−–]", "-"),
    (f" ?[{_CURRENCIES}] ?", ""),
    (r"^\((.+)\)$", r"-\1"),
    (r"^(.+)-$", r"-\1"),
)
_NUMBER_LIKE = re.compile(
    rf"[-+−–( {_CURRENCIES}]*[.,]?\d[\d.,'’\s]*{_EXPONENT}[-) %{_CURRENCIES}]*|[-+]?inf(inity)?",
    re.IGNORECASE,
)
_BLANKS = pa.array(sorted(MISSING | NO_NUMBER))


def looks_numeric(cell: str) -> bool:
    """Whether one cell is written like a number, in any country's way."""
    return len(cell) < 50 and _NUMBER_LIKE.fullmatch(cell) is not None


@dataclass(eq=False)
class Numbers:
    """A column of numbers, of which some may read two ways, as 1,234 does.

    Attributes:
        name: The column's name.
        values: The numbers. One that reads two ways stands as the decimal, 1.234.
        marks: The decimal marks that the other cells prove.
        doubts: For each mark, the cells that hold it and read two ways.
        example: The first such cell, and its row.
    """

    name: str
    values: Floats
    marks: set[str]
    doubts: dict[str, Bools] = field(default_factory=dict)
    example: str = ""
    notes: list[Note] = field(default_factory=list)

    def settle(self, decimal: str | None) -> Array:
        """Return the numbers, given the decimal mark. Whole numbers come as integers."""
        values = self.values
        for mark, cells in self.doubts.items():
            if decimal is None:
                raise TableError(
                    f"In column {quote(self.name)}, {self.example} could have a decimal mark or "
                    "a thousands separator, and the file does not show which. "
                    "Choose the decimal mark."
                )
            if mark != decimal:
                values[cells] = (values[cells] * 1000).round(9)
                self.notes.append(Note(f"Read “{mark}” as a thousands separator.", self.name))
        if len(self.marks) > 1:
            text = "Some cells have “.” as the decimal mark and some “,”. Read each as it stands."
            self.notes.append(Note(text, self.name, caution=True))
        elif "," in self.marks or (decimal == "," and "," in self.doubts):
            self.notes.append(Note("Read “,” as the decimal mark.", self.name))
        whole = (values == np.rint(values)).all() and np.abs(values).max() < 2**53
        return values.astype(np.int64) if whole else values


def read_numbers(cells: pa.Array, name: str, rows: Ints) -> Numbers | None:
    """Read a column as numbers, or return None if it is text. `rows` numbers its cells."""
    text = pc.utf8_trim_whitespace(cells)
    present = ~_flags(pc.is_in(text, _BLANKS))
    if not present.any():
        blank = _flags(pc.is_in(text, pa.array(sorted(MISSING)))).all()
        return Numbers(name, np.full(len(cells), np.nan), set()) if blank else None
    text, rows = text.filter(present), rows[present]
    written, notes = text, []
    point = _matches(text, _PLAIN)
    plain = bool(point.all())
    if plain:
        if _is_code(text):
            return None
        comma = ~_flags(pc.match_substring(text, "."))
    else:
        if _matches(text, r"\pN").mean() < 0.5:
            return None
        units = [sign for sign in _CURRENCIES if pc.any(pc.match_substring(text, sign)).as_py()]
        if len(units) > 1:
            return None
        suffix = _UNIT.search(text[0].as_py())
        if suffix and pc.all(pc.ends_with(text, suffix[0])).as_py():
            text = pc.utf8_slice_codeunits(text, 0, -len(suffix[0]))
            units.append(suffix[1])
        notes += [Note(f"Read the numbers without their {quote(unit)}.", name) for unit in units]
        text = _respell(text)
        point, comma = _matches(text, _WRITTEN["."]), _matches(text, _WRITTEN[","])
        if not _mostly_numbers(text, point | comma):
            return None
    either = _matches(text, _EITHER_WAY)
    dotted = _flags(pc.match_substring(text, "."))
    only = {".": point & ~comma & ~either, ",": comma & ~point}
    marks = {mark for mark, proof in only.items() if proof.any()}
    if not plain:
        text = _as_plain(text, only[","] | (either & ~dotted), point | comma)
    found = np.array(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
    if (lost := np.flatnonzero(~np.isfinite(found))).size:
        found[lost] = np.nan
        where = name_rows(rows[lost].tolist())
        what = (
            f"{count(len(lost), 'cell')} with no usable number, such as {quote(written[lost[0]])}"
        )
        notes.append(Note(f"Took {what}, as missing ({where}).", name, caution=True))
    column = Numbers(name, _spread(found, present, np.nan), marks, notes=notes)
    for mark, doubt in ((".", either & dotted), (",", either & ~dotted)):
        if doubt.any():
            column.doubts[mark] = _spread(doubt, present, False)
            column.example = f"{quote(written[doubt.argmax()])} in row {rows[doubt.argmax()]}"
    return column


def _is_code(text: pa.Array) -> bool:
    """Whether digits are a code that a number would spoil: 00123, or too long to hold exactly."""
    return bool(_matches(text, r"^\d+$").all() and _matches(text, r"^0\d\d|^\d{16}").any())


def _respell(text: pa.Array) -> pa.Array:
    """Write digits, spaces and minus signs the plain way, and drop currency signs."""
    if not _flags(pc.string_is_ascii(text)).all():
        text = pa.array([unicodedata.normalize("NFKC", cell) for cell in text.to_pylist()])
    for pattern, replacement in _RESPELLINGS:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _mostly_numbers(text: pa.Array, numeric: Bools) -> bool:
    """Whether the other cells are slips, and not labels as "3+" is among 0, 1 and 2."""
    words = text.filter(~numeric)
    if len(words) <= 1 and len(text) > 3:
        return True
    if len(words) > len(text) / 5:
        return False
    each_once = len(pc.unique(words)) == len(words)
    return each_once or len(pc.unique(text.filter(numeric))) > 10


def _as_plain(text: pa.Array, comma: Bools, numeric: Bools) -> pa.Array:
    with_point = pc.replace_substring_regex(text, "[, '’]", "")
    with_comma = pc.replace_substring(pc.replace_substring_regex(text, "[. '’]", ""), ",", ".")
    return pc.if_else(numeric, pc.if_else(comma, with_comma, with_point), "nan")


def _spread(values: Array, present: Bools, blank: float) -> Array:
    spread = np.full(len(present), blank, dtype=values.dtype)
    spread[present] = values
    return spread


def _matches(text: pa.Array, pattern: str) -> Bools:
    return _flags(pc.match_substring_regex(text, pattern))


def _flags(flags: pa.Array) -> Bools:
    return np.asarray(flags.to_numpy(zero_copy_only=False))
