"""Vector instructions that Numba does not reach by itself, written for LLVM."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from knn_core.search.cpu import BYTE_DOT, BYTE_GAPS, IS_ARM, VECTOR_BYTES

INT8, INT16, INT32, INT64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
BYTES_A_STEP = 16

Compare = Callable[[Any, Any, Any, Any], Any]
"""Given a builder, `total`, `a` and `b`, adds a comparison of the last two vectors to the first."""


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, word: Any) -> Any:
    """Return the position of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return word(word), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, address: Any) -> Any:
    """Hint that the memory at `address` will soon be read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT32, INT32, INT32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        read, keep, data = INT32(0), INT32(2), INT32(1)
        builder.call(hint, [pointer, read, keep, data])

    return types.void(types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def squared_byte_gaps(_: Any, a: Any, b: Any, steps: Any) -> Any:
    """Add up `(a - b) ** 2` over the first `steps * BYTES_A_STEP` of two contiguous uint8 rows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = [
            context.make_array(kind)(context, builder, row).data
            for kind, row in zip((a, b), arguments, strict=False)
        ]
        index = arguments[2].type
        end = builder.mul(arguments[2], index(BYTES_A_STEP))
        whole_vectors = builder.and_(end, index(-VECTOR_BYTES))
        return builder.add(
            _add_up_squares(builder, rows, index(0), whole_vectors, VECTOR_BYTES),
            _add_up_squares(builder, rows, whole_vectors, end, BYTES_A_STEP),
        )

    return types.int32(a, b, types.intp), generate


def _add_up_squares(builder: Any, rows: list[Any], start: Any, stop: Any, lanes: int) -> Any:
    narrow, wide = ir.VectorType(INT8, lanes), ir.VectorType(INT16, lanes)
    total = cgutils.alloca_once_value(builder, ir.VectorType(INT32, lanes // 2)(None))
    with cgutils.for_range_slice(builder, start, stop, start.type(lanes)) as (column, _):
        places = (builder.bitcast(builder.gep(row, [column]), narrow.as_pointer()) for row in rows)
        gaps = builder.sub(*(builder.zext(builder.load(at, align=1), wide) for at in places))
        builder.store(add_int16_products(builder, builder.load(total), gaps, gaps), total)
    return _call(builder, f"llvm.vector.reduce.add.v{lanes // 2}i32", INT32, builder.load(total))


def add_int16_products(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Multiply int16 lanes, and add each two products to an int32."""
    wide = ir.VectorType(INT32, a.type.count)
    products = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
    return builder.add(total, builder.add(*_even_and_odd(builder, products)))


def add_byte_products(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Multiply int8 lanes, and add each four products to an int32. x86 reads `a` as unsigned."""
    assert BYTE_DOT, "Codes of int8 are made only where the CPU can multiply them."
    if not IS_ARM:  # LLVM 22 also reads this form, which is the only one that earlier ones do.
        a, b = builder.bitcast(a, total.type), builder.bitcast(b, total.type)
    return _call(builder, BYTE_DOT, total.type, total, a, b)


def add_byte_gaps(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Add each eight absolute differences of uint8 lanes to an int64."""
    if BYTE_GAPS:
        return builder.add(total, _call(builder, BYTE_GAPS, total.type, a, b))
    above = builder.icmp_unsigned(">", a, b)
    sums = builder.sub(builder.select(above, a, b), builder.select(above, b, a))
    while sums.type != total.type:
        sums = _add_neighbors(builder, sums)
    return builder.add(total, sums)


def add_squared_gaps(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Add the squared differences of floats, rounding as NumPy and SciPy do."""
    gaps = builder.fsub(a, b)
    return builder.fadd(total, builder.fmul(gaps, gaps))


def fuse_squared_gaps(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Add the squared differences of floats, with one instruction and one rounding fewer."""
    gaps = builder.fsub(a, b)
    return _on_floats(builder, "fmuladd", gaps, gaps, total)


def add_gaps(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Add the absolute differences of floats."""
    return builder.fadd(total, _on_floats(builder, "fabs", builder.fsub(a, b)))


def keep_largest_gaps(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """Keep the largest absolute differences of floats."""
    gaps = _on_floats(builder, "fabs", builder.fsub(a, b))
    return builder.select(builder.fcmp_ordered(">", total, gaps), total, gaps)


def clip(builder: Any, values: Any, lows: Any, highs: Any) -> Any:
    """Clip each float to its own range."""
    raised = builder.select(builder.fcmp_ordered(">", values, lows), values, lows)
    return builder.select(builder.fcmp_ordered("<", raised, highs), raised, highs)


def least(builder: Any, vector: Any) -> Any:
    """Return the least of a vector's int64 lanes."""
    return _call(builder, f"llvm.vector.reduce.smin.v{vector.type.count}i64", INT64, vector)


def repeat(builder: Any, value: Any, lanes: int) -> Any:
    """Fill a vector with one value."""
    vector = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INT32(0))
    return pick(builder, vector, vector, [0] * lanes)


def join(builder: Any, parts: list[Any]) -> Any:
    """Put one, two or four vectors end to end."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    low, high = join(builder, parts[:half]), join(builder, parts[half:])
    return pick(builder, low, high, range(2 * low.type.count))


def pick(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    """Make a vector of the given lanes, counting through `a` and on through `b`."""
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, len(lanes))(list(lanes)))


def _even_and_odd(builder: Any, vector: Any) -> list[Any]:
    return [pick(builder, vector, vector, range(first, vector.type.count, 2)) for first in (0, 1)]


def _add_neighbors(builder: Any, vector: Any) -> Any:
    """Add unsigned lanes in pairs, into lanes of twice the bits."""
    lanes, bits = vector.type.count, vector.type.element.width
    wider = ir.VectorType(ir.IntType(2 * bits), lanes // 2)
    if IS_ARM:
        name = f"llvm.aarch64.neon.uaddlp.v{lanes // 2}i{2 * bits}.v{lanes}i{bits}"
        return _call(builder, name, wider, vector)
    return builder.add(*(builder.zext(half, wider) for half in _even_and_odd(builder, vector)))


def _on_floats(builder: Any, operation: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    return _call(builder, f"llvm.{operation}.v{kind.count}f64", kind, *vectors)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
