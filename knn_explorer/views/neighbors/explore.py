"""The live plane: ask anywhere, edit the points, and watch the neighbors vote."""

import streamlit as st

from knn_core.plane.scene import Recipe
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    EDITS,
    METRIC,
    VOTE,
    recipe,
)
from knn_explorer.state.address import hidden
from knn_explorer.ui import unseen
from knn_explorer.ui.components.plane import plane
from knn_explorer.ui.frame import live, picture_and_answer, try_this


def show() -> None:
    scene, k = scenes.all_controls()
    unseen.note_control(EDITS)
    _live(k, len(scene), recipe())


@live
def _live(k: int, size: int, data: Recipe) -> None:
    scenes.take_input("plane")
    scene = scenes.current_scene()
    if (len(scene), recipe()) != (size, data):
        st.rerun()  # The controls outside this fragment show the data and its number of points.
    EDITS.offer_undo()

    metric, rule, query = METRIC.value, VOTE.value, scenes.current_query(scene)
    explanation = scene.explain(query, k, metric, rule)
    note = f"With k = n = {k}, every point votes: this is the majority baseline."
    picture, answer = picture_and_answer()
    with picture:
        plane(
            "plane",
            scenes.with_regions(scene, k, metric, rule),
            scenes.neighborhood(query, explanation, metric, scene),
            label=f"{size} labelled points over their decision regions.",
            edits=None if EDITS.key in hidden() else EDITS.undoable,
        )
    with answer:
        baseline = k == size and rule.weights == "uniform"
        scenes.scene_verdict(scene, explanation, rule.ties, note * baseline)
        try_this("Drag the **?** across a border. Then set k to 2: stripes are ties.")
