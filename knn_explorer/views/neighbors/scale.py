"""Scale matters: stretch one axis, then standardize."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from knn_core.lessons.scaling import rescale
from knn_core.plane.scene import Scene
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    METRIC,
    QUERY,
    VOTE,
)
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import plane, plane_input
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.views.neighbors.settings import STANDARDIZE, STRETCH

_rescaled = lru_cache(maxsize=32)(rescale)


def show() -> None:
    with controls.bar():
        scene, k = scenes.data_and_k()
        controls.slider(STRETCH)
        controls.toggle(STANDARDIZE)
        controls.more(scenes.metric_controls, scenes.vote_controls, scenes.data_controls)
    _live(scene, k)


@live
def _live(scene: Scene, k: int) -> None:
    before, now = _rescaled(scene), _rescaled(scene, STRETCH.value, STANDARDIZE.value)
    if moved := plane_input("plane").query:
        x, y = now.original(np.array(moved)).round(3).tolist()
        QUERY.set((x, y))
    metric, rule, query = METRIC.value, VOTE.value, scenes.current_query(scene)
    original = before.scene.explain(before.place(query), k, metric, rule).neighbors
    explanation = now.scene.explain(now.place(query), k, metric, rule)
    kept = np.isin(original, explanation.neighbors).sum()

    picture, answer = picture_and_answer()
    with picture:
        overlay = scenes.neighborhood(now.place(query), explanation, metric, now.scene)
        backdrop = scenes.with_regions(now.scene, k, metric, rule)
        plane("plane", backdrop, replace(overlay, ringed=original), label="The stretched points.")
    with answer:
        note = f"{kept} of the {k} neighbors from before the stretch (ringed) are still neighbors."
        scenes.scene_verdict(scene, explanation, rule.ties, note)
        try_this(
            "Both axes start with an equal spread. Stretch x, as a change of units would, and y "
            "stops counting. Then standardize: the neighbors return."
        )
