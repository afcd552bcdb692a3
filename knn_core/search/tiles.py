"""The innermost loop: compare a few rows of codes with a panel of others, all in registers.

Numba's vectorizer does not find this loop shape, so it is spelled out in LLVM's portable vector
operations. Codes of int16 are compared by dot product and codes of uint8 by the sum of absolute
differences. Both are exact.

A panel holds its rows side by side, so that one vector has a few columns of several rows:
`panels[panel, step, row, column]`. `pack` makes them.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from knn_core.arrays import Array
from knn_core.search.vectors import INT32, dot_pairs, gaps_in_eights, repeat

TILE_ROWS = 4
"""How many rows meet a panel at once."""

_VECTOR_BYTES = 64  # Across a panel. LLVM splits it among narrower registers where it must.
_STEP_COLUMNS = {"int16": 2, "uint8": 8}  # How many columns one instruction adds into a sum.


def panel_shape(dtype: Any) -> tuple[int, int]:
    """Return the rows in a panel of such codes, and the columns in each step along it."""
    kind = np.dtype(dtype)
    columns = _STEP_COLUMNS[kind.name]
    return _VECTOR_BYTES // (columns * kind.itemsize), columns


def pad(codes: Array, rows: int = TILE_ROWS) -> Array:
    """Add zeros to fill whole groups of `rows` rows, and whole steps of columns."""
    count, width = codes.shape
    shape = count + -count % rows, width + -width % panel_shape(codes.dtype)[1]
    if shape == codes.shape:
        return np.ascontiguousarray(codes)
    padded = np.zeros(shape, codes.dtype)
    padded[:count, :width] = codes
    return padded


def pack(codes: Array) -> Array:
    """Arrange rows of codes in panels."""
    rows, columns = panel_shape(codes.dtype)
    steps = pad(codes, rows).view(f"u{columns * codes.itemsize}")
    panels = steps.reshape(-1, rows, steps.shape[1]).transpose(0, 2, 1).copy()
    return panels[..., None].view(codes.dtype)


@intrinsic  # type: ignore[untyped-decorator]
def tile_store(_: Any, codes: Any, row: Any, panels: Any, panel: Any, out: Any) -> Any:
    """Compare `TILE_ROWS` of `codes`, from `row` on, with a panel. Put the results in `out`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        tile = _Tile(context, builder, signature, arguments)
        for line, sums in enumerate(tile.sums()):
            target = tile.pointer(4, sums.type, tile.row(line), tile.first_point)
            builder.store(sums, target, align=1)

    return types.void(codes, types.intp, panels, types.intp, out), generate


@intrinsic  # type: ignore[untyped-decorator]
def tile_hits(
    _: Any, codes: Any, row: Any, panels: Any, panel: Any, offsets: Any, limits: Any
) -> Any:
    """Compare as `tile_store` does, and test `result + offsets[point] <= limits[row]`.

    Bit `16 * (row within the tile) + (point within the panel)` of the answer holds each test.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile = _Tile(context, builder, signature, arguments)
        word = ir.IntType(64)
        hits = word(0)
        for line, sums in enumerate(tile.sums()):
            lanes = sums.type.count
            scores = builder.add(sums, tile.load(4, sums.type, tile.first_point))
            limit = repeat(builder, tile.load(5, INT32, tile.row(line)), lanes)
            bits = builder.bitcast(builder.icmp_signed("<=", scores, limit), ir.IntType(lanes))
            hits = builder.or_(hits, builder.shl(builder.zext(bits, word), word(16 * line)))
        return hits

    return types.int64(codes, types.intp, panels, types.intp, offsets, limits), generate


class _Tile:
    """Writes the code for an intrinsic whose arguments begin `codes, row, panels, panel`."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.arguments = signature.args, arguments
        self.dtype = self.types[0].dtype
        self.points, self.columns = panel_shape(self.dtype.name)
        self.index = context.get_value_type(types.intp)
        self.first_point = builder.mul(arguments[3], self.index(self.points))

    def sums(self) -> list[Any]:
        """Loop along the panel. Return a vector of int32 for each row, a lane for each point."""
        builder, index, lanes = self.builder, self.index, self.points
        lane = ir.IntType(self.columns * self.dtype.bitwidth)
        vector = ir.VectorType(lane, lanes)
        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(TILE_ROWS)]
        with cgutils.for_range(builder, builder.extract_value(self._array(2).shape, 1)) as step:
            theirs = self.load(2, vector, self.arguments[3], step.index, index(0), index(0))
            column = builder.mul(step.index, index(self.columns))
            for line, total in enumerate(totals):
                ours = repeat(builder, self.load(0, lane, self.row(line), column), lanes)
                builder.store(builder.add(builder.load(total), self._compare(ours, theirs)), total)
        return [builder.trunc(builder.load(total), ir.VectorType(INT32, lanes)) for total in totals]

    def row(self, line: int) -> Any:
        return self.builder.add(self.arguments[1], self.index(line))

    def pointer(self, argument: int, kind: Any, *indices: Any) -> Any:
        array = self._array(argument)
        item = cgutils.get_item_pointer(
            self.context, self.builder, self.types[argument], array, indices
        )
        return self.builder.bitcast(item, kind.as_pointer())

    def load(self, argument: int, kind: Any, *indices: Any) -> Any:
        return self.builder.load(self.pointer(argument, kind, *indices), align=1)

    def _array(self, argument: int) -> Any:
        kind = self.context.make_array(self.types[argument])
        return kind(self.context, self.builder, self.arguments[argument])

    def _compare(self, a: Any, b: Any) -> Any:
        codes = ir.VectorType(ir.IntType(self.dtype.bitwidth), a.type.count * self.columns)
        x, y = self.builder.bitcast(a, codes), self.builder.bitcast(b, codes)
        if self.dtype == types.int16:
            return dot_pairs(self.builder, x, y)
        _, _, features = self.context.codegen().magic_tuple()
        return gaps_in_eights(self.builder, x, y, features)
