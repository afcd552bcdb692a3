"""Columns: the choice of features, and an account of all that was done to the table."""

import pandas as pd
import streamlit as st

from knn_core.tables.dataset import treatment
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.your_data import choices, wording
from knn_explorer.views.your_data.choices import Plan
from knn_explorer.views.your_data.downloads import show_table
from knn_explorer.views.your_data.study import Study

_PREVIEW_CELLS = 20_000
_MAX_NOTES = 12


def show(plan: Plan, study: Study | None) -> None:
    """Draw the view. Without a study it still offers the features, which may be what to mend."""
    table = plan.source.table
    choices.feature_control(plan)
    account, preview = picture_and_answer()
    with account:
        notes = [*table.notes, *(study.dataset.notes if study else ())]
        listed = sorted(notes, key=lambda note: not note.caution)[:_MAX_NOTES]
        wording.show_notes(listed)
        if study:
            done = {name: treatment(study.dataset, c) for name, c in plan.source.columns.items()}
            for note in notes:
                if note.column in done and note not in listed:
                    done[note.column] += f" {note.text}"
            show_table(
                pd.DataFrame({"Column": list(done), "What was done": list(done.values())}),
                height=min(318, 38 + 35 * len(done)),
                alt="What was done to each column.",
            )
    with preview:
        first = table.frame.iloc[: min(200, _PREVIEW_CELLS // table.frame.shape[1])]
        part = f"first {len(first):,} " * (len(first) < len(table.frame))
        st.caption(f"The {part}rows, as they were read")
        show_table(
            first.set_axis(table.row_numbers[: len(first)]),
            height=min(248, 38 + 35 * len(first)),
            hide_index=False,
            alt="The first rows of the table.",
        )
        try_this("Keep only two features. The Neighbors picture is then exactly the model.")
