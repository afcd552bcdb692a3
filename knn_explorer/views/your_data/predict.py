"""Predict: answers for a second file, for blank targets or for the test rows, to take home."""

import pandas as pd
import streamlit as st

from knn_core.arrays import Progress
from knn_core.tables.dataset import Dataset
from knn_core.tables.export import neighbor_table, prediction_table
from knn_core.tables.labels import amount
from knn_core.tables.model import MAX_LISTED, Model, Predictions
from knn_core.tables.notes import count, quote
from knn_core.tables.queries import other_rows, own_rows
from knn_core.tables.reading.second_file import name_key
from knn_explorer.server.memory import MB
from knn_explorer.ui import controls
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.your_data import second_file, settings, widgets, wording
from knn_explorer.views.your_data.downloads import csv_button, show_table
from knn_explorer.views.your_data.second_file import Second
from knn_explorer.views.your_data.study import Study, compute, training_model, whole_model

_PREVIEW_ROWS, _PREVIEW_CELLS = 1_000, 20_000
_BYTES_A_CELL = 32  # Of the rows to predict: their numbers, encoded, and two copies in passing.


def show(dataset: Dataset, study: Study) -> None:
    """Draw the tab."""
    second = second_file.current()
    offered = ["blank"] if len(dataset.blank_rows) else []
    if not study.trial.second:
        offered.append("test")
    if second_file.was_loaded():
        offered.append("file")
    picture, answer = picture_and_answer()
    with answer:
        k = widgets.k_slider(study)
        verdict = st.container()
        rows = controls.chosen(settings.ROWS, offered)
        if len(offered) > 1:
            controls.buttons(settings.ROWS, offered)
        second_file.controls("Predict a second file with the same features")
        try_this("Leave some targets blank in your file, and they are predicted here.")
    if rows == "file" and second is None:
        picture.info(second_file.missing_notice())
        return
    second = second if rows == "file" else None
    with verdict:
        is_test = rows == "test"
        model = training_model(study) if is_test else whole_model(study.source, study.plan, dataset)
        predictions = model and _predictions(study, model, k, rows, second)
        if not (model and predictions):
            return
        _verdict(model, predictions, k, is_test, second)
        _downloads(model, predictions, second)
    with picture:
        _preview(model.dataset, predictions, rows)
        wording.show_notes([*(second.rows.notes if second else ()), *predictions.queries.notes])


def _predictions(
    study: Study, model: Model, k: int, rows: str, second: Second | None
) -> Predictions | None:
    dataset, weights, threshold = model.dataset, settings.WEIGHTS.value, study.result.threshold
    own = dataset.rows[study.trial.split.test] if rows == "test" else dataset.blank_rows

    def work(progress: Progress) -> Predictions:
        queries = other_rows(dataset, second.rows) if second else own_rows(dataset, own)
        return model.predict(queries, k, weights, threshold, progress)

    key = study.key, k, weights, threshold, second.key if second else rows
    total = len(second.rows.row_numbers) if second else len(own)
    needs = 16 * MB + total * dataset.width * _BYTES_A_CELL
    return compute(study.source, "predictions", key, "Predicting", work, needs, private=True)


def _verdict(
    model: Model, predictions: Predictions, k: int, is_test: bool, second: Second | None
) -> None:
    done, total = len(predictions.answers), len(predictions.queries.rows)
    rows = count(total, "test row" if is_test else "row")
    text = f"Predicted {rows}" if done == total else f"Predicted {done:,} of {rows}"
    text += f" of {quote(second.name)}." if second else "."
    known = count(len(model.y), "training row" if is_test else "known row")
    note = f"Each is from its {k} nearest among {known}."
    if cautions := sum(note.caution for note in predictions.queries.notes):
        note += f" Read the {count(cautions, 'note')} under the table."
    statement("verdict", text, note)


def _downloads(model: Model, predictions: Predictions, second: Second | None) -> None:
    dataset = model.dataset
    with st.container(horizontal=True):
        csv_button("Predictions", "predictions.csv", lambda: prediction_table(dataset, predictions))
        if predictions.found is None:
            st.caption(f"Neighbors download only up to {MAX_LISTED:,}, counted as rows × k.")
        else:
            csv_button(
                "Their neighbors", "neighbors.csv", lambda: neighbor_table(model, predictions)
            )
        if second and _has_targets(dataset, second):
            st.button("Score this file", icon=":material/grading:", on_click=_test_on_file)


def _has_targets(dataset: Dataset, second: Second) -> bool:
    if second.rows.named:
        return name_key(str(dataset.target)) in map(name_key, second.rows.columns)
    return len(second.rows.columns) == len(dataset.table.frame.columns)


def _test_on_file() -> None:
    settings.TEST.set("file")
    settings.TABS.set("score")


def _preview(dataset: Dataset, predictions: Predictions, rows: str) -> None:
    total, width = len(predictions.queries.rows), predictions.queries.cells(0).shape[1]
    shown = prediction_table(dataset, predictions, min(_PREVIEW_ROWS, _PREVIEW_CELLS // width))
    if dataset.target in shown and rows != "blank":
        shown.insert(2, dataset.target, shown.pop(dataset.target))
    if dataset.regression:
        answers = shown.columns[1]
        shown[answers] = shown[answers].map(lambda value: "" if pd.isna(value) else amount(value))
    show_table(shown, height=min(283, 38 + 35 * len(shown)), alt="Each row with its prediction.")
    if len(shown) < total:
        st.caption(f"These are the first {len(shown):,}. The download has them all.")
