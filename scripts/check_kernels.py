"""Check that each compiled method is exact on this CPU, and that its assembly is vector code.

`NUMBA_CPU_NAME` and `NUMBA_CPU_FEATURES` make Numba compile for a lesser CPU than the host.
"""

import os
import re
import sys
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from knn_core.arrays import Array
from knn_core.metrics import Metric, get_metric
from knn_core.neighbors import Neighbors

K = 7


def check_answers() -> None:
    from knn_core.search.box_tree import BoxTree
    from knn_core.search.euclidean import euclidean_coders
    from knn_core.search.manhattan import manhattan_coders
    from knn_core.search.scan import Scan
    from knn_core.search.storage import readable
    from knn_core.search.sweep import Sweep

    random = np.random.default_rng(0)
    smooth = random.normal(size=(1021, 4)) @ random.normal(size=(4, 83))
    rows = np.clip(128 + 50 * smooth, 0, 255).astype(np.uint8)
    rows[::9] = rows[0]  # These tie.
    points, queries = readable(rows[:1000]), rows[1000:]
    for name, make_coders in ("euclidean", euclidean_coders), ("manhattan", manhattan_coders):
        metric = get_metric(name)
        for coder in make_coders(points, shorten=True):
            found, measured = Scan(points, metric, coder).search_within(queries, K, np.inf)
            title = f"scan of {coder.width} {np.dtype(coder.dtype)}, {name}"
            report(title, is_exact(found, queries, points, metric) and measured.mean() < 900)
    for name in "euclidean", "manhattan", "chebyshev", "cosine":
        metric = get_metric(name)
        for method in Sweep, BoxTree:
            found = method(points, metric).search(queries, K)
            report(f"{method.__name__}, {name}", is_exact(found, queries, points, metric))


def is_exact(found: Neighbors, queries: Array, points: Array, metric: Metric) -> bool:
    table = metric.between(queries, points)
    same_rows = found.indices == np.argsort(table, axis=1, kind="stable")[:, :K]
    return bool(same_rows.all()) and np.allclose(found.distances, np.sort(table)[:, :K], 1e-12, 0)


def check_assembly() -> None:
    from knn_core.search import box_tree, cpu, kernels, sweep

    if cpu.IS_ARM:
        int8, int16, uint8 = r"sdot\s+v\d+\.4s", r"sm(ull|lal)2?\s+v\d+\.4s", r"uabd\s+v\d+\.16b"
        floats = r"fsub\s+v\d+\.2d"
    else:
        register = {16: "xmm", 32: "ymm", 64: "zmm"}[cpu.VECTOR_BYTES]
        names = "vpdpbusd", "(pmaddwd|vpdpwssd)", "psadbw", "subpd"
        int8, int16, uint8, floats = (rf"{name}\s.*%{register}" for name in names)
    by_type = {"int8": int8, "int16": int16, "uint8": uint8}
    scan: Any = kernels.scan
    for signature, assembly in scan.inspect_asm().items():
        code_type = signature[1][kernels.Points._fields.index("panels")].dtype.name
        report_instructions(f"scan of {code_type}", by_type[code_type], assembly)
    compiled: dict[str, Any] = {"Sweep": sweep._sweep, "BoxTree": box_tree._search}
    for title, function in compiled.items():
        report_instructions(title, floats, function.inspect_asm(function.signatures[0]))


def report_instructions(title: str, pattern: str, assembly: str) -> None:
    """Look for several of these instructions between two labels, as in the body of a tile."""
    straight_runs = re.split(r"^\.?LBB\w+:", assembly, flags=re.MULTILINE)
    most = max(len(re.findall(pattern, run)) for run in straight_runs)
    report(f"{title}: {most} of `{pattern}` in a run", most >= 2)


def report(title: str, passed: bool) -> None:
    print("ok    " if passed else "FAILED", title, flush=True)
    if not passed:
        sys.exit(1)


if __name__ == "__main__":
    with TemporaryDirectory() as empty:  # Numba shows no assembly for code from its cache.
        os.environ["NUMBA_CACHE_DIR"] = empty
        check_answers()
        check_assembly()
