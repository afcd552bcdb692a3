"""Predict: answers for a second file, for blank targets or for the test rows, to take home."""

import streamlit as st

from knn_core.arrays import Progress
from knn_core.tables.export import neighbor_table, prediction_table
from knn_core.tables.model import MAX_LISTED, Model, Predictions
from knn_core.tables.notes import count
from knn_core.tables.queries import other_rows, own_rows
from knn_explorer.server import jobs
from knn_explorer.state.settings import Choice
from knn_explorer.ui import controls
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.your_data import choices, wording
from knn_explorer.views.your_data.choices import WEIGHTS
from knn_explorer.views.your_data.downloads import csv_button, show_table
from knn_explorer.views.your_data.study import Study, identity, model_of
from knn_explorer.views.your_data.uploads import Source, inbox

_PREVIEW_CELLS = 20_000
_ROWS = Choice(
    "your_data",
    "rows",
    "Rows to predict",
    "blank",
    {"file": "Second file", "blank": "Blank targets", "test": "Test rows"},
    scope=lambda: choices.source().key,
)


def show(study: Study, k: int) -> None:
    second = inbox("second")
    with st.container():
        if second.collect():
            _ROWS.set("file")
    offered = {"file": second.source, "blank": len(study.dataset.blank_rows), "test": True}
    only = [name for name in ("blank", "test", "file") if offered[name]]
    picture, answer = picture_and_answer()
    with picture:
        rows = controls.buttons(_ROWS, only, labelled=False) if len(only) > 1 else only[0]
    verdict = answer.container()
    with answer:
        second.controls("Predict a second file with the same features")
        try_this("Leave some targets blank in your file, and they are predicted here.")
    with verdict:
        model = model_of(study, training_only=rows == "test")
        other = second.source if rows == "file" else None
        predictions = model and _predictions(study, model, k, rows, other)
        if not (model and predictions):
            return
        known = count(len(model.y), "training row" if rows == "test" else "known row")
        text = (
            f"Predicted {count(len(predictions.answers), 'test row' if rows == 'test' else 'row')}."
        )
        statement("verdict", text, f"Each is from its {k} nearest among {known}.")
        _downloads(model, predictions)
    with picture:
        most = min(1_000, _PREVIEW_CELLS // predictions.queries.table.frame.shape[1])
        shown = prediction_table(study.dataset, predictions, most)
        if study.plan.target in shown and rows != "blank":
            shown.insert(2, study.plan.target, shown.pop(study.plan.target))
        show_table(shown, alt="Each row with its prediction.")
        if len(shown) < len(predictions.answers):
            st.caption(f"These are the first {len(shown):,}. The download has them all.")
        wording.show_notes([*(other.table.notes if other else ()), *predictions.queries.notes])


def _predictions(
    study: Study, model: Model, k: int, rows: str, other: Source | None
) -> Predictions | None:
    dataset, weights = study.dataset, WEIGHTS.value

    def work(progress: Progress) -> Predictions:
        own = dataset.rows[study.split.test] if rows == "test" else dataset.blank_rows
        queries = other_rows(dataset, other.table) if other else own_rows(dataset, own)
        return model.predict(queries, k, weights, progress)

    key = identity(study.plan), k, weights, other.key if other else rows
    return jobs.private("table predictions", key, "Predicting", work)


def _downloads(model: Model, predictions: Predictions) -> None:
    with st.container(horizontal=True):
        csv_button(
            "Predictions", "predictions.csv", lambda: prediction_table(model.dataset, predictions)
        )
        if predictions.found is None:
            st.caption(f"Neighbors download only up to {MAX_LISTED:,}, counted as rows × k.")
        else:
            csv_button(
                "Their neighbors", "neighbors.csv", lambda: neighbor_table(model, predictions)
            )
