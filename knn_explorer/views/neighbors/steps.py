"""The algorithm step by step, beside the line of the textbook function that is running."""

import time

import numpy as np
import streamlit as st

from knn_core.arrays import Floats
from knn_core.lessons.walkthrough import RUNNING_LINES, SOURCE, Walkthrough, walk_through
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.scene import Scene
from knn_explorer.plane import scenes
from knn_explorer.state.session import session_value
from knn_explorer.ui import controls
from knn_explorer.ui.components.listing import listing
from knn_explorer.ui.components.plane import Overlay, plane
from knn_explorer.ui.components.verdict import statement, verdict
from knn_explorer.views.neighbors.settings import STEP

_SECONDS_A_STEP = 2.0
_MAX_TAGS = 12


def show() -> None:
    with controls.bar():
        scene, k = scenes.data_and_k()
        controls.more(scenes.data_controls)
    playing = bool(_next_step_at())
    st.fragment(_live, run_every=_SECONDS_A_STEP / 4 if playing else None)(scene, k, playing)


def _live(scene: Scene, k: int, was_playing: bool) -> None:
    if _next_step_at() and time.monotonic() >= _next_step_at()[0]:
        _go(STEP.value + 1, play=True)
    if bool(_next_step_at()) != was_playing:
        st.rerun()  # Only a full run starts or stops the timer.
    scenes.take_input("plane")
    step, query = STEP.value, scenes.current_query(scene)
    run = walk_through(scene, query, k)

    picture, answer = st.columns([9, 11], gap="medium")
    with picture:
        overlay = _overlay(step, run, scene, query, k)
        plane("plane", scenes.bare(scene), overlay, label=f"Step {step} of the algorithm.")
        _buttons(step, was_playing)
    with answer:
        if step == STEP.high:
            verdict("verdict", scene.explain(query, k), scene.classes, table=False)
        else:
            captions = (
                "Which class is the ? point? Press Next, or Play.",
                f"1. Measure the distance to all {len(scene)} points.",
                "2. Sort the points, nearest first.",
                f"3. Keep the first {k}. Then they vote.",
            )
            statement("verdict", captions[step])
        listing("listing", SOURCE, RUNNING_LINES[step], run.values[step])


def _overlay(step: int, run: Walkthrough, scene: Scene, query: Floats, k: int) -> Overlay:
    if step == 0:
        return Overlay(query)
    if step == 1:
        rows = range(min(len(scene), _MAX_TAGS))
        return Overlay(
            query, np.arange(len(scene)), tags={r: f"{run.distances[r]:.2f}" for r in rows}
        )
    ranks = {row: str(rank) for rank, row in enumerate(run.order[:_MAX_TAGS].tolist(), 1)}
    if step == 2:
        return Overlay(query, tags=ranks)
    return scenes.neighborhood(query, scene.explain(query, k), EUCLIDEAN, scene)


def _buttons(step: int, playing: bool) -> None:
    last = step == STEP.high
    with st.container(horizontal=True, horizontal_alignment="center"):
        st.button("Back", disabled=step == 0, on_click=_go, args=(step - 1,))
        st.button("Next", type="primary", disabled=last, on_click=_go, args=(step + 1,))
        start = (step, False) if playing else (1 if last else step + 1, True)
        st.button("Pause" if playing else "Play", key="play", on_click=_go, args=start)


def _go(step: int, play: bool = False) -> None:
    STEP.set(min(max(step, 0), STEP.high))
    _next_step_at()[:] = [time.monotonic() + _SECONDS_A_STEP] if play and step < STEP.high else []


def _next_step_at() -> list[float]:
    """When the next step is due. The list is empty unless the steps are playing."""
    return session_value("next step at", list)
