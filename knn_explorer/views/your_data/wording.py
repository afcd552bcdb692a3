"""Scores and notes as the page words them."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from knn_core.evaluation import Validation
from knn_core.tables.dataset import Dataset
from knn_core.tables.notes import Note, count, quote, shorten, some
from knn_explorer.ui import charts
from knn_explorer.ui.text import as_sentence, in_markdown
from knn_explorer.views.your_data.study import Study


def amount(value: float) -> str:
    """Write a number with four digits or so, and no exponent until it is huge."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"


def score(dataset: Dataset, value: float) -> str:
    """Write a score as an accuracy, or as the error that a regression's score is minus of."""
    return amount(abs(value)) if dataset.regression else f"{value:.1%}"


def score_name(dataset: Dataset) -> str:
    """Name what `score` writes."""
    return "mean absolute error" if dataset.regression else "accuracy"


def curve(dataset: Dataset, name: str, validation: Validation, color: str) -> list[charts.Trace]:
    """Return a validation curve of what `score` writes."""
    return charts.validation_curve(name, Validation(abs(validation.scores)), color)


def show_curves(
    dataset: Dataset, traces: list[charts.Trace], span: list[float] | None = None, **options: Any
) -> None:
    """Draw scores against k, over a `span` of scores if one is given."""
    name = score_name(dataset)
    percent = {} if dataset.regression else {"tickformat": ".0%", "hoverformat": ".1%"}
    alt = f"Cross-validated {name} against k."
    axis = {**percent, "range": span}
    charts.show(traces, "k", name.capitalize(), alt=alt, y_axis=axis, **options)


def show_summary(study: Study) -> None:
    """Draw one line on what is being predicted, and one on what should be checked."""
    dataset, source = study.dataset, study.plan.source
    task = "regression" if dataset.regression else count(len(dataset.classes), "class", "es")
    line = f"{count(len(dataset.rows), 'row')}, {count(len(dataset.features), 'feature')}, {task}."
    used = {study.plan.target, *study.plan.features}
    unused = [quote(c.name) for c in source.columns.values() if c.objection and c.name not in used]
    rows = len(source.table.frame) - len(dataset.rows)
    if left := [count(rows, "row")] * bool(rows) + unused:
        line += f" Left out: {some(left, 3)}."
    headline = (
        f" Test {score_name(dataset)} {score(dataset, study.result.score)}, "
        f"at the k\xa0=\xa0{study.result.k} that cross-validation chose."
    )
    cautions = [note for note in (*source.table.notes, *dataset.notes) if note.caution]
    more = f" See Columns for {len(cautions) - 1} more." * (len(cautions) > 1)
    check = f"  \n:material/info: {as_sentence(cautions[0])}{more}" if cautions else ""
    name = "" if source.public else f"{in_markdown(shorten(source.name, 40))}: "
    st.caption(name + as_sentence(line) + headline + check)


def show_notes(notes: Sequence[Note]) -> None:
    """List notes, cautions first."""
    ranked = sorted(notes, key=lambda note: not note.caution)
    if ranked:
        st.markdown("\n".join(f"- {as_sentence(note)}" for note in ranked))
