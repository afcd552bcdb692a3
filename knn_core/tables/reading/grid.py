"""The cells of a file as columns of text, before anything is made of them.

Arrow holds a short cell in about ten bytes, where a Python string takes sixty.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from knn_core.arrays import Ints
from knn_core.tables.notes import TableError
from knn_core.tables.reading.limits import HEAD_ROWS, MAX_ROWS, check_size

# Rows are handed to Arrow once both are reached, so that few Python strings are alive at a time.
_BATCH_CELLS, _BATCH_ROWS = 20_000, 100


@dataclass(eq=False)
class Grid:
    """The rows that are not blank.

    Attributes:
        columns: The text of their cells. A row that ends early has empty cells.
        numbers: Where each stands in the file, from 1, as a spreadsheet numbers it.
        lengths: How many cells each was written with.
        blank_numbers: Where the rows stand that were written with cells, all of them blank.
    """

    columns: list[pa.ChunkedArray]
    numbers: Ints
    lengths: Ints
    blank_numbers: Ints

    def __len__(self) -> int:
        return len(self.numbers)

    def rows(self, start: int, stop: int) -> list[list[str]]:
        """Return some rows, without the spaces around their cells."""
        columns = [column[start:stop].to_pylist() for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def gather(rows: Iterable[list[str]]) -> Grid:
    """Collect rows into a grid, and stop as soon as it is past a limit."""
    chunks: list[list[pa.Array]] = []
    batch: list[list[str]] = []
    numbers: list[int] = []
    lengths: list[int] = []
    blank_numbers: list[int] = []
    width = 0

    def store() -> None:
        check_size(len(numbers) - HEAD_ROWS, width)
        before = len(numbers) - len(batch)
        chunks.extend([pa.repeat("", before)] for _ in range(width - len(chunks)))
        batch[0] += [""] * (width - len(batch[0]))
        for column, cells in zip(chunks, zip_longest(*batch, fillvalue=""), strict=True):
            column.append(pa.array(cells, pa.string()))
        batch.clear()

    for number, row in enumerate(rows, 1):
        length = len(row)
        if not (row and row[0].strip()) and not "".join(row).strip():
            if (length > 1 or row == [""]) and len(blank_numbers) < MAX_ROWS:
                blank_numbers.append(number)
            continue
        while len(row) > width and not row[-1].strip():
            row.pop()
        width = max(width, len(row))
        batch.append(row)
        numbers.append(number)
        lengths.append(length)
        if len(batch) >= _BATCH_ROWS and len(batch) * width >= _BATCH_CELLS:
            store()
    if batch:
        store()
    if not numbers:
        raise TableError("The file is empty.")
    columns = [pa.chunked_array(column) for column in chunks]
    return Grid(columns, np.array(numbers), np.array(lengths), np.array(blank_numbers, np.intp))
