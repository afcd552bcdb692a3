"""The k nearest so far, as a sorted list for each query with its farthest neighbor first.

Vector instructions move eight neighbors at a time with no branch to mispredict. Up to a k of some
hundreds, that is several times quicker than a heap, and it leaves nothing to sort at the end.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from knn_core.arrays import Ints
from knn_core.neighbors import Neighbors
from knn_core.search.compiling import inlined
from knn_core.search.storage import empty_aligned
from knn_core.search.vectors import pick, repeat

_LANES = 8


def empty_rankings(queries: int, k: int, points: int) -> Neighbors:
    """Fill k places with a neighbor that every point beats, and the rest with one none does."""
    shape = queries, k + -k % _LANES + _LANES
    distances, rows = empty_aligned(shape, np.float64), empty_aligned(shape, np.intp)
    distances[:, :k], distances[:, k:], rows[:] = np.inf, -np.inf, points
    return Neighbors(distances, rows)


def nearest_first(rankings: Neighbors, k: int) -> Neighbors:
    """Read the neighbors out of full rankings."""
    return Neighbors(rankings.distances[:, k - 1 :: -1], rankings.indices[:, k - 1 :: -1])


@inlined
def comes_after(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    """Say whether a point is farther than another, or as far and in a higher row."""
    return (distance > other_distance) | ((distance == other_distance) & (row > other_row))


@intrinsic  # type: ignore[untyped-decorator]
def replace_farthest(_: Any, distances: Any, rows: Any, distance: Any, row: Any) -> Any:
    """Put a point in its place in one query's ranking, if the first there comes after it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        new = [repeat(builder, value, _LANES) for value in arguments[2:]]
        arrays = [
            builder.bitcast(
                context.make_array(kind)(context, builder, array).data, vector.type.as_pointer()
            )
            for kind, array, vector in zip(signature.args, arguments, new, strict=False)
        ]

        def load(step: Any) -> list[Any]:
            return [builder.load(builder.gep(array, [step]), align=1) for array in arrays]

        def after_new(some_distances: Any, some_rows: Any) -> Any:
            farther, as_far = (
                builder.fcmp_ordered(test, some_distances, new[0]) for test in (">", "==")
            )
            higher = builder.icmp_signed(">", some_rows, new[1])
            return builder.or_(farther, builder.and_(as_far, higher))

        index = context.get_value_type(types.intp)
        counter = cgutils.alloca_once_value(builder, index(0))
        loop, done = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        step = builder.load(counter)
        next_step = builder.add(step, index(1))
        here = load(step)
        following = [
            pick(builder, *pair, range(1, _LANES + 1))
            for pair in zip(here, load(next_step), strict=True)
        ]
        # A place takes the neighbor that follows it, or else the new point, or else stays as it is.
        moves, yields = after_new(*following), after_new(*here)
        for array, old, moved, fresh in zip(arrays, here, following, new, strict=True):
            kept = builder.select(moves, moved, builder.select(yields, fresh, old))
            builder.store(kept, builder.gep(array, [step]), align=1)
        builder.store(next_step, counter)
        builder.cbranch(builder.extract_element(moves, ir.IntType(32)(_LANES - 1)), loop, done)
        builder.position_at_end(done)

    return types.void(distances, rows, types.float64, types.intp), generate


def spread_order(count: int) -> Ints:
    """Order `range(count)` so that every beginning is spread evenly over all of it.

    In their own order, sorted points would each be nearer to a query than all before them.
    """
    golden_ratio = (1 + 5**0.5) / 2
    return np.argsort(np.arange(count) * golden_ratio % 1)
