"""Bias and variance: the boundaries from many samples, laid over the true one."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from knn_core.arrays import Progress
from knn_core.lessons.variance import RESAMPLES, bayes_regions, wobble
from knn_core.metrics import Metric
from knn_core.plane.scene import Scene
from knn_core.voting import VoteRule
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import DATA, METRIC, VOTE
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.pictures import outlined, traced
from knn_explorer.ui.components.plane import Backdrop, Key, plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import try_this
from knn_explorer.ui.palette import ACCENT
from knn_explorer.ui.percent import percent
from knn_explorer.views.choose_k.settings import LARGE_K, SMALL_K

_NEEDS = 26 * MB  # Votes are held a block at a time, so this does not grow with n or k.


class _Panel(NamedTuple):
    k: int
    backdrop: Backdrop
    disagreement: float
    error: float | None


def show() -> None:
    with controls.bar("scene-bar"):
        controls.select(DATA)
        scene = scenes.current_scene()
        ks = [controls.slider(each, len(scene), stepper=True) for each in (SMALL_K, LARGE_K)]
        controls.more(scenes.metric_controls, scenes.vote_controls, scenes.data_controls)
    if "answer" in hidden():
        plane("points", scenes.bare(scene), label="The points.", live=False)
        return
    panels = []
    with st.container(key="side-by-side", horizontal=True, wrap=False):
        for side, k in zip(("small", "large"), ks, strict=True):
            with st.container(gap="xxsmall"):
                panels.append(_show_panel(side, scene, k))
    small, large = panels
    if small is None or large is None:
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        source = "new samples" if scene.population else "bootstrap samples"
        note = f"Each purple line is from one of {RESAMPLES} {source} of {len(scene):,} points."
        statement("verdict", _finding(small, large, len(scene)), note)
    with right:
        try_this(
            "Scattered lines are **variance**. Lines that agree but miss the true boundary are "
            "**bias**. Raise the large k until the error grows."
        )


def _show_panel(side: str, scene: Scene, k: int) -> _Panel | None:
    key = scene, k, METRIC.value, VOTE.value
    panel = jobs.shared("wobble", key, "Resampling", partial(_panel, *key), needs=_NEEDS)
    if panel is not None:
        label = f"{RESAMPLES} boundaries at k = {k}."
        plane(f"{side}-boundaries", panel.backdrop, label=label, live=False)
        error = "" if panel.error is None else f" Test error: {percent(panel.error, 1)}."
        disagreement = f"Two samples disagree on {percent(panel.disagreement)} of points."
        st.markdown(f"**k = {k}.** {disagreement}{error}", text_alignment="center")
    return panel


def _finding(small: _Panel, large: _Panel, n: int) -> str:
    if large.k == n and VOTE.weights.value == "uniform":
        return f"At k = n = {n} every point votes. This is the majority baseline."
    if small.disagreement == large.disagreement:
        return "The two boundaries are equally steady from sample to sample."
    steadier = min(small, large, key=lambda panel: panel.disagreement)
    return f"The boundary is steadier from sample to sample at k = {steadier.k}."


def _panel(scene: Scene, k: int, metric: Metric, rule: VoteRule, progress: Progress) -> _Panel:
    borders, disagreement, error = wobble(scene, k, metric, rule, progress)
    legend, truth = [Key("line", "kNN", ACCENT)], None
    if scene.population:
        truth = traced(bayes_regions(scene.population, scene.bounds), bold=True)
        legend.append(Key("line", "true boundary"))
    backdrop = replace(
        scenes.bare(scene), image=outlined(borders), boundary=truth, faded=True, legend=legend
    )
    return _Panel(k, backdrop, disagreement, error)
