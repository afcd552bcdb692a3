"""Columns: the first rows, the target and the features, and all that was done to the file."""

import pandas as pd
import streamlit as st

from knn_core.tables.dataset import Dataset, treatment
from knn_core.tables.notes import count, quote, shorten, some
from knn_core.tables.proposal import Proposal
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.text import as_sentence, in_markdown
from knn_explorer.views.your_data import first_table, plan, settings, widgets, wording
from knn_explorer.views.your_data.downloads import show_table
from knn_explorer.views.your_data.source import Source

_PREVIEW_ROWS, _PREVIEW_CELLS = 100, 20_000
_MOST_NOTES, _MOST_LEAKS, _MOST_TAGS = 6, 5, 100


def is_open() -> bool:
    """Whether the user has opened the panel."""
    return settings.COLUMNS_OPEN.value and "columns" not in hidden()


def toggle_button() -> None:
    """Draw the button that opens and closes the panel."""
    if "columns" not in hidden():
        icon = ":material/expand_less:" if is_open() else ":material/view_column:"
        st.button("Columns", icon=icon, on_click=settings.COLUMNS_OPEN.set, args=(not is_open(),))


def show(source: Source, proposal: Proposal | None, dataset: Dataset | None) -> None:
    """Draw the panel. Until its button is pressed, it is all that a new upload shows."""
    is_new = not first_table.is_confirmed(source)
    with st.container(border=True, key="columns-panel"):
        if is_new:
            name = in_markdown(shorten(source.name, 40))
            st.markdown(f"{name} is loaded. **Which column do you want to predict?**")
        _first_rows(source)
        table = source.table
        if not source.sample:
            first_table.inbox().reading_controls(table.form, table.sheets, table.readings)
        question, file = st.columns(2, gap="medium")
        with question:
            _target_control(source, is_new)
            if proposal:
                _feature_controls(source, proposal)
        with file:
            notes = [*table.notes, *(dataset.notes if dataset else ())]
            wording.show_notes(sorted(notes, key=lambda note: not note.caution)[:_MOST_NOTES])
            if not source.sample:
                first_table.inbox().other_ways()
            if proposal and dataset:
                _account(source, proposal, dataset)


def _first_rows(source: Source) -> None:
    table = source.table
    rows, columns = table.frame.shape
    first = table.frame.iloc[: min(_PREVIEW_ROWS, _PREVIEW_CELLS // columns)]
    st.caption(f"The first of {count(rows, 'row')} and {columns:,} columns, as they were read")
    show_table(
        first.set_axis(table.row_numbers[: len(first)]),
        height=178,
        hide_index=False,
        alt="The first rows of the table.",
    )


def _target_control(source: Source, is_new: bool) -> None:
    target = plan.target_of(source)
    titles = {**source.options(source.columns), settings.NO_TARGET: "Nothing: find similar rows"}
    value = settings.NO_TARGET if target is None else source.token(target)
    widgets.token_select(settings.TARGET, titles, value, source.token(source.proposed_target), None)
    if is_new:
        label = "Find similar rows" if target is None else "Confirm the target"
        st.button(label, type="primary", on_click=first_table.confirm, args=(source,))


def _feature_controls(source: Source, proposal: Proposal) -> None:
    features = plan.features_of(source, proposal)
    leaks = [name for name in proposal.leaks if name not in features]
    for name in leaks[:_MOST_LEAKS]:
        with st.container(horizontal=True, vertical_alignment="center"):
            reason = f"{quote(name)} is left out: {proposal.left_out[name]}."
            st.markdown(as_sentence(reason), width="content")
            put_back = (source, proposal, [*features, name])
            key = f"put-back-{source.token(name)}"
            st.button("Put it back", key=key, on_click=plan.set_features, args=put_back)
    others = [name for name in source.columns if name != proposal.target]
    # With hundreds of features, it is the others that can be looked through.
    lists_unused = len(features) > max(_MOST_TAGS, len(others) // 2)
    key = "control-unused" if lists_unused else "control-features"

    def flipped(names: list[str]) -> list[str]:
        listed = set(names)
        return [name for name in others if (name in listed) != lists_unused]

    if set(st.session_state.get(key, [None])) != set(flipped(features)):
        st.session_state[key] = flipped(features)
    st.multiselect(
        "Columns to leave out" if lists_unused else "Features to predict it from",
        others,
        format_func=source.titles.__getitem__,
        key=key,
        on_change=lambda: plan.set_features(source, proposal, flipped(st.session_state[key])),
    )
    unused = [name for name in proposal.left_out if name not in (*features, *leaks)]
    if unused:
        reasons = [f"{quote(name)}, as {proposal.left_out[name]}" for name in unused]
        st.caption(as_sentence(f"Left out: {some(reasons, 3)}."))
    if proposal.target is not None and source.columns[proposal.target].numeric:
        controls.buttons(widgets.proposed(settings.TASK, plan.proposed_task(proposal)))


def _account(source: Source, proposal: Proposal, dataset: Dataset) -> None:
    with st.expander("What was done to each column", key="account", on_change="rerun") as account:
        if not account.open:
            return
        done = {
            name: treatment(dataset, c, proposal.left_out) for name, c in source.columns.items()
        }
        for note in (*source.table.notes, *dataset.notes):
            if note.column in done:
                done[note.column] += f" {note.text}"
        show_table(
            pd.DataFrame({"Column": list(done), "What was done": list(done.values())}),
            alt="What was done to each column.",
        )
