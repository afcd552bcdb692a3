"""What was done to a table, and why one was refused, in words for its owner.

These messages quote the user's own text, so whoever shows them must escape them.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

_QUOTED_LETTERS = 60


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
    """Put a cell in quotation marks. A long one loses its middle, since ends tell names apart."""
    text = str(value)
    if len(text) > _QUOTED_LETTERS:
        kept = _QUOTED_LETTERS // 2 - 1
        text = f"{text[:kept]}…{text[-kept:]}"
    return f"“{shorten(text, _QUOTED_LETTERS)}”"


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


def short_names(names: Sequence[str], most: int) -> dict[str, str]:
    """Cut names to about `most` letters, keeping the part of each that tells it from the others.

    >>> list(short_names(["Hours in a week of study", "Hours in a week of sleep"], 20).values())
    ['Hours…study', 'Hours…sleep']
    """
    in_order = sorted(names)
    shared = dict.fromkeys(names, 0)
    for before, after in pairwise(in_order):
        length = len(commonprefix([before, after]))  # noqa: RUF071 (These are not paths.)
        shared[before], shared[after] = max(shared[before], length), max(shared[after], length)
    titles = {}
    for name in names:
        word_start = name.rfind(" ", 0, shared[name] + 1) + 1
        start = word_start if word_start > shared[name] - most // 3 else shared[name] - most // 6
        if len(name) > most and start > most // 3:
            titles[name] = shorten(f"{name[: most // 4].rstrip()}…{name[start:]}", most)
        else:
            titles[name] = shorten(name, most)
    uses = Counter(titles.values())
    return {name: title if uses[title] == 1 else name for name, title in titles.items()}
