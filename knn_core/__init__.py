"""Exact k-nearest neighbors that can explain itself. Arrays go in and arrays come out.

Each name is imported on first use, so search works where only its own packages are installed.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knn_core.basics import distance as distance
    from knn_core.basics import find_nearest_neighbors as find_nearest_neighbors
    from knn_core.basics import knn_predict as knn_predict
    from knn_core.basics import majority_vote as majority_vote
    from knn_core.datasets.mnist import load_mnist as load_mnist
    from knn_core.embeddings import embed_photos as embed_photos
    from knn_core.embeddings import embed_texts as embed_texts
    from knn_core.estimators import KNeighborsClassifier as KNeighborsClassifier
    from knn_core.estimators import KNeighborsRegressor as KNeighborsRegressor
    from knn_core.estimators import KNNClassifier as KNNClassifier
    from knn_core.estimators import KNNRegressor as KNNRegressor
    from knn_core.evaluation import accuracy_by_k as accuracy_by_k
    from knn_core.explanation import Explanation as Explanation
    from knn_core.images import ImageKNN as ImageKNN
    from knn_core.images import read_drawing as read_drawing
    from knn_core.images import read_drawn_number as read_drawn_number
    from knn_core.images import read_number as read_number
    from knn_core.images import read_picture as read_picture
    from knn_core.tables import read_table as read_table
    from knn_core.unsupervised import KNeighborsTransformer as KNeighborsTransformer
    from knn_core.unsupervised import NearestNeighbors as NearestNeighbors

_EXPORTS = {
    "basics": ("distance", "find_nearest_neighbors", "knn_predict", "majority_vote"),
    "datasets.mnist": ("load_mnist",),
    "embeddings": ("embed_photos", "embed_texts"),
    "estimators": ("KNNClassifier", "KNNRegressor", "KNeighborsClassifier", "KNeighborsRegressor"),
    "evaluation": ("accuracy_by_k",),
    "explanation": ("Explanation",),
    "images": ("ImageKNN", "read_drawing", "read_drawn_number", "read_number", "read_picture"),
    "tables": ("read_table",),
    "unsupervised": ("KNeighborsTransformer", "NearestNeighbors"),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

# What each extra of knn_core/pyproject.toml installs, by the names that import it.
_EXTRAS = {
    "images": ("PIL", "pillow_heif"),
    "tables": ("chardet", "olefile", "pandas", "pyarrow", "python_calamine"),
    "embeddings": ("PIL", "huggingface_hub", "onnxruntime", "safetensors", "tokenizers"),
}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    module = _MODULE_OF.get(name, name)
    if missing := _missing(module):
        raise ModuleNotFoundError(
            f"knn_core.{name} needs {', '.join(missing)}, which this install lacks. In a clone of "
            f'kNN Explorer, run: pip install "./knn_core[{module}]"',
            name=missing[0],
        )
    if name in _MODULE_OF:
        globals()[name] = getattr(import_module(f"knn_core.{module}"), name)  # Looked up once.
        return globals()[name]
    if name.isidentifier() and not name.startswith("_") and find_spec(f"knn_core.{name}"):
        return import_module(f"knn_core.{name}")
    raise AttributeError(f"module 'knn_core' has no attribute {name!r}")


def __dir__() -> list[str]:
    """List what this install can give, so that `help` and `import *` work in any."""
    return sorted(name for name, module in _MODULE_OF.items() if not _missing(module))


def _missing(module: str) -> list[str]:
    return [package for package in _EXTRAS.get(module, ()) if find_spec(package) is None]
