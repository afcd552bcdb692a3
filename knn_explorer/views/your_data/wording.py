"""Scores and notes as the page words them."""

from collections.abc import Sequence

import streamlit as st

from knn_core.tables import measures
from knn_core.tables.dataset import Dataset
from knn_core.tables.labels import amount
from knn_core.tables.notes import Note, count, quote, shorten
from knn_core.tables.proposal import Proposal
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import as_sentence, in_markdown, listed
from knn_explorer.views.your_data.source import Source

_MOST_NAMED = 3  # Features, in the line that sums up the question.


def score(measure: str, value: float) -> str:
    """Write a score. An error comes as minus itself."""
    if measure in measures.AMOUNT_MEASURES:
        return amount(abs(value))
    return f"{value:.2f}" if measure in (measures.F1, measures.R2) else percent(value, 1)


def capitalized(text: str) -> str:
    """Start with a capital, and leave the rest as it is."""
    return text[:1].upper() + text[1:]


def show_summary(source: Source, proposal: Proposal, dataset: Dataset) -> None:
    """Draw one line on what is being predicted, and one on what should be checked."""
    names = [feature.name for feature in dataset.features]
    if len(names) <= _MOST_NAMED:
        features = listed([quote(source.titles[name]) for name in names])
    elif set(names) == set(proposal.features):
        features = count(len(names), "feature")
    else:
        features = f"your choice of {len(names):,} features"
    rows = count(len(dataset.rows), "row")
    if dataset.target is None:
        line = f"Comparing {rows} by {features}."
    else:
        kind = "an amount" if dataset.regression else count(len(dataset.classes), "class", "es")
        line = f"Predicting {quote(dataset.target)} ({kind}) from {features} of {rows}."
    file = "" if source.sample else f"{in_markdown(shorten(source.name, 30))}: "
    st.caption(f"{file}{as_sentence(line)} {as_sentence(_to_check(source, proposal, dataset))}")


def _to_check(source: Source, proposal: Proposal, dataset: Dataset) -> str:
    """Name the worst thing that a user might not know, and count the rest."""
    used = {feature.name for feature in dataset.features}
    if kept := [name for name in proposal.leaks if name in used]:
        return f"Take care: {quote(kept[0])} all but gives the answer away."
    left = sorted(proposal.left_out, key=lambda name: name not in proposal.leaks)
    remarks = [f"Left out {quote(n)}: {proposal.left_out[n]}." for n in left if n not in used]
    remarks += [str(note) for note in source.table.notes if note.caution]
    remarks += map(str, dataset.notes)
    if len(remarks) > 1:
        return f"{remarks[0]} See Columns for more."
    return "".join(remarks)


def show_notes(notes: Sequence[Note]) -> None:
    """List notes, cautions first."""
    ranked = sorted(notes, key=lambda note: not note.caution)
    if ranked:
        st.markdown("\n".join(f"- {as_sentence(note)}" for note in ranked))
