"""Scale matters: stretch one axis, then standardize."""

from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.lessons.scaling import rescale
from knn_core.plane.index import rank_all
from knn_explorer.plane import scenes
from knn_explorer.plane.answers import ask
from knn_explorer.plane.settings import DATA, QUERY, K
from knn_explorer.server.cache import cached
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import Overlay, plane, plane_input
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.views.neighbors.settings import STANDARDIZE, STRETCH

_LABEL = "The points, with x in other units."

_rescaled = cached()(rescale)


def show() -> None:
    with controls.bar("scene-bar"):
        controls.select(DATA)
        k_place, stretch_place = scenes.k_place(), st.container(key="stretch-place")
        controls.toggle(STANDARDIZE)
        controls.more(scenes.metric_controls, scenes.vote_controls, scenes.data_controls)
    picture, answer = picture_and_answer()
    _live(k_place, stretch_place, picture, answer.container())
    if "answer" not in hidden():
        with answer:
            try_this(
                "Stretch x, as a change of units would, and watch its axis. Why does the circle "
                "of neighbors grow thin? Then standardize."
            )


@live
def _live(
    k_place: DeltaGenerator,
    stretch_place: DeltaGenerator,
    picture: DeltaGenerator,
    answer: DeltaGenerator,
) -> None:
    scene = scenes.current_scene()
    with k_place:
        k = controls.slider(K, len(scene))
    with stretch_place:
        stretch = controls.slider(STRETCH)
    before, now = _rescaled(scene), _rescaled(scene, stretch, STANDARDIZE.value)
    if moved := plane_input("plane").query:
        x, y = now.original(np.array(moved)).round(3).tolist()
        QUERY.set((x, y))
    query = scenes.current_query(scene)
    if "answer" in hidden():
        with picture:
            plane("plane", scenes.bare(now.scene), Overlay(now.place(query)), label=_LABEL)
        return

    answers = ask(now.scene, now.place(query))
    original = rank_all(before.scene.points, before.place(query), answers.metric).indices[0]
    # A point is a neighbor both times from the larger of its two ranks on.
    later_rank = np.maximum(np.argsort(original), np.argsort(answers.ranked.indices[0]))
    kept = np.bincount(later_rank).cumsum()
    notes = {
        each: f"{kept[each - 1]} of the {each} neighbors from before the stretch (ringed) "
        "are still neighbors."
        for each in answers.by_k
    }
    with picture:
        backdrop = scenes.with_regions(now.scene, k, answers.metric, answers.rule)
        overlay = replace(answers.overlay, ringed=original)
        frames = scenes.region_frames(now.scene, k, len(scene))
        plane("plane", backdrop, overlay, label=_LABEL, reach=answers.reach, frames=frames)
    with answer:
        answers.show_verdict(notes)
