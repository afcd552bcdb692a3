"""Download buttons for tables that are made only when somebody clicks."""

import uuid
from collections.abc import Callable

import pandas as pd
import streamlit as st

from knn_core.tables.export import safe_csv


def csv_button(label: str, file_name: str, make: Callable[[], pd.DataFrame]) -> None:
    """Draw a button that downloads `make()` as CSV with no live formulas."""
    # Streamlit keeps all users' downloads in one store, under a hash of the type, the name and
    # only a sample of a large file. The random type keeps one result from standing in for another.
    st.download_button(
        label,
        lambda: safe_csv(make()),
        file_name,
        f"text/csv; id={uuid.uuid4().hex}",
        key=f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
    )
