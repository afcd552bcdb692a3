"""The live plane: ask anywhere, edit the points, and watch the neighbors vote."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.lessons.linear import linear_model
from knn_core.metrics import Metric
from knn_core.plane.errors import TEST_POINTS, judge_test_points, scene_errors
from knn_core.plane.scene import Recipe, Scene
from knn_core.voting import VoteRule
from knn_explorer.plane import scenes
from knn_explorer.plane.answers import ask
from knn_explorer.plane.settings import EDITS, METRIC, VOTE, K, recipe
from knn_explorer.server.cache import cached
from knn_explorer.state import address
from knn_explorer.ui import controls, unseen
from knn_explorer.ui.components.plane import Backdrop, Curve, Key, Overlay, Tested, plane
from knn_explorer.ui.components.verdict import Scores
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.ui.palette import ACCENT
from knn_explorer.ui.percent import percent
from knn_explorer.views.neighbors.measuring import PENDING, errors_up_to
from knn_explorer.views.neighbors.settings import QUIZ, SHOW_LINEAR, SHOW_TEST

_TEST_POINTS_SHOWN = 200  # More would hide the regions.

_linear_model = cached(megabytes=2)(linear_model)


def show() -> None:
    k_place = scenes.control_bar()
    unseen.note_control(EDITS)
    picture, answer = picture_and_answer()
    _live(k_place, picture, answer.container(), recipe())
    if "answer" in address.hidden():
        return
    with answer:
        with st.container(horizontal=True):
            for flag in SHOW_TEST, SHOW_LINEAR, QUIZ:
                controls.toggle(flag)
        try_this("Drag k down to 1, then all the way up. When is each error at its lowest?")


@live
def _live(
    k_place: DeltaGenerator, picture: DeltaGenerator, answer: DeltaGenerator, data: Recipe
) -> None:
    editable = EDITS.key not in address.hidden()
    has_moved = scenes.take_input("plane", editable)
    if recipe() != data:
        st.rerun()  # Undo has brought back other data, whose controls are outside this fragment.
    scene = scenes.current_scene()
    with k_place:
        k = controls.slider(K, len(scene))
    EDITS.offer_undo()

    query, taps = scenes.current_query(scene), address.visit().class_taps
    draw = partial(plane, "plane", edits=EDITS.undoable if editable else None)
    if "answer" in address.hidden():
        with picture:
            label = f"{len(scene)} labelled points."
            draw(scenes.bare(scene), Overlay(query, dots=taps), label=label)
        return

    answers = ask(scene, query, has_moved)
    with picture:
        draw(
            _backdrop(scene, k, METRIC.value, VOTE.value, SHOW_TEST.value, SHOW_LINEAR.value),
            replace(answers.overlay, dots=taps),
            label=f"{len(scene)} labelled points over their decision regions.",
            reach=answers.reach,
            frames=scenes.region_frames(scene, k, len(scene)),
        )
    notes = {}
    if VOTE.weights.value == "uniform":
        n = len(scene)
        notes[n] = f"With k = n = {n}, every point votes: this is the majority baseline."
    with answer:
        verdict_place = st.container()  # A bar, if the errors take long, comes below it.
        scores = {} if "errors" in address.hidden() else _scores(scene, k, answers.by_k)
        with verdict_place:
            answers.show_verdict(notes, scores)


@cached()
def _backdrop(
    scene: Scene, k: int, metric: Metric, rule: VoteRule, test: bool, linear: bool
) -> Backdrop:
    backdrop = scenes.with_regions(scene, k, metric, rule)
    if linear:
        pieces = _linear_model(scene, rule.seed).boundary
        backdrop = replace(
            backdrop,
            curves=[Curve(piece, ACCENT, dashed=True) for piece in pieces],
            legend=(*backdrop.legend, Key("dashes", "linear model", ACCENT)),
        )
    if test:
        count = _TEST_POINTS_SHOWN if scene.population else len(scene)
        asked, wrong = judge_test_points(scene, k, metric, rule, count)
        source = f"{count} of {TEST_POINTS:,} test points" if scene.population else "left out"
        keys = Key("hollow", source), Key("mistake", "kNN's mistake")
        backdrop = replace(backdrop, tested=Tested(*asked, wrong), legend=(*backdrop.legend, *keys))
    return backdrop


def _scores(scene: Scene, k: int, ks: Iterable[int]) -> dict[int, Scores]:
    """Return the training and the test error at each of `ks`, and the linear model's."""
    metric, rule = METRIC.value, VOTE.value
    measure = partial(scene_errors, scene, metric, rule)
    training, test = errors_up_to(k, len(scene), (scene, metric, rule), measure) or ((), ())
    columns = {"Training error": training}
    if test is not None:
        columns["Test error" if scene.population else "Leave-one-out error"] = test
    linear = []
    if SHOW_LINEAR.value and (error := _linear_model(scene, rule.seed).error) is not None:
        linear.append(("Linear model", percent(error, 1)))
    return {
        each: [
            (title, percent(float(errors[each - 1]), 1) if each <= len(errors) else PENDING)
            for title, errors in columns.items()
        ]
        + linear
        for each in ks
    }
