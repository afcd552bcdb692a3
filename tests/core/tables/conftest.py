from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knn_core.tables.dataset import prepare
from knn_core.tables.reading.table import Table


@pytest.fixture
def files():
    """The folder of made-up files. LibreOffice 7.4 wrote flats.*, far_cell.* and long_texts.*."""
    return Path(__file__).with_name("files")


@pytest.fixture
def dataset_of():
    """Prepare columns to predict "y" from the others."""

    def make(columns, regression=False):
        frame = pd.DataFrame(columns)
        table = Table(frame, np.arange(2, len(frame) + 2))
        return prepare(table, "y", [name for name in frame if name != "y"], regression)

    return make


@pytest.fixture
def mixed():
    """Make a table of numbers and text, with blanks, in which no two distances are equal."""

    def make(seed, regression=False, rows=90):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(
            {
                "color": random.choice(["red", "green", "blue"], rows),
                "small": random.normal(0, 1, rows),
                "large": random.normal(500, 100, rows),
                "member": random.choice(["yes", "no"], rows),
            }
        )
        signal = frame["small"] + (frame["color"] == "red") + random.normal(0, 0.5, rows)
        frame["y"] = (
            signal if regression else np.array(["b", "c", "a"])[np.digitize(signal, [0, 1])]
        )
        for name in ("color", "small", "member"):
            frame.loc[random.integers(rows, size=4), name] = np.nan
        return frame

    return make
