"""What was done to a table, and why one was refused, in words for its owner.

These messages quote the user's own text, so whoever shows them must escape them.
"""

from collections.abc import Sequence
from typing import NamedTuple


class TableError(ValueError):
    """A table cannot be used as asked. The message names the cause."""

    sheets: Sequence[str] = ()
    """The sheets of the workbook, where one of them was refused and another may do."""


class Note(NamedTuple):
    """One thing that was done. A `caution` dropped something or rests on a guess."""

    text: str
    column: str | None = None
    caution: bool = False

    def __str__(self) -> str:
        return self.text if self.column is None else f"{quote(self.column)}: {self.text}"


def shorten(value: object, most: int) -> str:
    """Put a cell on one line, cut short if it is long."""
    text = "".join(char if char.isprintable() else " " for char in str(value)[: most + 1])
    return f"{text[: most - 1]}…" if len(text) > most else text


def quote(value: object) -> str:
    """Put a cell in quotation marks."""
    return f"“{shorten(value, 40)}”"


def some(items: Sequence[object], most: int = 5) -> str:
    """List the first few items.

    >>> some(range(1, 9), 3)
    '1, 2, 3 and 5 more'
    """
    listed = ", ".join(map(str, items[:most]))
    return f"{listed} and {len(items) - most:,} more" if len(items) > most else listed


def count(number: int, noun: str, plural: str = "s") -> str:
    """Say "1 row" or "2 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def name_rows(numbers: Sequence[int]) -> str:
    """Say "row 4" or "rows 4, 9"."""
    return f"row{'' if len(numbers) == 1 else 's'} {some(numbers)}"
