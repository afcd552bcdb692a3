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


@intrinsic  # type: ignore[untyped-decorator]
def least_within(_: Any, sums: Any, bits: Any, limit: Any) -> Any:
    """Keep those of the `bits` whose `sums` are the least among them, and at most `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Floats from 0 up have the order of their bits, and integers are quicker to compare.
        vector = ir.VectorType(vectors.INT64, BRANCHES)
        data = context.make_array(sums)(context, builder, arguments[0]).data
        values = builder.load(builder.bitcast(data, vector.as_pointer()), align=1)
        mask = builder.trunc(arguments[1], ir.IntType(BRANCHES))
        marked = builder.bitcast(mask, ir.VectorType(ir.IntType(1), BRANCHES))
        limits = vectors.repeat(builder, builder.bitcast(arguments[2], vectors.INT64), BRANCHES)
        lowered = builder.and_(marked, builder.icmp_signed("<", values, limits))
        least = vectors.least(builder, builder.select(lowered, values, limits))
        is_least = builder.icmp_signed("==", values, vectors.repeat(builder, least, BRANCHES))
        return builder.zext(builder.and_(builder.bitcast(is_least, mask.type), mask), vectors.INT64)

    return types.int64(sums, types.int64, types.float64), generate
