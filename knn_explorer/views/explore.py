"""The live plane: ask anywhere, edit the points, and watch the neighbors vote."""

import streamlit as st

from knn_explorer import controls, scenes, settings
from knn_explorer.components.plane import plane, plane_input
from knn_explorer.links import hidden
from knn_explorer.settings import EDITS, QUERY, TIES, WEIGHTS
from knn_explorer.shell import try_this


def show() -> None:
    with controls.bar():
        scene, k = scenes.data_and_k()
        scenes.metric_controls()
        controls.more(_more, WEIGHTS, TIES, *scenes.DATA_SETTINGS)
    _live(k, len(scene))


def _more() -> None:
    scenes.vote_controls()
    scenes.data_controls()


@st.fragment
def _live(k: int, size: int) -> None:
    news = plane_input("plane")
    if news.query:
        QUERY.set(news.query)
    for gesture in news.gestures:
        scenes.use_tool(gesture)
    scene = scenes.current_scene()
    if len(scene) != size:
        st.rerun()  # The k slider, outside this fragment, ends at the number of points.

    metric, rule, query = settings.metric(), settings.vote_rule(), scenes.current_query(scene)
    explanation = scene.explain(query, k, metric, rule)
    note = f"With k = n = {k}, every point votes: this is the majority baseline."
    picture, answer = st.columns([3, 2], gap="medium")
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
