"""Formats whose header says what each column is: Weka's ARFF, and Orange's three rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from knn_core.tables.notes import TableError, quote
from knn_core.tables.reading.grid import Grid
from knn_core.tables.reading.limits import check_size

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_VALUE = re.compile(rf"{_QUOTED}|%.*|[^,\s][^,\t%]*")
_ARFF_PAIR = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^,}}]+)")
_ARFF_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)

_ORANGE_DISCRETE = {"d", "discrete", "categorical"}
_ORANGE_TYPES = _ORANGE_DISCRETE | {
    "c",
    "continuous",
    "numeric",
    "s",
    "string",
    "text",
    "t",
    "time",
}
_ORANGE_TARGET = {"class", "c"}
_ORANGE_UNUSED = {"meta", "m", "ignore", "i", "weight", "w"}


@dataclass
class Declared:
    """What a header says about its columns, which count from 0.

    Attributes:
        names: The columns' names.
        start: The first row of the grid that is data.
        target: The column to predict.
        categorical: Columns whose cells are categories, even if they are written as numbers.
        unused: Columns that are not features.
    """

    names: list[str] = field(default_factory=list)
    start: int = 0
    target: int | None = None
    categorical: set[int] = field(default_factory=set)
    unused: set[int] = field(default_factory=set)


def is_arff(head: str) -> bool:
    """Whether the first line that is not a comment opens an ARFF header."""
    lines = (line.strip().lower() for line in head.split("\n"))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.startswith(("@relation", "@attribute"))


def arff_rows(lines: Iterator[str], declared: Declared) -> Iterator[list[str]]:
    """Yield a row for each line, empty unless it is data. The header goes into `declared`."""
    zeros: list[str] = []  # What a sparse row means by leaving a column out.
    in_data = False
    for number, line in enumerate(map(str.strip, lines), 1):
        if in_data:
            row = _sparse_row(line, zeros, number) if line.startswith("{") else _arff_values(line)
            if row and len(row) != len(zeros):
                raise TableError(
                    f"Row {number} has {len(row)} cells, but the header declares {len(zeros)}."
                )
            yield row
            continue
        if attribute := _ARFF_ATTRIBUTE.match(line):
            name, kind = attribute.groups()
            categories = _arff_values(kind[1 : kind.rfind("}")]) if kind.startswith("{") else []
            if categories:
                declared.categorical.add(len(zeros))
            declared.names.append(_unquote(name))
            zeros.append(categories[0] if categories else "0")
            check_size(1, len(zeros))
        in_data = line.lower().startswith("@data")
        yield []
    if not in_data:
        raise TableError("This ARFF file has no @data line, and so no rows.")


def orange_header(grid: Grid) -> Declared | None:
    """Read rows of names, types and roles, if the grid starts with those."""
    if len(grid) < 3:
        return None
    names, types, third = grid.rows(0, 3)
    roles_are_blank = grid.numbers[2] > grid.numbers[1] + 1  # A grid holds no blank row.
    roles = [set() if roles_are_blank else set(cell.split()) for cell in third]
    words = {word for role in roles for word in role if "=" not in word}
    if not words <= _ORANGE_TARGET | _ORANGE_UNUSED:
        return None
    # Single letters such as "c" and "m" could be data, and a type can be a list of any words.
    plain_types = any(types) and set(types) <= _ORANGE_TYPES | {""} and not all(roles)
    if not (plain_types or "class" in words):
        return None
    targets = [column for column, role in enumerate(roles) if role & _ORANGE_TARGET]
    return Declared(
        names,
        start=2 if roles_are_blank else 3,
        target=targets[0] if targets else None,
        categorical={n for n, kind in enumerate(types) if kind in _ORANGE_DISCRETE or " " in kind},
        unused={n for n, role in enumerate(roles) if role & _ORANGE_UNUSED} | set(targets[1:]),
    )


def _arff_values(text: str) -> list[str]:
    values = _ARFF_VALUE.findall(text)
    return [_unquote(value.strip()) for value in values if not value.startswith("%")]


def _sparse_row(line: str, zeros: list[str], number: int) -> list[str]:
    row = zeros.copy()
    for column, value in _ARFF_PAIR.findall(line):
        if int(column) >= len(row):
            raise TableError(f"Row {number} names column {quote(column)}, which is not declared.")
        row[int(column)] = _unquote(value.strip())
    return row


def _unquote(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text
