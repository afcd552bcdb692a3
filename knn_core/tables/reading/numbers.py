"""Columns of numbers, as different countries and programs write them."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.tables.labels import MISSING
from knn_core.tables.notes import Note, TableError, count, name_rows, quote

NO_NUMBER = frozenset({"-", "--", "–", "—", ".", "..", "na", "n.a.", "None", "none", "missing"})
"""Missing in a column of numbers. Among text, these can be labels."""

_CURRENCIES = "$€£¥₩₹"
_UNIT = re.compile(r"(?<=\d)\s*(%|[^\W\d_]{1,4}(/[^\W\d_]{1,3})?|°[CF]?)$")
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
_UNIT_SAMPLE = 200  # A unit that half the column has is the commonest in its first cells.
_MOST_SLIPS = 1 / 5  # With more words than this among them, numbers are labels too.
_MOST_CODES = 10  # Few different numbers beside a repeated word are categories: 0, 1, 2, 3+.
_BLANKS = pa.array(sorted(MISSING | NO_NUMBER))


def looks_numeric(cell: str) -> bool:
    """Whether one cell is written like a number, in any country's way."""
    return len(cell) < 50 and _NUMBER_LIKE.fullmatch(cell) is not None


class Style(NamedTuple):
    """How a column's numbers are written: the decimal mark, if it shows, and any unit."""

    decimal: str | None = None
    unit: str = ""


@dataclass(eq=False)
class Numbers:
    """A column of numbers, of which some may read two ways, as 1,234 does.

    Attributes:
        name: The column's name.
        values: The numbers. One that reads two ways stands as the decimal, 1.234.
        marks: The decimal marks that the other cells prove.
        doubts: For each mark, the cells that hold it and read two ways.
        example: The first such cell, and its row.
        unit: The unit or currency sign that was taken off.
        has_na: Whether "NA" stands for a missing number.
    """

    name: str
    values: Floats
    marks: set[str] = field(default_factory=set)
    doubts: dict[str, Bools] = field(default_factory=dict)
    example: str = ""
    unit: str = ""
    has_na: bool = False
    notes: list[Note] = field(default_factory=list)

    def proven_mark(self, in_file: set[str]) -> str | None:
        """Return the one decimal mark that this column proves or, if it proves none, its file."""
        marks = self.marks or in_file
        return min(marks) if len(marks) == 1 else None

    def read_with(self, decimal: str) -> Floats:
        """Return the numbers as they are with that decimal mark."""
        values = self.values.copy()
        for mark, cells in self.doubts.items():
            if mark != decimal:
                values[cells] = (values[cells] * 1000).round(9)
        return values

    def settle(self, decimal: str | None) -> Array:
        """Return the numbers, and note how they were read. Whole numbers come as integers."""
        values = self.values
        if self.doubts:
            if decimal is None:
                raise TableError(
                    f"In column {quote(self.name)}, {self.example} could have a decimal mark or "
                    "a thousands separator, and the file does not show which. "
                    "Choose the decimal mark."
                )
            values = self.read_with(decimal)
        for mark in self.doubts.keys() - {decimal}:
            self.notes.append(Note(f"Read “{mark}” as a thousands separator.", self.name))
        if len(self.marks) > 1:
            text = "Some cells have “.” as the decimal mark and some “,”. Read each as it stands."
            self.notes.append(Note(text, self.name, caution=True))
        elif "," in self.marks or (decimal == "," and "," in self.doubts):
            self.notes.append(Note("Read “,” as the decimal mark.", self.name))
        whole = (values == np.rint(values)).all() and np.abs(values).max() < 2**53
        return values.astype(np.int64) if whole else values


def usual_mark(column: Numbers, separator: str | None) -> str | None:
    """Return the decimal mark that goes with a separator, where the cells prove none."""
    if column.marks:
        return None
    point = separator == "," or (separator != ";" and "," not in column.doubts)
    return "." if point else None


