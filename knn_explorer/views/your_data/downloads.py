"""The two ways in which a table leaves the app, neither with live formulas."""

import uuid
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from knn_core.tables.export import inert_table, safe_csv


def show_table(frame: pd.DataFrame, alt: str, **options: Any) -> None:
    """Draw a table. Its toolbar can save it as CSV, exactly as it is shown."""
    options = {"hide_index": True, **options}
    st.dataframe(inert_table(frame), placeholder="–", alt=alt, **options)


def csv_button(label: str, file_name: str, make: Callable[[], pd.DataFrame]) -> None:
    """Draw a button that downloads `make()` as CSV. It is made only on a click."""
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
