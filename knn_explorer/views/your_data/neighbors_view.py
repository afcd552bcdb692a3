"""Neighbors: one row on the plane, the rows nearest to it, and their vote."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import streamlit as st

from knn_core.arrays import Floats, Ints
from knn_core.explanation import Explanation
from knn_core.plane.geometry import Bounds, ball, frame
from knn_core.plane.regions import knn_regions
from knn_core.search import Index
from knn_core.tables.model import Model
from knn_core.tables.notes import shorten
from knn_core.tables.picture import Picture, bands, drawable, picture_of
from knn_core.voting import VoteRule
from knn_explorer.state.session import remembered
from knn_explorer.state.settings import Choice
from knn_explorer.ui import controls
from knn_explorer.ui.components.pictures import shaded
from knn_explorer.ui.components.plane import Backdrop, Overlay, plane, plane_input
from knn_explorer.ui.components.verdict import verdict
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.your_data import wording
from knn_explorer.views.your_data.asking import Question, row_control, value_editor
from knn_explorer.views.your_data.choices import WEIGHTS
from knn_explorer.views.your_data.study import Study, compute, identity, model_of

_LOW_TO_HIGH = ("#1F6FD0", "#6FAFE0", "#A9A9A9", "#EFB04A", "#D55E00")
_PCA = ""  # No column has an empty name.


class _Canvas(NamedTuple):
    picture: Picture
    bounds: Bounds
    titles: tuple[str, str]
    labels: Ints


def show(study: Study, k: int) -> None:
    model = model_of(study)
    if model is None:
        return
    across, up = _axis_settings(study, model)
    pair = None if across.value == _PCA else (across.value, up.value)
    key = identity(study.plan), pair
    canvas = compute(study.plan, "picture", key, "Drawing", lambda _: _canvas(model, pair))
    if canvas:
        _live(study, model, canvas, k, key)


def _axis_settings(study: Study, model: Model) -> tuple[Choice, Choice]:
    def make() -> tuple[Choice, Choice]:
        names = {name: name for name in drawable(model)}
        across = {_PCA: "All, by PCA", **names} if model.dataset.width > 2 else names
        second = [_PCA, *names][min(2, len(names))]
        return Choice("your_data", "across", "Across", next(iter(across)), across), Choice(
            "your_data", "up", "Up", second, names
        )

    return remembered("table axes", (study.plan.source.key, study.plan.features), make)


def _canvas(model: Model, pair: tuple[str, str] | None) -> _Canvas:
    picture, dataset = picture_of(model, pair), model.dataset
    titles = "first principal component", "second principal component"
    if pair:
        numbers = {feature.name for feature in dataset.features if not feature.categories}
        scaled = [model.scaling != "none" and name in numbers for name in pair]
        x, y = (shorten(name, 30) + " (scaled)" * s for name, s in zip(pair, scaled, strict=True))
        titles = x, y * (pair[0] != pair[1])
    bounds = frame(picture.project(model.space.points[picture.shown]))
    labels = bands(model.y, len(_LOW_TO_HIGH)) if dataset.regression else model.y
    return _Canvas(picture, bounds, titles, labels)


@st.fragment
def _live(study: Study, model: Model, canvas: _Canvas, k: int, key: object) -> None:
    dataset, picture, plan = model.dataset, canvas.picture, study.plan
    question = remembered(
        "table question", (plan.source.key, plan.features), lambda: _central(model, picture)
    )
    if news := plane_input("plane").query:
        moved = picture.move(model.place(question.values(dataset)), np.array(news))
        question.changed = model.space.values_at(moved)
    point, place = model.place(question.values(dataset)), question.own_place(dataset)
    explanation = model.explain(point, k, WEIGHTS.value, place)

    left, right = picture_and_answer()
    with left:
        _plane(model, canvas, picture.project(point), explanation, place, key)
        st.caption(_caption(model, picture))
    with right:
        with controls.bar():
            row_control(question, dataset, "table-row")
            across, up = _axis_settings(study, model)
            chosen = controls.select(across, width=136), up.value
            if chosen[0] != _PCA:
                chosen = chosen[0], controls.select(up, width=136)
            if key != (identity(plan), None if chosen[0] == _PCA else chosen):
                st.rerun()  # The picture is made outside this fragment.
        numbered = replace(
            explanation,
            neighbors=model.row_numbers[explanation.neighbors],
            equally_near=model.row_numbers[explanation.equally_near],
        )
        verdict("verdict", numbered, dataset.class_names, note=_truth(model, place))
        try_this("Drag the **?**, or type in a cell below, to ask about a new row.")
    value_editor(question, dataset)


def _central(model: Model, picture: Picture) -> Question:
    """Start on the row that is drawn nearest the middle."""
    places = picture.project(model.space.points[picture.shown])
    nearest = Index(places).search(places.mean(axis=0, keepdims=True), 1).indices[0, 0]
    return Question(int(model.dataset.rows[picture.shown[nearest]]))


def _plane(
    model: Model,
    canvas: _Canvas,
    at: Floats,
    explanation: Explanation,
    place: int | None,
    key: object,
) -> None:
    picture, dataset, k = canvas.picture, model.dataset, len(explanation.neighbors)
    rows = np.union1d(picture.shown, explanation.neighbors)
    metric, complete = model.index.metric, len(picture.shown) == len(model.y)
    flat = picture.exact and dataset.width == 2
    rule = VoteRule(WEIGHTS.value) if flat and complete and not dataset.regression else None

    def backdrop() -> Backdrop:
        points, image = picture.project(model.space.points[rows]), None
        if rule:
            image = shaded(knn_regions(Index(points, metric), model.y, k, rule, canvas.bounds))
        names = dataset.class_names or [""] * len(_LOW_TO_HIGH)
        colors = _LOW_TO_HIGH if dataset.regression else ()
        labels = canvas.labels[rows]
        return Backdrop(points, labels, names, canvas.bounds, canvas.titles, image, colors=colors)

    linked = np.searchsorted(rows, explanation.neighbors)
    outline = ball(at, explanation.distances[-1], metric, canvas.bounds) if flat else None
    plane(
        "plane",
        remembered(
            "table backdrop", (key, rule and (k, rule), complete or rows.tobytes()), backdrop
        ),
        Overlay(np.array(canvas.bounds.clip(*at)), linked, () if flat else linked, outline=outline),
        label=f"{len(picture.shown):,} rows of the table, and the neighbors of one.",
    )


def _caption(model: Model, picture: Picture) -> str:
    dataset = model.dataset
    text = "Distances in this picture are the model’s."
    if not picture.exact:
        text = (
            f"Distances in this picture are not the model’s: it keeps {picture.variance:.0%} of "
            f"the variance of {len(dataset.features):,} features, so a neighbor may look far."
        )
    if dataset.regression:
        text += " Targets run from blue (low) to orange (high)."
    if len(picture.shown) < len(model.y):
        text += f" It shows a sample of {len(picture.shown):,} rows, and all are searched."
    return text


def _truth(model: Model, place: int | None) -> str:
    if place is None:
        return ""
    y, dataset = model.y[place], model.dataset
    truth = wording.amount(y) if dataset.regression else dataset.class_names[y]
    return f"Row {model.row_numbers[place]} is really {truth}. It is not its own neighbor."
