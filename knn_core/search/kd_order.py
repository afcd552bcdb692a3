"""Put rows in the order of a k-d tree's leaves, so that rows near in order are near in space."""

import numpy as np

from knn_core.arrays import Array, Floats, Ints, Progress
from knn_core.search.boxes import BRANCHES
from knn_core.search.compiling import kernel
from knn_core.search.threads import map_blocks

_SAMPLED_ROWS = 16  # From which a stretch's widest column is judged.
_THREAD_ROWS = 2**15  # A stretch this short is split all the way down by one thread, in its cache.


def kd_order(rows: Floats, progress: Progress | None = None) -> Ints:
    """Order `rows` so that each stretch of 32, 64, 128 ... is halved along its widest column.

    As in `direct.smallest`, a key holds a value in its high bits and a row in its low ones, since
    NumPy partitions integers far faster than it argpartitions. The lost bits cost only time.
    """
    keys = np.arange(len(rows), dtype=np.int64)
    size = 1 << (len(rows) - 1).bit_length()
    row_bits = size - 1

    def split(stretches: Array, size: int) -> None:
        make_keys(rows, stretches, size, row_bits)
        whole = len(stretches) - len(stretches) % size
        stretches[:whole].reshape(-1, size).partition(size // 2, axis=1)
        if len(stretches) - whole > size // 2:
            stretches[whole:].partition(size // 2)

    def split_once(block: slice) -> None:
        split(keys[block], size)

    def split_fully(block: slice) -> None:
        part = size
        while part > BRANCHES:
            split(keys[block], part)
            part //= 2

    while size > _THREAD_ROWS:
        map_blocks(split_once, len(rows), size, progress)
        size //= 2
    map_blocks(split_fully, len(rows), size, progress)
    keys &= row_bits
    return keys.astype(np.intp, copy=False)


@kernel
def make_keys(rows: Floats, keys: Array, size: int, row_bits: int) -> None:
    """Give each stretch of `size` keys the values of its widest column."""
    for start in range(0, len(keys), size):
        stop = min(start + size, len(keys))
        widest, spread, origin = 0, -1.0, 0.0
        for column in range(rows.shape[1]):
            low, high = np.inf, -np.inf
            for place in range(start, stop, 1 + (stop - start) // _SAMPLED_ROWS):
                value = rows[keys[place] & row_bits, column]
                low, high = min(low, value), max(high, value)
            if high - low > spread:
                widest, spread, origin = column, high - low, low
        for place in range(start, stop):
            row = keys[place] & row_bits
            bits = int(np.float64(rows[row, widest] - origin).view(np.int64))
            ordered = bits ^ (2**63 - 1) if bits < 0 else bits  # Negative floats count backwards.
            keys[place] = ordered & ~row_bits | row
