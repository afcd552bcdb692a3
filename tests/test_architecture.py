import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FORBIDDEN = {
    "knn_core": ("streamlit", "knn_explorer", "pages", "app", "benchmarks"),
    "knn_explorer": ("pages", "app", "benchmarks"),
    "pages": ("pages", "app", "benchmarks"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    found = [(path, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert [each for each in found if each[1].split(".")[0] in FORBIDDEN[layer]] == []


def test_small_work_loads_no_app_compiler_or_network_library():
    code = """
import sys, knn_core
knn_core.KNNClassifier(1).fit([[0, 0], [1, 1]], [0, 1]).explain([0, 1])
print(sorted({"streamlit", "numba", "keras", "jax"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"


def test_no_page_imports_the_views_of_another():
    folders = [path for path in (ROOT / "knn_explorer" / "views").iterdir() if path.is_dir()]
    crossings = [
        (path, name)
        for folder in folders
        for path in folder.rglob("*.py")
        for name in imports(path)
        if name.startswith("knn_explorer.views.") and name.split(".")[2] != folder.name
    ]
    assert len(folders) > 9
    assert crossings == []
