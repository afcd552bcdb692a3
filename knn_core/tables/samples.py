"""The small tables that come with scikit-learn."""

import numpy as np
from sklearn import datasets

from knn_core.tables.notes import TableError
from knn_core.tables.reading.table import Table

_TARGETS = {"Wine": "cultivar", "Iris": "species", "Breast Cancer": "diagnosis"}
SAMPLES = (*_TARGETS, "Diabetes")


def load_sample(name: str) -> Table:
    """Return one of `SAMPLES` in its own units, with the target last.

    >>> load_sample("Iris").frame.shape
    (150, 5)
    """
    if name not in SAMPLES:
        raise TableError(f"The sample must be one of {', '.join(SAMPLES)}, got {name!r}.")
    if name == "Diabetes":
        data = datasets.load_diabetes(as_frame=True, scaled=False)
        frame = data.data.assign(progression=data.target)
    else:
        data = getattr(datasets, f"load_{name.lower().replace(' ', '_')}")(as_frame=True)
        frame = data.data.assign(**{_TARGETS[name]: data.target_names[data.target].tolist()})
    return Table(frame.rename(columns=str), np.arange(1, len(frame) + 1))
