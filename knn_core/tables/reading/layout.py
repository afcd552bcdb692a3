"""Which rows of a file are the column names, which are data, and which are neither."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from knn_core.arrays import Ints
from knn_core.tables.labels import MISSING, label_key, tidy
from knn_core.tables.notes import Note, TableError, name_rows, quote
from knn_core.tables.reading.cells import Cells
from knn_core.tables.reading.grid import Grid
from knn_core.tables.reading.limits import HEAD_ROWS
from knn_core.tables.reading.numbers import NO_NUMBER, looks_numeric
from knn_core.tables.reading.text_files import SPACES

Row = list[str]

NO_ROWS = "The file has column names, but no rows of data."

_SAMPLE_CELLS, _SAMPLE_ROWS = 20_000, 500  # Plenty to tell what a column usually holds.
_TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|average|mean|합계|총계|평균", re.I)


class Layout(NamedTuple):
    """The data is `grid.rows(start, stop)`. `header` is a row that holds just `names`."""

    header: int | None
    names: Row
    start: int
    stop: int
    notes: list[Note]


def find_layout(cells: Cells) -> Layout:
    """Find the table among titles, units and totals."""
    grid, header = cells.grid, cells.form.header
    if declared := cells.declared:
        if declared.start >= len(grid):
            raise TableError(NO_ROWS)
        return Layout(None, [tidy(name) for name in declared.names], declared.start, len(grid), [])
    rows = grid.rows(0, max(2 * HEAD_ROWS, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(grid.columns))))
    sample = _Sample(rows, grid.rows(max(len(rows), len(grid) - 2 * HEAD_ROWS), len(grid)))
    top = None if header is False else sample.header(certain=header is True)
    start = sample.titles() if top is None else top + 1
    notes = []
    if above := start if top is None else top:
        first = quote(_filled(rows[0])[0])
        where = name_rows(grid.numbers[:above].tolist())
        notes.append(Note(f"Left out {where}, above the table: {first}.", caution=top is None))
    if top is None:
        text = "No row holds column names, so the first row is data and the columns are numbered."
        notes.append(Note(text))
    elif header is None and sample.numbers(rows[top]):
        text = f"Row {grid.numbers[top]} was taken for the column names, though it holds numbers."
        notes.append(Note(text, caution=True))
    if top is not None and start < len(rows) and sample.is_units(rows[start]):
        text = f"Left out row {grid.numbers[start]}, which has units or words in place of numbers."
        notes.append(Note(text, caution=True))
        start += 1
    stop = len(grid)
    while stop > max(start + 1, len(grid) - HEAD_ROWS):
        last = grid.rows(stop - 1, stop)[0]
        if not sample.is_footer(last):
            break
        stop -= 1
        text = f"Left out row {grid.numbers[stop]}, below the table: {quote(_filled(last)[0])}."
        notes.append(Note(text, caution=True))
    if start >= stop:
        raise TableError(NO_ROWS)
    names = [""] * len(grid.columns) if top is None else [tidy(name) for name in rows[top]]
    return name_row_labels(cells, Layout(top, names, start, stop, notes))


def name_row_labels(cells: Cells, layout: Layout) -> Layout:
    """Shift the names if the rows start with labels that have none, as R's `write.table` has it."""
    if layout.header is None or cells.form.separator not in (SPACES, "\t"):
        return layout
    lengths, body = cells.grid.lengths, slice(layout.start, layout.stop)
    one_name_short = (lengths[body] == lengths[layout.header] + 1).all()
    if not one_name_short or len(cells.grid.columns) == lengths[layout.header]:
        return layout
    note = Note("Each row has a cell more than there are names: took the first for its label.")
    return layout._replace(header=None, names=["", *layout.names[:-1]], notes=[*layout.notes, note])


def is_total(row: Row) -> bool:
    """Whether a row holds numbers and one word, such as "Total"."""
    cells = _filled(row)
    words = [cell for cell in cells if not looks_numeric(cell)]
    return len(words) == 1 < len(cells) and bool(_TOTAL.fullmatch(words[0].rstrip(":")))


def data_rows(grid: Grid, layout: Layout, notes: list[Note]) -> Ints:
    """Return the rows of data, having checked that they line up with the columns."""
    body = np.arange(layout.start, layout.stop)
    named = max((place for place, name in enumerate(layout.names, 1) if name), default=0)
    if layout.header is None:
        usual = int(np.bincount(grid.lengths[body]).argmax())
        expected = max(usual, named)
    else:
        expected = int(grid.lengths[layout.header])
        echoes = body
        for column in grid.columns:
            if echoes.size:
                same = pc.equal(column.take(echoes), column[layout.header])
                echoes = echoes[same.to_numpy()]
        if 0 < len(echoes) < len(body):
            where = name_rows(grid.numbers[echoes].tolist())
            notes.append(Note(f"Left out {where}: the column names again.", caution=True))
            body = np.setdiff1d(body, echoes)
    lengths = grid.lengths[body]
    # One cell too many shifts the rest, even if the one that falls off the end is blank.
    long = (lengths > expected) & (lengths > lengths.min())
    for column in grid.columns[expected:]:
        long |= pc.not_equal(pc.utf8_trim_whitespace(column.take(body)), "").to_numpy()
    if long.any():
        raise TableError(
            f"Row {grid.numbers[body[long.argmax()]]} has {lengths[long.argmax()]} cells, but the "
            f"table has {expected} columns. A cell that holds the separator needs quotation "
            "marks, and each column needs a name."
        )
    if (short := body[lengths < (named or expected)]).size:
        where = name_rows(grid.numbers[short].tolist())
        notes.append(Note(f"Too few cells in {where}: took the last as missing.", caution=True))
    return body


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell]


