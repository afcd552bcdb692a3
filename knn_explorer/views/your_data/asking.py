"""The row that the user asks about: picked from the table, typed in, or dragged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.arrays import Floats
from knn_core.tables.dataset import Dataset, Feature
from knn_core.tables.export import inert
from knn_core.tables.notes import TableError
from knn_explorer.ui.text import as_sentence

_MAX_CELLS = 60


@dataclass(eq=False)
class Question:
    """A row of the table, or a new row that began as that one.

    Attributes:
        row: Its place in the table.
        changed: The encoded features of the new row, if it is one.
        typed: Counts the cells typed in, so that the editor forgets each once it is taken.
    """

    row: int
    changed: Floats | None = None
    typed: int = 0

    def values(self, dataset: Dataset) -> Floats:
        """Return the encoded features."""
        if self.changed is not None:
            return self.changed
        return np.asarray(dataset.values.iloc[self.row], dtype=np.float64)

    def own_place(self, dataset: Dataset) -> int | None:
        """Return the row's place among the model's rows, if it is one of them."""
        places = np.flatnonzero(dataset.rows == self.row)
        return int(places[0]) if self.changed is None and places.size else None


def row_control(question: Question, dataset: Dataset, key: str) -> None:
    """Draw the box that picks a row by its number in the file."""
    numbers = dataset.table.row_numbers
    shown = int(numbers[question.row]) if question.changed is None else None

    def pick() -> None:
        if (number := st.session_state[key]) is not None:
            # Blank rows leave gaps in the numbers, so go on in the direction of the step.
            below = number < numbers[question.row]
            row = int(np.searchsorted(numbers, number, "right" if below else "left")) - int(below)
            question.row = min(max(row, 0), len(numbers) - 1)
            question.changed = None

    if st.session_state.get(key, -1) != shown:
        st.session_state[key] = shown
    low, high = int(numbers[0]), int(numbers[-1])
    width = 130 if high < 1_000 else 160
    st.number_input("Row", low, high, None, key=key, on_change=pick, placeholder="New", width=width)


def value_editor(question: Question, dataset: Dataset) -> None:
    """Draw the row's features as cells to type in."""
    key, values = f"table-cells-{question.typed}", question.values(dataset).copy()
    features = [  # Inert, since the editor's toolbar can save the row as CSV.
        Feature(inert(feature.name), tuple(map(inert, feature.categories)))
        for feature in dataset.features[:_MAX_CELLS]
    ]
    # Columns go by number, since Streamlit gives a meaning of its own to a name such as "_index".
    config = {
        str(number): st.column_config.SelectboxColumn(f.name, options=f.categories)
        if f.categories
        else st.column_config.NumberColumn(f.name, format="%.6g")
        for number, f in enumerate(features)
    }
    cells = [feature.decode(value) for feature, value in zip(features, values, strict=False)]

    def typed() -> None:
        try:
            for number, cell in st.session_state[key]["edited_rows"].get(0, {}).items():
                values[int(number)] = features[int(number)].encode(pd.Series([cell]))[0]
        except TableError as error:
            st.toast(as_sentence(error))
        question.changed, question.typed = values, question.typed + 1

    if len(features) < len(values):
        st.caption(f"The first {len(features)} of its {len(values):,} features")
    st.data_editor(
        pd.DataFrame([cells], columns=list(config)),
        column_config=config,
        hide_index=True,
        placeholder="–",
        key=key,
        on_change=typed,
        alt="The features of the row in question. Type in a cell to make a new row.",
    )
