"""scikit-learn's own tests of its neighbors, as installed, run on our four classes."""

import inspect
import runpy
import sys
import types
import warnings
from fnmatch import fnmatchcase

import pytest
import sklearn.neighbors

import knn_core

OURS = ("KNeighborsClassifier", "KNeighborsRegressor", "KNeighborsTransformer", "NearestNeighbors")
MODULES = ("test_neighbors", "test_graph", "test_neighbors_pipeline")

# They provoke warnings on purpose. Those that they assert on are still seen.
pytestmark = pytest.mark.filterwarnings("ignore")

# docs/api.md lists these too.
DIFFERENCES = {
    "test_auto_algorithm__*_tree]": "It reads the private `_fit_method`. We pick our own method.",
    "test_k_and_radius_neighbors_duplicates__*": (
        "Of three equal rows, it wants row 1 as row 2's neighbor. Our ties go to the lower row."
    ),
}


def load(name):
    """Return the tests of one module, having given it our classes in place of its own."""
    swapped = types.ModuleType("sklearn.neighbors")
    vars(swapped).update(
        vars(sklearn.neighbors), **{each: getattr(knn_core, each) for each in OURS}
    )
    path = f"{sklearn.neighbors.__path__[0]}/tests/{name}.py"
    with (
        warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(sklearn, "neighbors", swapped)
        patch.setitem(sys.modules, "sklearn.neighbors", swapped)
        return runpy.run_path(path)


def uses_ours(test):
    return any(name in inspect.getsource(test) for name in (*OURS, "check_precomputed(make"))


for module in MODULES:
    for name, test in load(module).items():
        if name.startswith("test_") and uses_ours(test):
            globals()[f"{name}__{module.removeprefix('test_')}"] = test


@pytest.fixture(autouse=True)
def expect_differences(request):
    for pattern, reason in DIFFERENCES.items():
        if fnmatchcase(request.node.name, pattern):
            request.applymarker(pytest.mark.xfail(reason=reason, strict=True))


def test_the_suite_really_runs_on_our_classes():
    borrowed = globals()["test_neighbors_iris__neighbors"]
    assert borrowed.__globals__["neighbors"].KNeighborsClassifier is knn_core.KNeighborsClassifier
    assert sklearn.neighbors.KNeighborsClassifier is not knn_core.KNeighborsClassifier
