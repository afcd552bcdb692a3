"""Scale matters: stretch one axis, then standardize."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Ints
from knn_core.explanation import Explanation
from knn_core.lessons.scaling import Rescaled, rescale
from knn_core.plane.geometry import ball
from knn_core.plane.index import rank_all
from knn_core.plane.scene import Scene
from knn_explorer.plane import scenes
from knn_explorer.plane.answers import Answers, ask
from knn_explorer.plane.settings import DATA, QUERY, K
from knn_explorer.server.cache import cached
from knn_explorer.state.address import hidden
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import Frames, Overlay, Varied, plane, plane_input
from knn_explorer.ui.components.verdict import EveryK
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.views.neighbors.settings import STANDARDIZE, STRETCH

_LABEL = "The points, with x in other units."
_STRETCHES = np.arange(STRETCH.low, STRETCH.high + STRETCH.step, STRETCH.step).tolist()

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
    notes = _kept_notes(original, answers.ranked.indices[0], answers.by_k)
    # The same question under each stretch, so that a drag of that slider need not wait either.
    units = {each: _rescaled(scene, each, STANDARDIZE.value) for each in _STRETCHES}
    by_stretch = remembered(
        "answers by stretch",
        (scene, tuple(query), k, answers.metric, answers.rule, STANDARDIZE.value),
        lambda: {
            at: other.scene.explain(other.place(query), k, answers.metric, answers.rule)
            for at, other in units.items()
        },
    )
    with picture:
        plane(
            "plane",
            scenes.with_regions(now.scene, k, answers.metric, answers.rule),
            replace(answers.overlay, ringed=original),
            label=_LABEL,
            reach=answers.reach,
            frames=scenes.region_frames(now.scene, k, len(scene)),
            varied=_along_stretch(scene, answers, now, units, by_stretch),
        )
    with answer:
        explanations = {f"{at:g}": why for at, why in by_stretch.items()}
        kept = {
            at: _kept(np.isin(why.neighbors, original[:k]).sum(), k)
            for at, why in explanations.items()
        }
        answers.show_verdict(notes, also_ahead=EveryK(explanations, kept, setting_key=STRETCH.key))


def _along_stretch(
    scene: Scene,
    answers: Answers,
    now: Rescaled,
    units: Mapping[float, Rescaled],
    by_stretch: Mapping[float, Explanation],
) -> Varied:
    k, metric, rule = answers.k, answers.metric, answers.rule
    query, overlays = now.original(answers.query), {}
    for at, other in units.items():
        why = by_stretch[at]
        outline = ball(other.place(query), why.distances[-1], metric, other.scene.bounds)
        overlays[at] = Overlay(linked=why.neighbors, outline=now.place(other.original(outline)))
    frames = None
    if len(scene) <= scenes.MAX_POINTS_FOR_FRAMES:
        frames = Frames(
            f"{scenes.bare(scene).id} {k} {metric} {rule} {STANDARDIZE.value}",
            STRETCH.value,
            _STRETCHES,
            lambda at: scenes.with_regions(units[at].scene, k, metric, rule),
        )
    return Varied(STRETCH.key, overlays, frames)


def _kept_notes(before: Ints, after: Ints, ks: Iterable[int]) -> dict[int, str]:
    """Say how many neighbors are kept at each k, given all the rows in both orders."""
    # A point is a neighbor both times from the larger of its two ranks on.
    later_rank = np.maximum(np.argsort(before), np.argsort(after))
    kept = np.bincount(later_rank).cumsum()
    return {k: _kept(kept[k - 1], k) for k in ks}


def _kept(count: int, k: int) -> str:
    return f"{count} of the {k} neighbors from before the stretch (ringed) are still neighbors."
