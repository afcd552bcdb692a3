"""How large a table may be."""

from knn_core.tables.notes import TableError

MB = 2**20
MAX_BYTES = 50 * MB
MAX_ROWS = 250_000
MAX_COLUMNS = 2_000
MAX_CELLS = 8_000_000
MAX_CLASSES = 100

# A workbook is unpacked whole, at about 70 bytes a cell, so it gets less room than text does.
MAX_WORKBOOK_CELLS = 2_500_000
MAX_UNPACKED_BYTES = 200 * MB
MAX_WORKBOOK_TEXT = MAX_BYTES

XLS_SHEET_CELLS = 65_536 * 256  # The most that the format can address.

PROGRESS_ROWS = 500
"""How many rows are read between two reports of progress."""

HEAD_ROWS = 30
"""How far down the column names may be."""


def check_size(rows: int, columns: int, subject: str = "The table") -> None:
    """Refuse a table, or the part of it seen so far, that is past a limit."""
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise TableError(f"{subject} has more than {limit:,} {unit}, which is the limit.")
