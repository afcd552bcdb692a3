"""The innermost loop: compare a few rows with a panel of others, all in registers.

Numba's vectorizer does not find this loop shape, so it is spelled out in LLVM's vector operations.
Codes of int16 and int8 are compared by dot product, and codes of uint8 by the sum of absolute
differences. All three are exact. Rows of float64 are compared by their differences.

A panel holds its rows side by side, so that one vector has a few columns of several rows:
`panels[panel, step, row, column]`. `pack` makes them.
"""

from functools import cache
from math import ceil
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from knn_core.arrays import Array
from knn_core.search import vectors
from knn_core.search.cpu import IS_ARM, VECTOR_BYTES, VECTOR_REGISTERS
from knn_core.search.storage import empty_aligned
from knn_core.search.vectors import INT32, INT64, Compare, repeat

TILE_ROWS = 4
"""How many rows meet a panel at once."""

_VECTORS_ACROSS = VECTOR_REGISTERS // 2 // TILE_ROWS  # Half of the registers hold sums.
_STEP_COLUMNS = {"int8": 4, "int16": 2, "uint8": 8, "float64": 1}  # What goes into one sum at once.
_COMPARE_CODES = {
    "int8": vectors.add_byte_products,
    "int16": vectors.add_int16_products,
    "uint8": vectors.add_byte_gaps,
}

INT8_BIAS = 0 if IS_ARM else 128
"""x86 multiplies unsigned bytes by signed ones, so rows of int8 meet a panel with this added."""


@cache
def panel_shape(dtype: Any) -> tuple[int, int]:
    """Return the rows in a panel of this type, and the columns in each step along it."""
    kind = np.dtype(dtype)
    columns = _STEP_COLUMNS[kind.name]
    return _VECTORS_ACROSS * VECTOR_BYTES // (columns * kind.itemsize), columns


def pad(codes: Array, rows: int = TILE_ROWS) -> Array:
    """Add zeros to fill whole groups of `rows` rows, and whole steps of columns."""
    count, width = codes.shape
    shape = count + -count % rows, width + -width % panel_shape(codes.dtype)[1]
    if shape == codes.shape:
        return np.ascontiguousarray(codes)
    padded = np.zeros(shape, codes.dtype)
    padded[:count, :width] = codes
    return padded


def empty_panels(count: int, width: int, dtype: Any) -> Array:
    """Make room for `count` rows."""
    rows, columns = panel_shape(dtype)
    return empty_aligned((ceil(count / rows), ceil(width / columns), rows, columns), dtype)


def pack(codes: Array, panels: Array | None = None) -> Array:
    """Arrange rows in `panels`, or in new ones."""
    if panels is None:
        panels = empty_panels(len(codes), codes.shape[1], codes.dtype)
    count, steps, rows, columns = panels.shape
    step = f"u{columns * codes.itemsize}"
    by_row = pad(codes, rows).view(step).reshape(count, rows, steps)
    panels.view(step)[..., 0] = by_row.transpose(0, 2, 1)
    return panels


