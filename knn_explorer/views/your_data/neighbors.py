"""Neighbors: one row on the plane, the rows nearest to it, and their vote."""

from dataclasses import replace

import numpy as np
import streamlit as st

from knn_core.arrays import Ints
from knn_core.neighbors import Neighbors
from knn_core.tables.export import unused_name
from knn_core.tables.labels import amount
from knn_core.tables.measures import MAJORITY
from knn_core.tables.model import Model
from knn_core.tables.notes import count, name_rows, quote
from knn_core.tables.splits import MAX_K
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import plane_input
from knn_explorer.ui.components.verdict import EveryK, statement, verdict
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.views.your_data import row_picture, settings, widgets
from knn_explorer.views.your_data.asking import Asked
from knn_explorer.views.your_data.downloads import show_table
from knn_explorer.views.your_data.plan import Plan
from knn_explorer.views.your_data.source import Source
from knn_explorer.views.your_data.study import Study, asked_again, whole_model

_K_WITH_NO_TARGET = 5
_SHOWN_COLUMNS, _NAMED_ROWS = 60, 3


@live
def show(source: Source, plan: Plan) -> None:
    """Draw the tab. With no target there is no study, and it lists the rows like this one."""
    with st.container(key="table-model"):
        dataset, study = asked_again(source, plan)
        if dataset is None or (study is None and dataset.target is not None):
            return
        model = whole_model(source, plan, dataset)
        canvas = model and row_picture.canvas_of(source, plan, model)
    if not (model and canvas):
        return
    asked = Asked(source, dataset, canvas.central_row)
    asked.take_typing()
    if dragged := plane_input("plane").query:
        moved = canvas.picture.move(model.place(asked.values), np.array(dragged))
        asked.change_to(model.space.values_at(moved))
    places = np.flatnonzero(model.rows == asked.row)
    own = int(places[0]) if places.size and not asked.is_new else None
    point = model.place(asked.values)

    picture, answer = picture_and_answer()
    with answer:
        if study:
            k = widgets.k_slider(study)
        else:
            k_setting = widgets.proposed(settings.K, _K_WITH_NO_TARGET)
            k = controls.slider(k_setting, min(MAX_K, len(model.y) - 1))
        found = model.nearest(point, study.trial.split.max_k if study else k, own)
        if study:
            _vote(model, found, k, own, study)
        else:
            _similar_rows(model, found.first(k), own)
        with controls.bar():
            asked.draw_row_control()
            row_picture.axis_controls(source, model, canvas)
        st.caption(row_picture.caption(model, canvas))
        try_this("Drag the **?**, or type in a cell below, to ask about a new row.")
    with picture:
        has_plain_vote = study is not None and study.result.threshold == MAJORITY
        row_picture.draw(model, canvas, point, found.first(k), has_plain_vote)
    asked.draw_fields()


def _vote(model: Model, found: Neighbors, k: int, own: int | None, study: Study) -> None:
    dataset, weights, threshold = model.dataset, settings.WEIGHTS.value, study.result.threshold
    names, row_numbers, remarks = dataset.class_names, model.row_numbers, [_truth(model, own)]
    if threshold != MAJORITY:
        remarks.append(f"{quote(names[dataset.positive])} needs over {threshold}% of the vote.")
    explanations, notes = {}, {}
    for each in range(1, study.trial.split.max_k + 1):
        why = model.explain(found, each, weights, threshold)
        tied_rows = np.sort(row_numbers[why.equally_near])
        notes[each] = " ".join(filter(None, [*remarks, _equally_near(tied_rows)]))
        explanations[each] = replace(
            why, neighbors=row_numbers[why.neighbors], equally_near=tied_rows[:0]
        )
    verdict("verdict", explanations[k], names, note=notes[k], ahead=EveryK(explanations, notes))


def _truth(model: Model, own: int | None) -> str:
    if own is None:
        return ""
    y, dataset = model.y[own], model.dataset
    truth = amount(y) if dataset.regression else dataset.class_names[y]
    return f"Row {model.row_numbers[own]} is really {truth}. It is not its own neighbor."


def _equally_near(rows: Ints) -> str:
    if not len(rows):
        return ""
    which = name_rows(rows.tolist()) if len(rows) <= _NAMED_ROWS else count(len(rows), "more row")
    is_random = settings.TIE_ORDER.value == "random"
    rule = "A seeded draw decides" if is_random else "The earlier row wins"
    return f"As close as the last neighbor: {which}. {rule}."


def _similar_rows(model: Model, found: Neighbors, own: int | None) -> None:
    distances, places = found.distances[0], found.indices[0]
    subject = "this new row" if own is None else f"row {model.row_numbers[own]}"
    statement(
        "verdict",
        f"Most like {subject} is row {model.row_numbers[places[0]]}.",
        f"Here are the nearest {count(len(places), 'row')}.",
    )
    rows = model.dataset.table.frame.iloc[model.rows[places], :_SHOWN_COLUMNS].copy()
    rows.insert(0, unused_name("distance", rows), list(map(amount, distances)))
    show_table(
        rows.set_axis(model.row_numbers[places]),
        hide_index=False,
        height=213,
        alt="The nearest rows.",
    )
