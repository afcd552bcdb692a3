"""Search on awkward machines. Each case is a fresh process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
COMPILING = ROOT / "knn_core/search/compiling.py"

# Loads the decorator alone, since importing the package takes most of a second.
TINY = f"""
import runpy
kernel = runpy.run_path({str(COMPILING)!r})["kernel"]

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""

SEARCH = """
import numpy as np
from knn_core.metrics import get_metric
from knn_core.search import Index

rows = np.random.default_rng(0).integers(0, 256, (900, 41), dtype=np.uint8)
for metric in map(get_metric, ("euclidean", "manhattan")):
    plain = np.argsort(metric.between(rows, rows), axis=1, kind="stable")[:, :5]
    assert (Index(rows, metric).search(rows, 5).indices == plain).all()

from knn_core.search.kernels import scan
print(len(scan.signatures), scan.stats.cache_path)
"""


def run(*arguments, cwd=ROOT, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= {name: str(value) for name, value in variables.items()}
    return subprocess.check_output(
        [sys.executable, *arguments], cwd=cwd, env=env, text=True
    ).split()


@pytest.fixture
def script(tmp_path):
    (tmp_path / "tiny.py").write_text(TINY)
    return tmp_path / "tiny.py"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_a_miss_and_is_mended(script, suffix):
    assert run(script) == ["42", "0"]
    (damaged,) = script.parent.glob(f"__pycache__/*.{suffix}")
    damaged.write_bytes(damaged.read_bytes()[:40])
    assert run(script) == ["42", "0"]
    assert run(script) == ["42", "1"]


def test_a_change_in_a_neighboring_kernel_is_a_miss(script):
    run(script)
    (script.parent / "other.py").write_text("# @kernel\n")
    assert run(script) == ["42", "0"]


def test_a_change_in_the_compiler_options_is_a_miss(tmp_path):
    (tmp_path / "search").mkdir()
    options = tmp_path / "search/compiling.py"
    options.write_text(COMPILING.read_text())
    script = tmp_path / "tiny.py"
    script.write_text(TINY.replace(repr(str(COMPILING)), repr(str(options))))
    run(script)
    assert run(script) == ["42", "1"]
    options.write_text(COMPILING.read_text().replace('"reassoc", ', ""))
    assert run(script) == ["42", "0"]


def test_search_works_with_nowhere_to_write_on_a_cpu_without_avx2(tmp_path):
    """A file where each folder should be stops even root from writing there."""
    for source in (ROOT / "knn_core").rglob("*.py"):
        copy = tmp_path / source.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
        (copy.parent / "__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    compiled, cache = run(
        "-c", SEARCH, cwd=tmp_path, HOME=home, XDG_CACHE_HOME=home, NUMBA_CPU_NAME="generic"
    )
    assert compiled == "2"  # Once for each type of code.
    assert cache == "None" or sys.platform == "win32"  # Windows does not look in HOME.


def test_work_in_the_plane_never_imports_numba():
    code = """
import sys
import numpy as np
from knn_core.metrics import METRICS, get_metric
from knn_core.search import Index

points = np.random.default_rng(0).normal(size=(5000, 2))
for name in METRICS:
    for queries, k in (1, 1), (3000, 5), (50, 5000):
        Index(points, get_metric(name, 0.5)).search(points[:queries], k)
print("numba" in sys.modules)
"""
    assert run("-c", code) == ["False"]
