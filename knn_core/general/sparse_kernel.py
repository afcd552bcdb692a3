"""The product of sparse rows with an inverted index, compiled. Importing this imports Numba."""

import numpy as np

from knn_core.arrays import Array, Floats
from knn_core.search.compiling import kernel

Compressed = tuple[Floats, Array, Array]
"""The `data`, `indices` and `indptr` of a CSR matrix."""


@kernel
def add_products(queries: Compressed, columns: Compressed, table: Floats) -> None:
    """Add `queries @ columns` to `table`. Unlike scikit-learn's product, it releases the GIL."""
    query_values, query_columns, query_starts = queries
    values, points, starts = columns
    for query in range(len(table)):
        sums = table[query]
        for entry in range(query_starts[query], query_starts[query + 1]):
            column, weight = query_columns[entry], query_values[entry]
            # Unsigned positions spare Numba its test for counting from the end.
            for use in range(np.uintp(starts[column]), np.uintp(starts[column + 1])):
                sums[np.uintp(points[use])] += weight * values[use]
