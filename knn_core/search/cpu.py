"""What the CPU that Numba compiles for can do. `NUMBA_CPU_NAME` and `_FEATURES` can narrow it."""

import numba  # Not a submodule first: two threads that import at once would then deadlock.

_triple, _name, _flags = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
_features = {flag[1:] for flag in _flags.split(",") if flag.startswith("+")}

IS_ARM = _triple.startswith(("aarch64", "arm64"))


def _vector_bytes() -> int:
    if "avx512bw" in _features:
        return 64
    return 32 if "avx2" in _features else 16


def _byte_dot() -> str | None:
    if IS_ARM:  # Every Apple chip has it, though LLVM may list no features on macOS.
        present = "dotprod" in _features or _name.startswith("apple-m")
        return "llvm.aarch64.neon.sdot.v4i32.v16i8" if present else None
    if {"avx512bw", "avx512vnni"} <= _features:
        return "llvm.x86.avx512.vpdpbusd.512"
    if VECTOR_BYTES == 32 and "avxvnni" in _features:
        return "llvm.x86.avx512.vpdpbusd.256"
    return None


def _byte_gaps() -> str | None:
    if not _triple.startswith("x86_64"):
        return None
    by_size = {64: "avx512.psad.bw.512", 32: "avx2.psad.bw", 16: "sse2.psad.bw"}
    return f"llvm.x86.{by_size[VECTOR_BYTES]}"


VECTOR_BYTES = _vector_bytes()
"""The width of a vector register."""

VECTOR_REGISTERS = 32 if IS_ARM or VECTOR_BYTES == 64 else 16

BYTE_DOT = _byte_dot()
"""The instruction that multiplies bytes and adds the products in fours, if there is one."""

BYTE_GAPS = _byte_gaps()
"""The instruction that adds up the absolute differences of bytes in eights, if there is one."""