def _storing(compare: Compare | None) -> Any:
    """Make an intrinsic that compares `TILE_ROWS` of `rows`, from `row` on, with a panel.

    It writes to `out[row + row in the tile, panel's first row + row in the panel]`.
    """

    def tile_store(_: Any, rows: Any, row: Any, panels: Any, panel: Any, out: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            tile = _Tile(context, builder, signature, arguments)
            stored = ir.VectorType(context.get_value_type(out.dtype), tile.lanes)
            zeros = [tile.sum_type(None)] * _VECTORS_ACROSS
            for line, sums in enumerate(tile.sums(zeros, compare)):
                for across, total in enumerate(sums):
                    target = tile.pointer(4, stored, tile.row(line), tile.panel_row(across))
                    builder.store(builder.trunc(total, stored), target, align=1)

        return types.void(rows, types.intp, panels, types.intp, out), generate

    return intrinsic(tile_store)


tile_of_codes = _storing(None)
tile_of_squares = _storing(vectors.add_squared_gaps)
tile_of_fused_squares = _storing(vectors.fuse_squared_gaps)
tile_of_gaps = _storing(vectors.add_gaps)
tile_of_largest_gaps = _storing(vectors.keep_largest_gaps)


@intrinsic  # type: ignore[untyped-decorator]
def tile_hits(
    _: Any, codes: Any, row: Any, panels: Any, panel: Any, offsets: Any, limits: Any, hits: Any
) -> Any:
    """Compare as `tile_of_codes` does, and test `result + offsets[point] <= limits[row]`.

    Each of the tile's `hits[row]` gets a bit for each point of the panel. Returns their union.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile = _Tile(context, builder, signature, arguments)
        scores = ir.VectorType(INT32, tile.lanes)
        starts = [
            builder.sext(tile.load(4, scores, tile.panel_row(across)), tile.sum_type)
            for across in range(_VECTORS_ACROSS)
        ]
        union = INT64(0)
        for line, sums in enumerate(tile.sums(starts)):
            limit = repeat(builder, tile.load(5, INT32, tile.row(line)), tile.panel_rows)
            row_scores = builder.trunc(vectors.join(builder, sums), limit.type)
            passed = builder.icmp_signed("<=", row_scores, limit)
            bits = builder.zext(builder.bitcast(passed, ir.IntType(tile.panel_rows)), INT64)
            builder.store(bits, tile.pointer(6, INT64, tile.row(line)))
            union = builder.or_(union, bits)
        return union

    return types.int64(codes, types.intp, panels, types.intp, offsets, limits, hits), generate


class _Tile:
    """Writes the code for an intrinsic whose arguments begin `rows, row, panels, panel`."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.arguments = signature.args, arguments
        self.dtype = self.types[2].dtype
        self.panel_rows, self.columns = panel_shape(self.dtype.name)
        self.lanes = self.panel_rows // _VECTORS_ACROSS
        self.index = context.get_value_type(types.intp)
        self.cell = context.get_value_type(self.dtype)
        self.lane = self.cell if self.columns == 1 else ir.IntType(self.columns * self.cell.width)
        self.sum_type = ir.VectorType(self.lane, self.lanes)

    def sums(self, starts: list[Any], compare: Compare | None = None) -> list[list[Any]]:
        """Loop along the panel. Return each row's vectors of sums, a lane for each panel row."""
        builder, index = self.builder, self.index
        compare = compare or _COMPARE_CODES[self.dtype.name]
        cells = ir.VectorType(self.cell, self.lanes * self.columns)
        totals = [
            [cgutils.alloca_once_value(builder, start) for start in starts]
            for _ in range(TILE_ROWS)
        ]
        with cgutils.for_range(builder, builder.extract_value(self._array(2).shape, 1)) as step:
            theirs = [
                self.load(2, cells, self.arguments[3], step.index, index(first), index(0))
                for first in range(0, self.panel_rows, self.lanes)
            ]
            column = builder.mul(step.index, index(self.columns))
            for line, row_totals in enumerate(totals):
                lane = self.load(0, self.lane, self.row(line), column)
                ours = builder.bitcast(repeat(builder, lane, self.lanes), cells)
                for total, vector in zip(row_totals, theirs, strict=True):
                    builder.store(compare(builder, builder.load(total), ours, vector), total)
        return [[builder.load(total) for total in row_totals] for row_totals in totals]

    def row(self, line: int) -> Any:
        return self.builder.add(self.arguments[1], self.index(line))

    def panel_row(self, across: int) -> Any:
        """Return the number, counting through all panels, of the first row in a vector."""
        first = self.builder.mul(self.arguments[3], self.index(self.panel_rows))
        return self.builder.add(first, self.index(across * self.lanes))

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
