"""The algorithm step by step, beside the line of the textbook function that is running."""

import time
from dataclasses import dataclass, replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.lessons import walkthrough
from knn_core.lessons.walkthrough import STEPS, example_row, number, worked_out
from knn_explorer.plane import scenes
from knn_explorer.plane.answers import Answers, ask
from knn_explorer.plane.settings import K
from knn_explorer.state.address import hidden
from knn_explorer.state.session import session_value
from knn_explorer.ui import controls
from knn_explorer.ui.components.listing import listing
from knn_explorer.ui.components.plane import Overlay, plane
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import live
from knn_explorer.views.neighbors.settings import STEP

_SECONDS_A_STEP = 2.5
_MAX_TAGS = 12
_CAPTIONS = {
    "start": "Which class is the ? point?",
    "one distance": "1. Measure one distance.",
    "all distances": "2. Do the same for all {n:,} points.",
    "sort": "3. Sort the points, nearest first.",
    "keep": "4. Keep the first {k}.",
    "vote": "5. They vote.",
}


@dataclass
class _Player:
    """When the next step is due, while the steps are playing."""

    due: float | None = None


def show() -> None:
    k_place = scenes.control_bar()
    picture, answer = st.columns([9, 11], gap="medium")
    _live(k_place, picture.container(), answer)
    if STEP.key in hidden():  # The course has a Next of its own.
        return
    with picture:
        _buttons(STEP.value, is_playing=_player().due is not None)
    if _player().due is not None:
        st.fragment(_advance_when_due, run_every=_SECONDS_A_STEP / 5)()


@live
def _live(k_place: DeltaGenerator, picture: DeltaGenerator, answer: DeltaGenerator) -> None:
    scenes.take_input("plane")
    scene, step = scenes.current_scene(), STEPS[STEP.value]
    with k_place:
        controls.slider(K, len(scene))
    answers = ask(scene, scenes.current_query(scene))
    is_open = "answer" not in hidden()
    with picture:
        _plane(step, answers, is_open)
    with answer:
        if step == "vote" and is_open:
            answers.show_verdict(table=False)
        else:
            said = _captions(step, answers, is_open)
            statement("verdict", said[answers.k].text, ahead=(K.key, said))
        if STEP.key in hidden():
            return
        values = ""
        if is_open:
            found = answers.ranked, answers.by_k[answers.k]
            values = walkthrough.values_at(step, scene, answers.query, answers.metric, *found)
        source = walkthrough.source_of(answers.metric, answers.rule.weights == "distance")
        listing("listing", source.lines, source.running[STEP.value], values)


def _captions(step: str, answers: Answers, is_open: bool) -> dict[int, Said]:
    """Return what to say at each k."""
    scene, query = answers.scene, answers.query
    caption = _CAPTIONS[step]
    if step == "start" and STEP.key not in hidden():
        caption += " Press Next, or Play."
    if step == "one distance" and is_open:
        point = scene.points[example_row(scene, query, answers.ranked)]
        caption = f"1. Measure one distance: {worked_out(query, point, answers.metric)}"
    return {k: Said(caption.format(n=len(scene), k=k)) for k in answers.by_k}


def _plane(step: str, answers: Answers, is_open: bool) -> None:
    scene, query, ((distances,), (order,)) = answers.scene, answers.query, answers.ranked
    overlay, reach = Overlay(query), None
    if step == "one distance":
        row = example_row(scene, query, answers.ranked)
        across, up = map(number, np.abs(scene.points[row] - query))
        legs = None if answers.metric.name == "cosine" else (across, up)
        overlay = Overlay(query, [row], [row], legs=legs)
    elif not is_open:
        pass  # The later steps would show the neighbors.
    elif step == "all distances":
        by_row = distances[np.argsort(order)][:_MAX_TAGS]
        overlay = Overlay(query, order, tags=dict(enumerate(map(number, by_row))))
    elif step == "sort":
        ranks = {row: str(rank) for rank, row in enumerate(order[:_MAX_TAGS].tolist(), 1)}
        overlay = replace(overlay, tags=ranks)
    elif step in ("keep", "vote"):
        overlay, reach = answers.overlay, answers.reach
    label = f"Step {STEP.value} of the algorithm."
    plane("plane", scenes.bare(scene), overlay, label=label, reach=reach)


def _buttons(step: int, is_playing: bool) -> None:
    is_last = step == STEP.high
    with st.container(horizontal=True, horizontal_alignment="center"):
        st.button("Back", disabled=step == 0, on_click=_go, args=(step - 1,))
        st.button("Next", type="primary", disabled=is_last, on_click=_go, args=(step + 1,))
        if is_playing:
            st.button("Pause", key="play", on_click=_go, args=(step,))
        else:
            st.button("Play", key="play", on_click=_go, args=(1 if is_last else step + 1, True))


def _advance_when_due() -> None:
    due = _player().due
    if due is not None and time.monotonic() >= due:
        _go(STEP.value + 1, play=True)
        st.rerun()


def _go(step: int, play: bool = False) -> None:
    STEP.set(min(max(step, 0), STEP.high))
    _player().due = time.monotonic() + _SECONDS_A_STEP if play and step < STEP.high else None


def _player() -> _Player:
    return session_value("step player", _Player)