class _Sample:
    """The first and last rows of a file, and what each column usually holds."""

    def __init__(self, rows: list[Row], last_rows: list[Row]) -> None:
        self.rows = rows
        self.width = median(len(_filled(row)) for row in rows[len(rows) // 2 :])
        self.numeric = []
        self.seen = []
        for column in zip(*rows, *last_rows, strict=True):
            lower = [cell for cell in column[len(rows) // 2 :] if _says_something(cell)]
            self.numeric.append(2 * sum(map(looks_numeric, lower)) > len(lower))
            self.seen.append(Counter(() if self.numeric[-1] else map(label_key, column)))

    def numbers(self, row: Row) -> Row:
        """The row's numbers in columns of numbers."""
        return [cell for cell in self._in_numeric(row) if looks_numeric(cell)]

    def words(self, row: Row) -> Row:
        """The row's words in columns of numbers."""
        return [cell for cell in self._in_numeric(row) if not looks_numeric(cell)]

    def header(self, certain: bool) -> int | None:
        """The fullest row that reads as names, if every row above it is less full."""
        best, fullest = None, 0
        for number, row in enumerate(self.rows[:HEAD_ROWS]):
            size = len(set(_filled(row)))
            if size > fullest and 2 * len(_filled(row)) > self.width:
                if self._is_names(number) and (best is None or self._outranks(row, best)):
                    best = number
                elif len(_filled(row)) >= self.width:
                    break
            fullest = max(fullest, size)
        return self.titles() if best is None and certain else best

    def titles(self) -> int:
        """How many rows at the top hold only a few words, starting in the first column."""
        for number, row in enumerate(self.rows[:HEAD_ROWS]):
            few = 2 * len(_filled(row)) <= self.width
            if not (few and self._is_remark(row)):
                return number
        return 0

    def is_units(self, row: Row) -> bool:
        """Whether the row has no numbers or labels, and words or dashes where several should be."""
        words = self.words(row)
        enough = len(words) > 1 or any(word[0] in "([" for word in words)
        dashes = all(cell in NO_NUMBER for cell in _filled(row))
        return dashes or (enough and not self.numbers(row) and not self._repeats(row))

    def is_footer(self, row: Row) -> bool:
        """Whether a last row is a total or a footnote."""
        if len(_filled(row)) == 1 and self.width > 2 and self._is_remark(row):
            return True
        return is_total(row) and not self._repeats(row)

    def _outranks(self, row: Row, best: int) -> bool:
        """Whether `row` is the header, and not data under a header that has a blank or a twin."""
        above = self.rows[best]
        named = len(_filled(above[1:])) + 1  # A first column of row labels often has no name.
        return bool(self.words(row)) or named < len(_filled(row))

    def _is_remark(self, row: Row) -> bool:
        return _says_something(row[0]) and not looks_numeric(row[0]) and not self._repeats(row)

    def _is_names(self, number: int) -> bool:
        row = self.rows[number]
        numbers, words, repeats = self.numbers(row), self.words(row), self._repeats(row)
        if not numbers:
            return bool(words) or 2 * repeats < sum(map(_says_something, row))
        if repeats:
            return False
        if words:
            return len(words) >= len(numbers) or _counts_up(numbers)
        below = self.rows[number + 1 : number + 2]
        return _counts_up(numbers) and not any(_counts_up(self.numbers(r)) for r in below)

    def _in_numeric(self, row: Row) -> Row:
        pairs = zip(row, self.numeric, strict=True)
        return [cell for cell, numeric in pairs if numeric and _says_something(cell)]

    def _repeats(self, row: Row) -> int:
        """How many of the row's cells come up again in their columns of text."""
        pairs = zip(row, self.seen, strict=True)
        return sum(seen[label_key(cell)] > 1 for cell, seen in pairs if cell)


def _says_something(cell: str) -> bool:
    return cell not in MISSING and cell not in NO_NUMBER


def _counts_up(cells: Row) -> bool:
    """Whether numbers read as column names: 0, 1, 2 or 400, 410, 420, 430 or 2019, 2020."""
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    values = [int(cell) for cell in cells]
    steps = {after - before for before, after in pairwise(values)}
    if not steps or min(steps) <= 0:
        return False
    years = values[0] >= 1900 and values[-1] <= 2100
    return years or values == [0, 1, 2] or (len(steps) == 1 and len(values) > 3)
