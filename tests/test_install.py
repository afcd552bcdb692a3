"""What each install lists, and that the core's wheel works with only what it lists."""

import ast
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import knn_core

ROOT = Path(__file__).parent.parent
CORE = tomllib.loads((ROOT / "knn_core/pyproject.toml").read_text("utf-8"))["project"]
LINES = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
APP = [line for line in LINES if line and not line.startswith("#")]
PROVIDERS = {
    module: canonicalize_name(distributions[0])
    for module, distributions in packages_distributions().items()
}


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def imported(*places):
    """Return the distributions that the code in these folders imports."""
    modules = set()
    for path in (path for place in places for path in (ROOT / place).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                modules.update(alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.split(".")[0])
    modules -= {*sys.stdlib_module_names, "knn_core", "knn_explorer"}
    return {PROVIDERS.get(module, module) for module in modules}


def with_dependencies(distributions):
    found = set(distributions)
    for distribution in distributions:
        wanted = map(Requirement, requires(distribution) or ())
        active = [each for each in wanted if not each.marker or each.marker.evaluate({"extra": ""})]
        found |= with_dependencies(names(map(str, active)))
    return found


def test_the_app_lists_what_it_imports_and_only_that():
    assert names(APP) - {"uvloop"} == imported("knn_core", "knn_explorer", "pages")


def test_the_core_lists_what_it_imports_at_the_apps_versions():
    extras = [line for lines in CORE["optional-dependencies"].values() for line in lines]
    assert set(CORE["dependencies"] + extras) <= set(APP)
    assert names(CORE["dependencies"] + extras) == imported("knn_core")
    app = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert CORE["version"] == app["version"]


@pytest.mark.parametrize("extra", CORE["optional-dependencies"])
def test_an_extra_gives_what_its_folder_needs(extra):
    listed = names(CORE["optional-dependencies"][extra])
    assert imported(f"knn_core/{extra}") <= listed | names(CORE["dependencies"])
    assert {PROVIDERS[module] for module in knn_core._EXTRAS[extra]} <= listed


def test_every_exported_name_exists():
    assert knn_core.__all__ == sorted(knn_core._MODULE_OF)
    assert all(callable(getattr(knn_core, name)) for name in knn_core.__all__)
    assert not hasattr(knn_core, "no_such_name")


def test_the_cores_wheel_searches_with_only_its_own_dependencies(tmp_path):
    build = [sys.executable, "-m", "pip", "-q", "wheel", "--no-deps", "-w", tmp_path]
    subprocess.run([*build, ROOT / "knn_core"], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("knn_core-*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    allowed = with_dependencies(names(CORE["dependencies"])) | {"knn-explorer"}
    absent = [module for module, distribution in PROVIDERS.items() if distribution not in allowed]
    code = f"""
import os, sys
sys.modules.update(dict.fromkeys(set({absent}) - set(sys.stdlib_module_names)))
before = dict(os.environ)
import knn_core
from knn_core import *
assert knn_core.__file__.startswith({str(tmp_path)!r})
(x, y), _ = load_mnist()
print(KNNClassifier(1).fit(x[:9].reshape(9, -1), y[:9]).predict(x[:3].reshape(3, -1)))
import knn_core.search.scan
assert not {{"KERAS_BACKEND", "JAX_PLATFORMS"}} & (set(os.environ) - set(before))
for name in "ImageKNN", "read_table", "embed_texts":
    try:
        getattr(knn_core, name)
    except ImportError as error:
        print(str(error).split("run: ")[1])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    extras = [f'pip install "./knn_core[{name}]"' for name in ("images", "tables", "embeddings")]
    assert printed.splitlines() == ["[5 0 4]", *extras]
