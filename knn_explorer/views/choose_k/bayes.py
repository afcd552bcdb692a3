"""The Bayes limit: the error that nothing beats, and how near kNN comes as the data grows."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from knn_core.arrays import Progress
from knn_core.datasets.shapes import SHAPES, Population
from knn_core.lessons.variance import SIZES, BayesLimit, bayes_limit, bayes_regions, growing_k
from knn_core.metrics import Metric
from knn_core.plane.scene import Recipe
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import DATA, METRIC, NOISE, recipe
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.chart import Axis, Series, chart
from knn_explorer.ui.components.pictures import shaded, traced
from knn_explorer.ui.components.plane import Backdrop, Key, plane
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.ui.percent import percent

_NEEDS = 24 * MB


def show() -> None:
    with controls.bar("scene-bar"):
        shape = controls.select(DATA, {name: DATA.options[name] for name in SHAPES})
        controls.slider(NOISE)
        controls.more(scenes.metric_controls, partial(scenes.shape_controls, with_noise=False))
    data, metric = recipe(shape), METRIC.value
    picture, answer = picture_and_answer()
    with picture:
        if "answer" in hidden():
            plane("bayes", scenes.bare(scenes.made(data)), label="The points.", live=False)
            return
        work = partial(_measure, data, metric)
        found = jobs.shared("bayes", (data, metric), "Sampling", work, needs=_NEEDS)
        if found is None:
            return
        backdrop, limit = found
        # Cosine calls all points in one direction equal, so the theorems do not hold for it.
        has_limits = metric.name != "cosine"
        _chart(limit, has_limits)
    with answer:
        said = _finding(limit, has_limits)
        statement("verdict", said.text, said.note)
        with st.container(key="beside-chart"):
            plane("bayes", backdrop, label="The regions of the Bayes classifier.", live=False)
        try_this("Raise the noise. The floor rises, and no amount of data gets under it.")


def _finding(limit: BayesLimit, has_limits: bool) -> Said:
    n, floor = SIZES[-1], percent(limit.floor, 1)
    text = (
        f"No classifier can err less than {floor} here. With {n:,} points, k = 1 errs "
        f"{percent(limit.one[-1], 1)} and k = {growing_k(n)} errs {percent(limit.growing[-1], 1)}."
    )
    if not has_limits:
        note = "Cosine sees only directions, so more data need not bring kNN near this floor."
        return Said(text, note)
    note = (
        "With endless data, a k that grows with n reaches this floor, and k = 1 at most twice it."
    )
    return Said(text, note)


def _chart(limit: BayesLimit, has_limits: bool) -> None:
    floor = np.full(len(SIZES), limit.floor)
    series = [
        Series("k = 1", SIZES, limit.one, COLORS[1], dots=True),
        Series("k ≈ √n", SIZES, limit.growing, COLORS[0], dots=True),
        Series("Bayes error", SIZES, floor, NEUTRAL, "dash"),
    ]
    if has_limits and 2 * limit.floor < 1:
        series.append(Series("Twice that", SIZES, 2 * floor, NEUTRAL, "dot"))
    chart(
        "bayes errors",
        series,
        Axis("Training points, n (log scale)", log=True),
        Axis("Error", percent=True, low=0),
        alt="kNN's error against the number of training points, above the Bayes error.",
        height=28,
        phone_height=17,
    )


def _measure(data: Recipe, metric: Metric, progress: Progress) -> tuple[Backdrop, BayesLimit]:
    scene, population = scenes.made(data), Population(data.data, data.noise, data.classes)
    regions = bayes_regions(population, scene.bounds)
    backdrop = replace(
        scenes.bare(scene),
        image=shaded(regions),
        boundary=traced(regions, bold=True),
        legend=(scenes.CLASS_KEYS, Key("line", "Bayes boundary: the likeliest class changes")),
    )
    return backdrop, bayes_limit(population, metric, data.seed, progress)
