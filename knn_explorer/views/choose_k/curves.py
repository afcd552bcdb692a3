"""Accuracy against k, for the 2D scene or an image set, and the k that validation recommends."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.arrays import Progress
from knn_core.curves import FOLDS, FRESH_POINTS, Curves, Trials, scene_trials
from knn_core.images import VALIDATION_ROWS
from knn_core.metrics import Metric, get_metric
from knn_core.plane.scene import Scene
from knn_core.voting import VoteRule
from knn_explorer.images import image_sets
from knn_explorer.images.image_sets import Setup
from knn_explorer.images.settings import PIXEL_METRICS
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    DATA,
    METRIC,
    SEED,
    VOTE,
)
from knn_explorer.server import jobs
from knn_explorer.state.address import hidden
from knn_explorer.state.model import METRICS
from knn_explorer.ui import charts, controls
from knn_explorer.ui.components.plane import plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.views.choose_k.settings import SETUP, SOURCE

_PERCENT = {"tickformat": ".1~%", "hoverformat": ".2%"}


def show_curves() -> None:
    on_plane = _controls(compare=False)
    scene, rule = scenes.current_scene(), VOTE.value
    picture, answer = picture_and_answer()
    with picture:
        curves = _curves(METRIC.value if on_plane else SETUP.value, rule)
        if curves is None:
            return
        best = curves.validation.best_k
        table = _table(curves)
        traces = [
            charts.line("Training", table["k"], curves.training, NEUTRAL, "dot"),
            *charts.validation_curve("Cross-validated", curves.validation, COLORS[0]),
        ]
        if "test" in table:
            traces.append(charts.line("Test", table["k"], curves.test, COLORS[1], "dash"))
        _chart(traces, best, 270 if on_plane else 460)
    with answer:
        score, spread = curves.validation.mean[best - 1], curves.validation.spread[best - 1]
        why = f"It has the best cross-validated accuracy, {score:.2%} ± {spread:.1%}."
        test = f" The test curve had no say, and reads {curves.test[best - 1]:.2%} there."
        statement(
            "verdict", f"Use k = {best}. {why}", _method(scene, on_plane) + test * ("test" in table)
        )
        try_this("Training accuracy is best at k = 1. Why is that no reason to choose it?")
        _download(table)
    if on_plane:
        _three_regions(scene, best)


def show_comparison() -> None:
    on_plane = _controls(compare=True)
    setup = SETUP.value
    distances: dict[str, Metric | Setup]
    if on_plane:
        distances = {name.title(): get_metric(name, METRIC.power.value) for name in METRICS}
    else:
        pixels = [Setup(setup.images, "pixels", metric) for metric in PIXEL_METRICS]
        distances = {each.title: each for each in (*pixels, setup)}
    runs = {
        f"{title}, {label.lower()}": (distance, VoteRule(weights, VOTE.ties.value, SEED.value))
        for title, distance in distances.items()
        for weights, label in VOTE.weights.options.items()
    }
    picture, answer = picture_and_answer()
    with picture:
        with st.container(gap=None):
            found = jobs.in_turn(runs, lambda name: _curves(*runs[name]))
        if not found:
            return
        means = {name: curves.validation.mean for name, curves in found.items()}
        winner = max(means, key=lambda name: means[name].max())
        top, ks = found[winner].validation, np.arange(1, len(means[winner]) + 1)
        traces = [
            charts.line(name, ks, mean, COLORS[number // 2], ("solid", "dot")[number % 2])
            for number, (name, mean) in enumerate(means.items())
        ]
        _chart(traces, top.best_k, 500)
    with answer:
        score, spread = top.mean[top.best_k - 1], top.spread[top.best_k - 1]
        statement(
            "verdict",
            f"The best in cross-validation is {winner}, at k = {top.best_k}: {score:.2%}.",
            f"Its folds vary by {spread:.1%}, so a smaller lead may be luck.",
        )
        try_this(
            "Click a name in the legend to hide its curve. Which weighting minds a large k less?"
        )
        _download(pd.DataFrame({"k": ks, **means}))


def _curves(distance: Metric | Setup, rule: VoteRule) -> Curves | None:
    """Return the curves of this user's scene under a metric, or of an image setup."""
    trials: Trials | None
    if isinstance(distance, Setup):
        known: Curves | None = jobs.finished("curves", (distance, rule))
        if known is not None:
            return known
        data = image_sets.images_of(distance)
        trials = data and image_sets.trials_of(distance, data)
        if trials is None:
            return None
        return jobs.shared("curves", (distance, rule), "Voting", lambda _: trials.curves(rule), 256)
    scene = scenes.current_scene()
    key: Hashable = (scene, distance, rule)
    work = partial(_scene_curves, scene, distance, rule)
    return jobs.shared("curves", key, "Cross-validating", work, keep=256)


def _scene_curves(scene: Scene, metric: Metric, rule: VoteRule, progress: Progress) -> Curves:
    return scene_trials(scene, metric, rule.seed, progress).curves(rule)


def _controls(compare: bool) -> bool:
    """Draw the row of controls, and return whether the data is the 2D scene."""
    with controls.bar():
        on_plane = controls.buttons(SOURCE) == "plane"
        controls.select(DATA if on_plane else SETUP.method)
        if on_plane and not compare:
            scenes.metric_controls()
        data_controls = scenes.data_controls if on_plane else SETUP.controls
        controls.more(scenes.vote_controls, data_controls)
    return on_plane


def _method(scene: Scene, on_plane: bool) -> str:
    if not on_plane:
        count = VALIDATION_ROWS.stop - VALIDATION_ROWS.start
        return (
            f"Each of {count:,} training images is left out in turn. The band spans {FOLDS} parts."
        )
    if scene.population:
        return f"The band is over {FOLDS} folds. The test is {FRESH_POINTS:,} new points."
    return f"The band is over {FOLDS} folds. A fifth of the points is held out as the test."


def _table(curves: Curves) -> pd.DataFrame:
    columns = {
        "k": np.arange(1, len(curves.training) + 1),
        "training": curves.training,
        "cross_validated": curves.validation.mean,
        "cross_validated_sd": curves.validation.spread,
    }
    return pd.DataFrame(columns | ({} if "test" in hidden() else {"test": curves.test}))


def _chart(traces: list[charts.Trace], best: int, height: int) -> None:
    alt, marks = f"Accuracy against k. Validation is best at k = {best}.", {f"k = {best}": best}
    charts.show(
        traces, "k", "Accuracy", key="curves", alt=alt, height=height, marks=marks, y_axis=_PERCENT
    )


def _download(table: pd.DataFrame) -> None:
    csv = partial(table.to_csv, index=False)
    st.download_button(
        "Download CSV",
        csv,
        "accuracy-by-k.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _three_regions(scene: Scene, best: int) -> None:
    metric, rule, large = METRIC.value, VOTE.value, max(best, len(scene) * 3 // 4)
    panels = {"Small": 1, "Best": best, "Large": large}
    for column, (name, k) in zip(st.columns(3), panels.items(), strict=True):
        with column:
            st.markdown(f"**{name}:** k = {k}")
            backdrop = scenes.with_regions(scene, k, metric, rule)
            plane(name, backdrop, label=f"Decision regions at k = {k}.", live=False)