def read_numbers(cells: pa.Array, name: str, rows: Ints, certain: bool = False) -> Numbers | None:
    """Read a column as numbers, or return None if it is text. `rows` numbers its cells.

    If it is `certain` to hold numbers, then every other cell is missing, however many they are.
    """
    text = pc.utf8_trim_whitespace(cells)
    present = ~_flags(pc.is_in(text, _BLANKS))
    column = Numbers(name, np.full(len(cells), np.nan))
    if not present.any():
        blank = _flags(pc.is_in(text, pa.array(sorted(MISSING)))).all()
        return column if blank or certain else None
    if not present.all():
        column.has_na = bool(_flags(pc.equal(text, "NA")).any())
        text, rows = text.filter(present), rows[present]
    written = text
    point = _matches(text, _PLAIN)
    plain = bool(point.all())
    if plain:
        if _is_code(text) and not certain:
            return None
        comma = ~_flags(pc.match_substring(text, "."))
    else:
        if not certain and _matches(text, r"\pN").mean() < 0.5:
            return None
        signs = [sign for sign in _CURRENCIES if pc.any(pc.match_substring(text, sign)).as_py()]
        if len(signs) > 1 and not certain:
            return None
        text, suffix = _without_unit(text, column, rows)
        column.unit = "".join(signs) + suffix
        text = _respell(text)
        point, comma = _matches(text, _WRITTEN["."]), _matches(text, _WRITTEN[","])
        if not (certain or _mostly_numbers(text, point | comma)):
            return None
    if column.unit:
        column.notes.append(Note(f"Read the numbers without their {quote(column.unit)}.", name))
    either = _matches(text, _EITHER_WAY)
    dotted = _flags(pc.match_substring(text, "."))
    only = {".": point & ~comma & ~either, ",": comma & ~point}
    column.marks = {mark for mark, proof in only.items() if proof.any()}
    if not plain:
        text = _as_plain(text, only[","] | (either & ~dotted), point | comma)
    found = np.array(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
    if (lost := np.flatnonzero(~np.isfinite(found))).size:
        found[lost] = np.nan
        where = name_rows(rows[lost].tolist())
        what = (
            f"{count(len(lost), 'cell')} with no usable number, such as {quote(written[lost[0]])}"
        )
        column.notes.append(Note(f"Took {what}, as missing ({where}).", name, caution=True))
    column.values[present] = found
    for mark, doubt in ((".", either & dotted), (",", either & ~dotted)):
        if doubt.any():
            column.doubts[mark] = np.zeros(len(present), dtype=bool)
            column.doubts[mark][present] = doubt
            column.example = f"{quote(written[doubt.argmax()])} in row {rows[doubt.argmax()]}"
    return column


def _without_unit(text: pa.Array, column: Numbers, rows: Ints) -> tuple[pa.Array, str]:
    """Take off a unit that half the cells or more end in, in any case and after any spaces."""
    found = (_UNIT.search(cell) for cell in text[:_UNIT_SAMPLE].to_pylist())
    units = Counter(match[1] for match in found if match)
    if not units:
        return text, ""
    unit = units.most_common(1)[0][0]
    ending = rf"(?i)(\d)[\s\pZ]*{unit}$"  # A unit holds nothing that a pattern takes as special.
    has_unit = _matches(text, ending)
    if has_unit.mean() < 0.5:
        return text, ""
    if (bare := np.flatnonzero(~has_unit & _matches(text, r"\d$"))).size:
        said = (
            f"Took numbers with no unit to be in {quote(unit)} ({name_rows(rows[bare].tolist())})."
        )
        column.notes.append(Note(said, column.name, caution=True))
    return pc.replace_substring_regex(text, ending, r"\1"), unit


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
    if len(words) > _MOST_SLIPS * len(text):
        return False
    each_once = len(pc.unique(words)) == len(words)
    return each_once or len(pc.unique(text.filter(numeric))) > _MOST_CODES


def _as_plain(text: pa.Array, comma: Bools, numeric: Bools) -> pa.Array:
    with_point = pc.replace_substring_regex(text, "[, '’]", "")
    with_comma = pc.replace_substring(pc.replace_substring_regex(text, "[. '’]", ""), ",", ".")
    return pc.if_else(numeric, pc.if_else(comma, with_comma, with_point), "nan")


def _matches(text: pa.Array, pattern: str) -> Bools:
    return _flags(pc.match_substring_regex(text, pattern))


def _flags(flags: pa.Array) -> Bools:
    return np.asarray(flags.to_numpy(zero_copy_only=False))
