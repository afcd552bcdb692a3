"""The Download button, with the embeddings as a table or as arrays."""

from collections.abc import Callable
from io import BytesIO

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.arrays import Array, Progress
from knn_core.tables.export import safe_csv
from knn_explorer.server.memory import MB
from knn_explorer.views.embeddings.examples import Examples

_MOST_CSV_ROWS = 2000  # About 8 MB. As text, the numbers take three times the room.


def downloads_button(draw: Callable[[], None]) -> None:
    """Draw the button. `draw` fills its panel, and runs only while that is open."""
    popover = st.popover("Download", icon=":material/download:", key="download", on_change="rerun")
    if popover.open:
        with popover, st.container(width=300):
            draw()


def embedding_downloads(examples: Examples, table: pd.DataFrame, vectors: Array) -> None:
    """Offer the vectors with `table`, which has a row for each."""
    is_small = len(table) <= _MOST_CSV_ROWS

    def write(_: Progress) -> list[tuple[str, str, bytes]]:
        array_file = BytesIO()
        np.save(array_file, vectors)
        if is_small:
            numbers = pd.DataFrame(vectors.astype(np.float64).round(6)).add_prefix("e")
            title, rows = "Embeddings (CSV)", pd.concat([table, numbers], axis=1)
        else:
            title, rows = "What each row is (CSV)", table
        return [
            ("Embeddings (NumPy)", "embeddings.npy", array_file.getvalue()),
            (title, f"{examples.noun}s.csv", safe_csv(rows)),
        ]

    files = examples.job("download", "Writing the files", write, 40 * MB + vectors.nbytes)
    for title, name, data in files or []:
        st.download_button(title, data, name, on_click="ignore", width="stretch")
    st.caption(
        f"{vectors.shape[1]} numbers for each {examples.noun}, in the same order in both files."
    )
