"""The row that the user asks about: picked from the table, then typed in or dragged."""

import math
from contextlib import suppress

import numpy as np
import pyarrow as pa
import streamlit as st

from knn_core.arrays import Floats
from knn_core.tables.dataset import Dataset, Feature
from knn_core.tables.notes import TableError, quote
from knn_core.tables.reading.numbers import read_numbers
from knn_explorer.state.settings import Text
from knn_explorer.ui.components.cells import Cell, cells, typed_cells
from knn_explorer.ui.text import as_sentence
from knn_explorer.views.your_data.settings import ROW, SAMPLE_CELLS, UPLOAD_CELLS
from knn_explorer.views.your_data.source import Source

_MAX_FIELDS = 60
_KEY = "table-cells"


class Asked:
    """A row of the table with some of its cells changed, as the settings hold it.

    Attributes:
        row: The place in the table of the row that it began as.
        values: Its encoded features.
    """

    def __init__(self, source: Source, dataset: Dataset, default_row: int) -> None:
        self._source, self._dataset = source, dataset
        self._setting: Text = SAMPLE_CELLS if source.sample else UPLOAD_CELLS
        places = {name: place for place, name in enumerate(source.columns)}
        self._columns = [str(places[feature.name]) for feature in dataset.features]
        numbers = dataset.table.row_numbers
        chosen = min(int(np.searchsorted(numbers, ROW.value)), len(numbers) - 1)
        self.row = chosen if ROW.value else default_row
        self._original: Floats = dataset.encoded(np.array([self.row])).to_numpy()[0]
        self.values = self._with_changes()

    @property
    def is_new(self) -> bool:
        """Whether it differs from the table's row."""
        return not np.array_equal(self.values, self._original, equal_nan=True)

    def change_to(self, values: Floats) -> None:
        """Ask about other values."""
        changed = ~np.isclose(values, self._original, rtol=0, atol=0, equal_nan=True)
        pairs = (f"{self._columns[at]}_{values[at]:.12g}" for at in np.flatnonzero(changed))
        self._setting.set("~".join(pairs))
        ROW.set(int(self._dataset.table.row_numbers[self.row]))
        self.values = self._with_changes()

    def take_typing(self) -> None:
        """Apply what was typed since the last run."""
        typed, values = typed_cells(_KEY), self.values.copy()
        for place, text in typed.items():
            try:
                with suppress(IndexError):  # The features changed while this was on its way.
                    values[place] = _typed_value(self._dataset.features[place], text)
            except TableError as error:
                st.toast(as_sentence(error))
        if typed:
            self.change_to(values)

    def draw_fields(self) -> None:
        """Draw the features as fields to type in."""
        features, titles = self._dataset.features, self._source.titles
        if len(features) > _MAX_FIELDS:
            st.caption(f"The first {_MAX_FIELDS} of its {len(features):,} features")
        row = [
            Cell(titles[feature.name], _cell_text(feature, value), feature.categories)
            for feature, value in zip(features[:_MAX_FIELDS], self.values, strict=False)
        ]
        cells(_KEY, row, "The features of the row in question. Type in one to make a new row.")

    def draw_row_control(self) -> None:
        """Draw the box that picks a row by its number in the file."""
        numbers, key = self._dataset.table.row_numbers, "table-row"
        current = int(numbers[self.row])

        def pick() -> None:
            if (number := st.session_state[key]) is not None:
                # Blank rows leave gaps in the numbers, so go on in the direction of the step.
                earlier = numbers[numbers <= number]
                ROW.set(int(earlier[-1]) if number < current else number)
                self._setting.set("")

        shown = None if self.is_new else current
        if st.session_state.get(key, -1) != shown:
            st.session_state[key] = shown
        low, high = int(numbers[0]), int(numbers[-1])
        st.number_input(
            "Row", low, high, None, key=key, on_change=pick, placeholder="New", width=140
        )

    def _with_changes(self) -> Floats:
        changes = dict(pair.partition("_")[::2] for pair in self._setting.value.split("~"))
        values = self._original.copy()
        for at, (column, feature) in enumerate(
            zip(self._columns, self._dataset.features, strict=True)
        ):
            if column in changes:
                with suppress(ValueError):  # From an address, which anybody can edit.
                    values[at] = _checked(feature, float(changes[column]))
        return values


def _checked(feature: Feature, value: float) -> float:
    if not feature.categories:
        return float(feature.encode(np.array([value]))[0])
    return value if value in range(len(feature.categories)) else math.nan


def _typed_value(feature: Feature, text: str) -> float:
    if feature.categories:
        return feature.categories.index(text) if text in feature.categories else math.nan
    number = read_numbers(pa.array([text]), feature.name, np.array([1]), certain=True)
    value = math.nan if number is None else number.read_with(".")[0]
    if text.strip() and math.isnan(value):
        raise TableError(f"{quote(feature.name)} takes a number, and {quote(text)} is none.")
    return _checked(feature, value)


def _cell_text(feature: Feature, value: float) -> str:
    if math.isnan(value):
        return ""
    if feature.categories:
        return feature.categories[int(value)]
    if 10_000 <= abs(value) < 1e15:
        return f"{value:,.2f}".removesuffix(".00")
    return f"{value:.6g}"
