"""The live plane: ask anywhere, edit the points, and watch the neighbors vote."""

import streamlit as st

from knn_explorer.plane import scenes
from knn_explorer.state import settings
from knn_explorer.state.links import hidden
from knn_explorer.state.settings import EDITS
from knn_explorer.ui.components.plane import plane
from knn_explorer.ui.frame import picture_and_answer, try_this


def show() -> None:
    scene, k = scenes.all_controls()
    _live(k, len(scene))


@st.fragment
def _live(k: int, size: int) -> None:
    scenes.take_input("plane")
    scene = scenes.current_scene()
    if len(scene) != size:
        st.rerun()  # The k slider, outside this fragment, ends at the number of points.

    metric, rule, query = settings.metric(), settings.vote_rule(), scenes.current_query(scene)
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
