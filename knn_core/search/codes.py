"""What the scan asks of a way to code rows."""

from typing import Any, NamedTuple, Protocol

from knn_core.arrays import Array, Floats


class Codes(NamedTuple):
    """A row of integers, an int32 offset and an error for each row that was coded.

    `rests` holds the length of what a short Euclidean code leaves out of its row.
    """

    rows: Array
    offsets: Array
    errors: Floats
    rests: Floats | float = 0.0


class Coder(Protocol):
    """Turns rows into codes, from which a lower bound on their distance is quick to find.

    Let `score` be what `tiles.py` makes of a query's code and a point's, plus both offsets. Let
    `radius` be `scale` times their distance in the coder's `norm`, plus both errors. Then
    `score <= radius` in norm 1, and `score <= radius**2 / 2` in norm 2.
    """

    norm: int
    scale: float
    width: int
    dtype: Any

    def encode_points(self, rows: Array) -> Codes:
        """Code rows that go into panels."""

    def encode_queries(self, rows: Array) -> Codes:
        """Code rows that meet those panels."""
