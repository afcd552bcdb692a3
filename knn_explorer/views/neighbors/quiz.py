"""You predict: guess the vote, then see it."""

import streamlit as st

from knn_core.lessons.quiz import questions
from knn_core.plane.scene import Scene
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    METRIC,
    VOTE,
)
from knn_explorer.state.session import remembered
from knn_explorer.ui.components.plane import Overlay, plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS


class _Round:
    """One user's way through the questions of one scene and model."""

    def __init__(self, scene: Scene, k: int) -> None:
        self.places = questions(scene, k, METRIC.value, VOTE.value)
        self.restart()

    def restart(self) -> None:
        self.number = 0
        self.guesses: dict[int, str] = {}
        self.score = 0

    def guess(self, number: int, name: str, right: bool) -> None:
        if number not in self.guesses:
            self.guesses[number] = name
            self.score += right

    def go_to(self, number: int) -> None:
        self.number = number


def show() -> None:
    scene, k = scenes.all_controls()
    metric, rule = METRIC.value, VOTE.value
    quiz = remembered("quiz", (scene, k, metric, rule), lambda: _Round(scene, k))
    number, total = quiz.number, len(quiz.places)
    query, guess = quiz.places[number], quiz.guesses.get(number)
    explanation = scene.explain(query, k, metric, rule)
    score = f"Question {number + 1} of {total}. Score: {quiz.score} of {len(quiz.guesses)}."

    picture, answer = picture_and_answer()
    if guess is None:
        with picture:
            plane("plane", scenes.bare(scene), Overlay(query), label="A question.", live=False)
        with answer:
            statement("verdict", f"With k = {k}, which class wins at the marker?", score)
            with st.container(horizontal=True):
                for code, name in enumerate(scene.classes):
                    label = f':color[{"●▲■◆▼"[code]}]{{foreground="{COLORS[code]}"}} {name}'
                    right = name in explanation.leaders
                    st.button(
                        label, width="stretch", on_click=quiz.guess, args=(number, name, right)
                    )
            try_this("Count before you answer: the nearest point does not always win.")
        return

    with picture:
        overlay = scenes.neighborhood(query, explanation, metric, scene)
        backdrop = scenes.with_regions(scene, k, metric, rule)
        plane("plane", backdrop, overlay, label="The answer.", live=False)
    with answer:
        if guess in explanation.leaders:
            st.success(f"Right, {guess}. {score}", icon=":material/check:")
        else:
            st.warning(f"Not {guess}. {score}", icon=":material/close:")
        if number + 1 < total:
            st.button("Next question", type="primary", on_click=quiz.go_to, args=(number + 1,))
        else:
            st.button("Start again", type="primary", on_click=quiz.restart)
        scenes.scene_verdict(scene, explanation, rule.ties)
