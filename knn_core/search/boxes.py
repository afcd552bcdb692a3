"""Measure from a query to several boxes at once, in vector instructions.

A point is a box with no extent, so boxes and points go through the very same arithmetic. Rounding
keeps order, and hence a box is never measured as farther than a point inside it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from knn_core.search import vectors

BRANCHES = 16
"""How many boxes are measured at once."""


def _measuring(compare: vectors.Compare) -> Any:
    """Make an intrinsic that adds up a query's gaps to boxes of shape (columns, BRANCHES).

    It writes the `sums`, and returns a bit for each that is at most `limit`.
    """

    def measure(_: Any, query: Any, lows: Any, highs: Any, limit: Any, sums: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def array(place: int) -> Any:
                return context.make_array(signature.args[place])(context, builder, arguments[place])

            def vectors_of(place: int) -> Any:
                return builder.bitcast(array(place).data, vector.as_pointer())

            vector = ir.VectorType(ir.DoubleType(), BRANCHES)
            total = cgutils.alloca_once_value(builder, vector(None))
            with cgutils.for_range(builder, array(0).nitems) as column:
                value = builder.load(builder.gep(array(0).data, [column.index]))
                values = vectors.repeat(builder, value, BRANCHES)
                low, high = (
                    builder.load(builder.gep(vectors_of(side), [column.index]), align=1)
                    for side in (1, 2)
                )
                nearest = vectors.clip(builder, values, low, high)
                builder.store(compare(builder, builder.load(total), values, nearest), total)
            builder.store(builder.load(total), vectors_of(4), align=1)
            limits = vectors.repeat(builder, arguments[3], BRANCHES)
            within = builder.fcmp_ordered("<=", builder.load(total), limits)
            return builder.zext(builder.bitcast(within, ir.IntType(BRANCHES)), vectors.INT64)

        return types.int64(query, lows, highs, types.float64, sums), generate

    return intrinsic(measure)


squares_to_boxes = _measuring(vectors.add_squared_gaps)
gaps_to_boxes = _measuring(vectors.add_gaps)
largest_gaps_to_boxes = _measuring(vectors.keep_largest_gaps)
