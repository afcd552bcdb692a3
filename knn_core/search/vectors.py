"""Vector instructions that Numba does not reach by itself, written in LLVM's portable terms."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

INT8, INT16, INT32 = ir.IntType(8), ir.IntType(16), ir.IntType(32)
BYTES_A_STEP = 16
# LLVM does not find these instructions from the portable form in `gaps_in_eights`.
_ADD_UP_GAPS = {
    32: ("+avx2", "llvm.x86.avx2.psad.bw"),
    64: ("+avx512bw", "llvm.x86.avx512.psad.bw.512"),
}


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
        narrow, wide = (ir.VectorType(lane, BYTES_A_STEP) for lane in (INT8, INT16))
        rows = [
            builder.bitcast(
                context.make_array(kind)(context, builder, row).data, narrow.as_pointer()
            )
            for kind, row in zip((a, b), arguments, strict=False)
        ]
        total = cgutils.alloca_once_value(builder, ir.VectorType(INT32, BYTES_A_STEP // 2)(None))
        with cgutils.for_range(builder, arguments[2]) as step:
            loaded = (builder.load(builder.gep(row, [step.index]), align=1) for row in rows)
            gaps = builder.sub(*(builder.zext(part, wide) for part in loaded))
            builder.store(builder.add(builder.load(total), dot_pairs(builder, gaps, gaps)), total)
        sums = builder.load(total)
        while sums.type.count > 1:
            sums = builder.add(*_even_and_odd(builder, sums))
        return builder.extract_element(sums, INT32(0))

    return types.int32(a, b, types.intp), generate


def dot_pairs(builder: Any, a: Any, b: Any) -> Any:
    """Multiply int16 lanes and add the products in pairs: one instruction on x86."""
    wide = ir.VectorType(INT32, a.type.count)
    products = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
    return builder.add(*_even_and_odd(builder, products))


def gaps_in_eights(builder: Any, a: Any, b: Any, features: str) -> Any:
    """Add up `|a - b|` over each 8 of 32 or 64 uint8 lanes, on a CPU with these `features`."""
    lanes = a.type.count
    result = ir.VectorType(ir.IntType(64), lanes // 8)
    feature, instruction = _ADD_UP_GAPS[lanes]
    if feature in features.split(","):
        kind = ir.FunctionType(result, [a.type, b.type])
        add_up = cgutils.get_or_insert_function(builder.module, kind, instruction)
        return builder.call(add_up, [a, b])
    if lanes == 64:
        low, high = (
            gaps_in_eights(builder, pick(builder, a, a, half), pick(builder, b, b, half), features)
            for half in (range(32), range(32, 64))
        )
        return pick(builder, low, high, range(8))
    above = builder.icmp_unsigned(">", a, b)
    sums = builder.sub(builder.select(above, a, b), builder.select(above, b, a))
    while sums.type != result:
        wider = ir.VectorType(ir.IntType(2 * sums.type.element.width), sums.type.count // 2)
        sums = builder.add(*(builder.zext(half, wider) for half in _even_and_odd(builder, sums)))
    return sums


def repeat(builder: Any, value: Any, lanes: int) -> Any:
    """Fill a vector with one value."""
    vector = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INT32(0))
    return pick(builder, vector, vector, [0] * lanes)


def pick(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    """Make a vector of the given lanes, counting through `a` and on through `b`."""
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, len(lanes))(list(lanes)))


def _even_and_odd(builder: Any, vector: Any) -> list[Any]:
    return [pick(builder, vector, vector, range(first, vector.type.count, 2)) for first in (0, 1)]
