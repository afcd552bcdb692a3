"""This user's 2D scene: its points, its query, its edits and its controls."""

from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Floats
from knn_core.datasets.shapes import SHAPES
from knn_core.explanation import Explanation
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.plane.geometry import ball
from knn_core.plane.index import PlaneIndex
from knn_core.plane.regions import knn_regions
from knn_core.plane.scene import Edit, Scene, make_scene
from knn_core.voting import MAJORITY, VoteRule
from knn_explorer.plane.edit_history import MAX_EDITS
from knn_explorer.plane.settings import (
    CLASSES,
    DATA,
    EDITS,
    METRIC,
    NOISE,
    QUERY,
    SEED,
    SIZE,
    VOTE,
    K,
    recipe,
)
from knn_explorer.server.cache import cached
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.pictures import shaded, traced
from knn_explorer.ui.components.plane import Backdrop, Frames, Gesture, Key, Overlay, plane_input

TEXTBOOK = (EUCLIDEAN, MAJORITY)
CLASS_KEYS = Key("classes")
_REGION_KEYS = (Key("shade", "narrow to clear win"), Key("line", "boundary"), Key("stripes", "tie"))
# Where the marker starts: on a split vote, with its neighbors in clear view.
USUAL_QUERY = (1.6, -0.3)
_FIRST_QUERIES = {"grid": (2.5, 2.7), "iris": (6.22, 2.97), "circles": (2.4, -1.6)}
MAX_POINTS_FOR_FRAMES = 500  # All their regions take about a second, and under 1 MB.

made = cached()(make_scene)


def current_scene() -> Scene:
    """Return the scene with this user's edits. It is the same object until something changes."""
    return remembered("scene", (recipe(), EDITS.value), lambda: made(recipe()).edited(EDITS.value))


def current_query(scene: Scene) -> Floats:
    """Return the position that the user asks about."""
    start = _FIRST_QUERIES.get(DATA.value, USUAL_QUERY)
    return np.array(scene.bounds.clip(*(QUERY.value or start)))


def take_input(key: str, editable: bool = False) -> bool:
    """Apply a new query and, where the tools show, edits. Return whether the query moved."""
    news = plane_input(key)
    if news.query:
        QUERY.set(news.query)
    if editable:
        for gesture in news.gestures:
            _use_tool(gesture)
    return news.query is not None


def _use_tool(gesture: Gesture) -> None:
    """Turn a gesture into an edit. An impossible one changes nothing, and the user is told."""
    if gesture.tool == "undo":
        EDITS.undo()
    elif gesture.tool == "reset":
        EDITS.reset()
    else:
        # A drag reports many times. Each report replaces the last, so one Undo takes it back.
        before, scene = remembered("gesture", gesture.id, lambda: (EDITS.value, current_scene()))
        edit = _edit(gesture, scene)
        try:
            if edit and len(before) >= MAX_EDITS:
                raise ValueError(f"A scene holds at most {MAX_EDITS:,} edits.")
            EDITS.edit((*before, edit) if edit and scene.edited([edit]) is not scene else before)
        except ValueError as error:
            st.toast(str(error))


def _edit(gesture: Gesture, scene: Scene) -> Edit | None:
    if gesture.tool == "add":
        return Edit("add", x=float(gesture.end[0]), y=float(gesture.end[1]), label=gesture.label)
    row = scene.row_at(*gesture.start, gesture.reach)
    if row is None:
        return None
    if gesture.tool == "move":
        x, y = (scene.points[row] + gesture.end - gesture.start).round(3).tolist()
        return Edit("move", row, x, y)
    return Edit(gesture.tool, row, label=gesture.label if gesture.tool == "label" else 0)


@cached()
def bare(scene: Scene) -> Backdrop:
    """Return the scene's points, with nothing behind them."""
    return Backdrop(
        scene.points, scene.labels, scene.names, scene.bounds, scene.axes, legend=[CLASS_KEYS]
    )


@cached(megabytes=12)
def with_regions(scene: Scene, k: int, metric: Metric, rule: VoteRule) -> Backdrop:
    """Return the scene's points over their decision regions."""
    regions = knn_regions(PlaneIndex(scene.points, metric), scene.labels, k, rule, scene.bounds)
    legend = (CLASS_KEYS, *_REGION_KEYS)
    return replace(bare(scene), image=shaded(regions), boundary=traced(regions), legend=legend)


def region_frames(scene: Scene, k: int, highest_k: int) -> Frames | None:
    """Return the regions at the other values of k's slider, unless they would take too long."""
    if len(scene) > MAX_POINTS_FOR_FRAMES:
        return None
    metric, rule = METRIC.value, VOTE.value
    name = f"{bare(scene).id} {metric} {rule}"
    ks = controls.reachable(K, highest_k)
    return Frames(name, k, ks, lambda each: with_regions(scene, each, metric, rule))


def neighborhood(query: Floats, explanation: Explanation, metric: Metric, scene: Scene) -> Overlay:
    """Return the lines to the neighbors, and the metric's ball through the last of them."""
    outline = ball(query, explanation.distances[-1], metric, scene.bounds)
    return Overlay(query, explanation.neighbors, outline=outline)


def data_controls() -> None:
    """Draw the controls of the generators, where the data comes from one."""
    if DATA.value in SHAPES:
        shape_controls()
    else:
        controls.number(SEED)


def shape_controls(with_noise: bool = True) -> None:
    """Draw the controls of a generator."""
    controls.slider(SIZE)
    if with_noise:
        controls.slider(NOISE)
    controls.slider(CLASSES)
    controls.number(SEED)


def metric_controls() -> None:
    """Draw the choice of metric, with p where it matters."""
    controls.metric(METRIC)


def vote_controls() -> None:
    """Draw the choice of weights and tie rule."""
    controls.vote(VOTE)


def k_place() -> DeltaGenerator:
    """Keep a place in the row of controls for k, which a fragment draws."""
    return st.container(key="k-place")


def control_bar() -> DeltaGenerator:
    """Draw the row of controls for the data and the whole model, and return the place for k."""
    with controls.bar("scene-bar"):
        controls.select(DATA)
        place = k_place()
        controls.select(METRIC.name)
        controls.more(_power_control, vote_controls, data_controls)
    return place


def _power_control() -> None:
    if METRIC.name.value == "minkowski":
        controls.slider(METRIC.power)
