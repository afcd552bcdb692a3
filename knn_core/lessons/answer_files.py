"""Read a student's answers, from a table or from whatever their program printed."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from knn_core.arrays import Ints
from knn_core.lessons.homework import NAME
from knn_core.lessons.task import Task
from knn_core.tables.reading.encodings import detect
from knn_core.tables.reading.table import Format, load_table
from knn_core.tables.reading.workbooks import is_workbook

MAX_BYTES = 100_000

_NOT_AN_ANSWER = re.compile(
    r"actual|true|truth|expected|correct|target|y_?test|votes|count|conf|prob|dist|neighbou?r"
    r"|^(k|x|y|id|row|index)$"
)
_AN_ANSWER = re.compile(r"pred|answer|guess|hat\b|knn")
_PRINTED_AROUND_VALUES = re.compile(
    r",?\s*dtype=[^)]*"  # array([7, 2], dtype=uint8)
    r"|\b(np\.\w+|numpy\.\w+|array|tensor)\("
    r"|^ *\[\d+\] (?=\S)"  # R starts each line with a position.
    r"|```\w*|[\[\]()']",
    re.MULTILINE,
)
_FOOTER = re.compile(r"\s*(Name:|dtype:|Length:|Levels:|\[\d+ rows x)")
_FEW_COLUMNS = 4  # Lines with more labels than this are one list, wrapped.
_ROWS_TO_ALIGN = 20


class Column(NamedTuple):
    """Cells under their heading, which may be empty."""

    heading: str
    cells: list[str]


class AnswerFile(NamedTuple):
    """What a file offers.

    Attributes:
        candidates: The class numbers in each column that may hold the predictions, by title.
        likely: The title of the one that does, or `None` if the student has to say.
        neighbors: The training rows that voted, if the file lists them.
    """

    candidates: dict[str, Ints]
    likely: str | None
    neighbors: Ints | None


def as_text(data: bytes) -> str:
    """Return a text file, a workbook or a NumPy file as text."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"A file of answers holds at most {MAX_BYTES // 1000} kB.")
    if is_workbook(data):
        table = load_table(BytesIO(data), Format(header=False)).frame
    elif data.startswith(np.lib.format.MAGIC_PREFIX):
        try:
            table = pd.DataFrame(np.load(BytesIO(data)))
        except (ValueError, EOFError, MemoryError):
            raise ValueError("This .npy file holds no plain array of labels.") from None
    else:
        return data.decode(detect(data) or "utf-8", errors="replace")
    text = str(table.to_csv(sep="\t", header=False, index=False))
    return as_text(text.encode("utf-8-sig"))


def read_answers(text: str, task: Task) -> AnswerFile:
    """Find the predictions for a task, or raise a ValueError that says what is amiss."""
    rows = _rows(text)
    if any(cell in ("..", "...") for row in rows for cell in row):
        raise ValueError("The printout is cut short with dots. Save the answers to a file.")
    columns = _columns(rows, task)
    plausible = [each for each in columns if not _NOT_AN_ANSWER.search(each.heading.casefold())]
    named = [each for each in plausible if _AN_ANSWER.search(each.heading.casefold())]
    readable = [each for each in columns if all(_label(cell, task) >= 0 for cell in each.cells)]
    likely = named or [each for each in plausible if each in readable] or readable
    if not any(each in readable for each in likely):
        # Reading the column that comes nearest says what is wrong with it.
        _predictions(max(likely or columns, key=lambda each: _labels_in(each.cells, task)), task)
    titles = {_title(each, at): each for at, each in enumerate(columns, 1) if each in readable}
    candidates = {title: _predictions(column, task) for title, column in titles.items()}
    choices = [title for title, column in titles.items() if column in likely]
    agree = all((candidates[title] == candidates[choices[0]]).all() for title in choices)
    if not agree:
        return AnswerFile(candidates, None, None)
    return AnswerFile(candidates, choices[0], _neighbors(columns, task, candidates[choices[0]]))


def _rows(text: str) -> list[list[str]]:
    """Split the text into cells, without what Python and R print around values."""
    lines = [line for line in text.splitlines() if not _FOOTER.match(line)]
    bare = _PRINTED_AROUND_VALUES.sub(" ", NAME.sub("", "\n".join(lines)))
    lines = [line for line in bare.splitlines() if line.strip(' \t,;"')]
    if not lines:
        raise ValueError("The file is empty.")
    if all(line.rstrip().endswith(",") for line in lines[:-1]):  # A list with a value a line.
        lines = [line.rstrip(" ,") for line in lines]
    # The middle line decides, since a title may hold any of these. A comma beside one is decimal.
    separator = next((mark for mark in "\t;|," if mark in lines[len(lines) // 2]), None)
    if separator is None:
        return [line.replace('"', " ").split() for line in lines]
    # Line by line, so that a stray quotation mark cannot swallow the lines after it.
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    return [[cell.strip() for cell in row] for row in rows]


def _columns(rows: list[list[str]], task: Task) -> list[Column]:
    labelled = [at for at, row in enumerate(rows) if _labels_in(row, task)]
    if not labelled:
        found = rows[-1][-1][:30]
        raise ValueError(f"The file holds none of the labels {_names(task)}. It ends in {found!r}.")
    most_in_a_row = max(_labels_in(row, task) for row in rows)
    if most_in_a_row > _FEW_COLUMNS and len(labelled) < len(task.queries) / 2:
        return _lists([rows[at] for at in labelled], task)
    # Titles above the table and remarks below it have another number of cells.
    width = mode(len(rows[at]) for at in labelled)
    start = next(at for at in labelled if len(rows[at]) == width)
    stop = max(at for at, row in enumerate(rows) if len(row) == width) + 1
    above, body = rows[:start], rows[start:stop]
    if len(body) > 1 and _is_heading(body, task):
        above, body = body[:1], body[1:]
    heading = above[-1] if above else []
    if len(above) > 1 and len(above) + len(body) == len(task.queries) + 1:
        heading, body = above[0], above[1:] + body  # The first answers are there, but no labels.
    if len(heading) > width:
        heading = [" ".join(heading)] if width == 1 else []
    heading = [""] * (width - len(heading)) + heading  # A printed index has no heading.
    padded = [row + [""] * (width - len(row)) for row in body]
    return [Column(title, [row[at] for row in padded]) for at, title in enumerate(heading)]


def _lists(rows: list[list[str]], task: Task) -> list[Column]:
    """Read answers that run across: a list on each line, or one list wrapped over several."""
    lists = []
    for row in rows:
        cells = [word for cell in row for word in cell.split()]
        start = next((at for at, cell in enumerate(cells) if _label(cell, task) >= 0), 0)
        lists.append(Column(" ".join(cells[:start]), cells[start:]))
    if all(len(each.cells) > len(task.queries) * 0.75 for each in lists[:2]):
        return lists
    return [Column(lists[0].heading, [cell for each in lists for cell in each.cells])]


def _is_heading(rows: list[list[str]], task: Task) -> bool:
    """Tell whether the first row is pandas' numbering of unnamed columns, though 0 is a digit."""
    first = [cell for cell in rows[0] if cell]
    if first != [str(number) for number in range(len(first))]:
        return False
    if not rows[0][0] or len(rows) > len(task.queries):
        return True
    below = [_label(row[0], task) for row in rows[1 : _ROWS_TO_ALIGN + 1]]
    return bool(np.mean(below == task.answers[: len(below)]) > 0.5)


def _predictions(column: Column, task: Task) -> Ints:
    for number, cell in enumerate(column.cells, 1):
        if cell.casefold() in ("", "nan", "na", "none"):
            raise ValueError(f"Answer {number} is missing.")
        if _label(cell, task) < 0:
            raise ValueError(f"Answer {number} is {cell[:30]!r}, not one of {_names(task)}.")
    if len(column.cells) != len(task.queries):
        noun = "answer" if len(column.cells) == 1 else "answers"
        raise ValueError(f"{len(column.cells)} {noun}, {len(task.queries)} expected.")
    return np.array([_label(cell, task) for cell in column.cells])


def _neighbors(columns: list[Column], task: Task, predictions: Ints) -> Ints | None:
    """Read the starter notebook's column. Anything else under that heading is left alone."""
    listed = [each for each in columns if each.heading.casefold() == "neighbors"]
    lists = [cell.split() for each in listed for cell in each.cells]
    is_a_table = len(lists) == len(predictions) and len(set(map(len, lists))) == 1
    words = [word for words in lists for word in words]
    if not (is_a_table and words and all(re.fullmatch(r"[0-9]{1,4}", word) for word in words)):
        return None
    rows = np.array(lists, dtype=np.intp)
    has_repeats = any(len(set(words)) < len(words) for words in lists)
    if has_repeats or rows.max() >= len(task.points):
        return None
    # Labels, a count, or rows counted from 1 would pass for wrong neighbors. They did not vote.
    ballots = task.codes[rows]
    voted = (ballots == predictions[:, None]).any(axis=1)
    return rows if voted.all() else None


def _label(cell: str, task: Task) -> int:
    """Return the class that a cell spells, as 7, 7.0 or 7,0 do, or else -1."""
    word = cell.strip('" ').casefold()
    with suppress(ValueError):
        word = f"{float(word.replace(',', '.')):g}"
    names = [name.casefold() for name in task.names]
    return names.index(word) if word in names else -1


def _labels_in(cells: Sequence[str], task: Task) -> int:
    return sum(_label(cell, task) >= 0 for cell in cells)


def _names(task: Task) -> str:
    return "0 to 9" if task.is_images else ", ".join(task.names)


def _title(column: Column, number: int) -> str:
    heading = column.heading.removesuffix(" for")[:40]
    return f"Column {number}: {heading}" if heading else f"Column {number}"
