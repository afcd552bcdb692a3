"""Give each library its best vector kernels, or only those of a lesser CPU, and say which ran."""

import os
import sys
from pathlib import Path

from threadpoolctl import threadpool_info

from benchmarks.search.cases import FAISS, INTELEX, PYKDTREE, SKLEARN

_NO_AVX512 = "X86_V4 AVX512_ICL AVX512_SPR"
LESSER_CPUS = {
    "avx2": {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2",
        "NPY_DISABLE_CPU_FEATURES": _NO_AVX512,
        "OPENBLAS_CORETYPE": "Haswell",
        "FAISS_SIMD_LEVEL": "AVX2",
    },
    "sse4": {
        "NUMBA_CPU_NAME": "nehalem",
        "NUMBA_CPU_FEATURES": "+sse4.2",
        "NPY_DISABLE_CPU_FEATURES": f"X86_V3 {_NO_AVX512}",
        "OPENBLAS_CORETYPE": "Nehalem",
        "FAISS_SIMD_LEVEL": "NONE",
    },
}


def environment(contender: str, cpu: str = "best") -> dict[str, str]:
    """Return this process's variables, less any that would hold OpenBLAS to a slower kernel."""
    held_back = "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"
    variables = {name: value for name, value in os.environ.items() if name not in held_back}
    if cpu != "best":
        return variables | LESSER_CPUS[cpu]
    if (
        contender == FAISS
    ):  # Its own OpenBLAS is old, and far slower on a CPU that it does not know.
        info = Path("/proc/cpuinfo")
        flags = info.read_text().split() if info.exists() else []
        if "avx512f" in flags:
            variables["OPENBLAS_CORETYPE"] = "SkylakeX"
        elif "avx2" in flags:
            variables["OPENBLAS_CORETYPE"] = "Haswell"
    return variables


def kernel_of(contender: str) -> str:
    """Name the vector code that a contender has loaded in this process."""
    if contender == SKLEARN:
        return _openblas(in_faiss=False)
    if contender == FAISS:
        level = sys.modules["faiss"].SIMDConfig.get_level_name()
        return f"{_openblas(in_faiss=True)}, {level}"
    if contender == INTELEX:
        return "oneDAL's own choice"
    if contender == PYKDTREE:
        return "C with OpenMP"
    from knn_core.search import cpu

    return f"{8 * cpu.VECTOR_BYTES}-bit vectors, {'with' if cpu.BYTE_DOT else 'no'} 8-bit products"


def _openblas(in_faiss: bool) -> str:
    libraries = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    names = {
        f"{pool['internal_api']} {pool.get('architecture', '')}".strip()
        for pool in libraries
        if ("faiss" in pool["filepath"]) == in_faiss
    }
    return " and ".join(sorted(names))
