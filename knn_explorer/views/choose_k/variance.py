"""Bias and variance, and the Bayes limit."""

from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from knn_core.arrays import Floats, Progress
from knn_core.datasets.shapes import SHAPES, Population
from knn_core.lessons import variance
from knn_core.lessons.variance import RESAMPLES, SIZES
from knn_core.metrics import Metric
from knn_core.plane.scene import Recipe, Scene, make_scene
from knn_core.voting import VoteRule
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    DATA,
    METRIC,
    NOISE,
    VOTE,
    recipe,
)
from knn_explorer.server import jobs
from knn_explorer.ui import charts, controls
from knn_explorer.ui.components.pictures import outlined, shaded
from knn_explorer.ui.components.plane import Backdrop, plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.views.choose_k.settings import LARGE_K, SMALL_K


class _Panel(NamedTuple):
    backdrop: Backdrop
    disagreement: float
    error: float | None


def show_wobble() -> None:
    with controls.bar():
        controls.select(DATA)
        scene = scenes.current_scene()
        ks = controls.slider(SMALL_K, len(scene)), controls.slider(LARGE_K, len(scene))
        controls.more(scenes.metric_controls, scenes.vote_controls, scenes.data_controls)
    metric, rule = METRIC.value, VOTE.value
    columns = st.columns(2, gap="medium")
    panels = []
    for column, side, k in zip(columns, ("small", "large"), ks, strict=True):
        with column:
            work = partial(_panel, scene, k, metric, rule)
            panel = jobs.shared("wobble", (scene, k, metric, rule), "Resampling", work, keep=32)
            if panel is None:
                continue
            panels.append(panel)
            plane(side, panel.backdrop, label=f"{RESAMPLES} boundaries at k = {k}.", live=False)
            error = "" if panel.error is None else f" Test error: {panel.error:.1%}."
            st.markdown(
                f"**k = {k}.** Two samples disagree on {panel.disagreement:.0%} of points.{error}"
            )
    if len(panels) < len(ks):
        return
    left, right = st.columns(2, gap="medium")
    with left:
        source = "new samples" if scene.population else "bootstrap samples"
        note = f"Each line is the boundary from one of {RESAMPLES} {source} of {len(scene)} points."
        if ks[1] == len(scene) and rule.weights == "uniform":
            finding = f"At k = n = {ks[1]} every point votes. This is the majority baseline."
        else:
            steadier = ks[panels[1].disagreement < panels[0].disagreement]
            finding = f"The boundary is steadier from sample to sample at k = {steadier}."
        statement("verdict", finding, note)
    with right:
        try_this(
            "Scattered lines are **variance**. Lines that agree but miss the shape are **bias**. "
            "Raise the large k until the error grows."
        )


def _panel(scene: Scene, k: int, metric: Metric, rule: VoteRule, progress: Progress) -> _Panel:
    borders, disagreement, error = variance.wobble(scene, k, metric, rule, progress)
    return _Panel(scenes.with_image(scene, outlined(borders)), disagreement, error)


def show_bayes() -> None:
    with controls.bar():
        shape = controls.select(DATA, {name: DATA.options[name] for name in SHAPES})
        controls.slider(NOISE)
        controls.more(scenes.metric_controls, scenes.data_controls)
    data = recipe(shape)
    work = partial(_bayes, data, METRIC.value)
    found = jobs.shared("bayes", (data, METRIC.value), "Sampling", work, keep=32)
    if found is None:
        return
    backdrop, floor, errors = found
    picture, answer = st.columns(2, gap="medium")
    with picture:
        plane("bayes", backdrop, label="The regions of the Bayes classifier.", live=False)
        st.caption("The Bayes boundary: where the likeliest class changes, by the true densities.")
    with answer:
        statement(
            "verdict",
            f"No classifier can err less than {floor:.1%} here. With {SIZES[-1]:,} points, "
            f"1-NN errs {errors[-1]:.1%}.",
            f"As n grows without end, 1-NN errs at most twice the Bayes error: {2 * floor:.1%}.",
        )
        traces = [
            charts.line("1-NN", SIZES, errors, COLORS[0], dots=True),
            charts.line("Twice Bayes", SIZES, np.full(len(SIZES), 2 * floor), COLORS[1], "dash"),
            charts.line("Bayes", SIZES, np.full(len(SIZES), floor), NEUTRAL, "dot"),
        ]
        charts.show(
            traces,
            "Training points",
            "Error",
            key="bayes errors",
            alt="1-NN error against training size, with the Bayes error and twice that",
            height=320,
            x_axis={"type": "log", "dtick": 1},
            y_axis={"tickformat": ".1~%", "rangemode": "tozero"},
        )
        try_this("Raise the noise. The floor rises, and no amount of data gets under it.")


def _bayes(recipe: Recipe, metric: Metric, progress: Progress) -> tuple[Backdrop, float, Floats]:
    scene, population = make_scene(recipe), Population(recipe.data, recipe.noise, recipe.classes)
    image = shaded(variance.bayes_regions(population, scene.bounds), bordered=True)
    errors = variance.one_neighbor_errors(population, metric, recipe.seed, progress)
    return scenes.with_image(scene, image), variance.bayes_error(population), errors
