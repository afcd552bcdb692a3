import numpy as np
import pytest


@pytest.fixture
def global_dtype():
    return np.float64


@pytest.fixture
def global_random_seed():
    return 42


def pytest_collection_modifyitems(items):
    """Drop scikit-learn's cases for estimators that we do not replace."""

    def is_foreign(item):
        if item.path.name != "test_scikit_learn.py" or not hasattr(item, "callspec"):
            return False
        kinds = [p if isinstance(p, type) else type(p) for p in item.callspec.params.values()]
        return any(
            hasattr(kind, "fit") and kind.__module__.startswith("sklearn.") for kind in kinds
        )

    items[:] = [item for item in items if not is_foreign(item)]
