"""You predict: guess the vote, then see it."""

import hashlib
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from knn_core.lessons.quiz import questions
from knn_core.plane.scene import Scene
from knn_explorer.plane import scenes
from knn_explorer.plane.answers import ask
from knn_explorer.plane.settings import EDITS, METRIC, VOTE, K, recipe
from knn_explorer.server.cache import cached
from knn_explorer.state.address import hidden
from knn_explorer.state.settings import Kept
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import Overlay, plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS
from knn_explorer.views.neighbors.settings import OWNER, QUIZ

_MAX_ROUNDS = 20  # The browser keeps the progress of so many, the latest ones.
_SHAPES = "●▲■◆▼"  # The palette's first five, as text.


class Round(NamedTuple):
    """One user's way through the questions of one scene and model."""

    number: int = 0
    guesses: tuple[str, ...] = ()
    score: int = 0

    @property
    def guess(self) -> str | None:
        """The answer to the question on screen, once it has one."""
        return self.guesses[self.number] if self.number < len(self.guesses) else None


def _read_rounds(stored: Any) -> dict[str, Round]:
    rounds = {
        name: Round(int(number), tuple(map(str, guesses)), int(score))
        for name, (number, guesses, score) in stored.items()
    }
    if not all(0 <= each.number <= len(each.guesses) for each in rounds.values()):
        raise ValueError("is damaged")
    return rounds


_ROUNDS = Kept[dict[str, Round]](OWNER, "quiz", "Quiz progress", {}, _read_rounds)
_questions = cached(megabytes=2)(questions)


def show() -> None:
    k_place = scenes.control_bar()
    scene, metric, rule = scenes.current_scene(), METRIC.value, VOTE.value
    with k_place:
        k = controls.slider(K, len(scene))
    places, name = _questions(scene, k, metric, rule), _name_of_round(k)
    quiz = _ROUNDS.value.get(name, Round())
    number = min(quiz.number, len(places) - 1)
    answers = ask(scene, places[number])
    leaders = answers.by_k[k].leaders
    is_open = "answer" not in hidden()
    is_answered = is_open and quiz.guess is not None

    picture, answer = picture_and_answer()
    with picture:
        if is_answered:
            # The same legend before and after, so that the buttons below it stay in place.
            backdrop = scenes.with_regions(scene, k, metric, rule)
            backdrop = replace(backdrop, legend=[scenes.CLASS_KEYS])
            reach = k, {k: answers.reach[1][k]}
            plane("plane", backdrop, answers.overlay, label="The answer.", live=False, reach=reach)
        else:
            overlay = Overlay(answers.query)
            plane("plane", scenes.bare(scene), overlay, label="A question.", live=False)
    with answer:
        progress = f"Question {number + 1} of {len(places)}."
        if is_open:
            _buttons(scene, name, quiz, leaders, is_last=number + 1 == len(places))
            progress += f" Score: {quiz.score} of {len(quiz.guesses)}."
        if is_answered:
            outcome = f"Right, {quiz.guess}." if quiz.guess in leaders else f"Not {quiz.guess}."
            alone = replace(answers, by_k={k: answers.by_k[k]})  # Another k has other questions.
            alone.show_verdict({k: f"{outcome} {progress}"})
        else:
            statement("verdict", f"With k = {k}, which class wins at the marker?", progress)
        controls.toggle(QUIZ)
        try_this("Count before you answer: the nearest point does not always win.")


def _buttons(scene: Scene, name: str, quiz: Round, leaders: list[str], is_last: bool) -> None:
    """Draw the answers and Next side by side. A second click then lands on a disabled button."""
    is_answered = quiz.guess is not None
    with st.container(horizontal=True, gap="xsmall"):
        for code, title in enumerate(scene.classes):
            score = quiz.score + 1 if title in leaders else quiz.score
            answered = Round(quiz.number, (*quiz.guesses, title), score)
            icon = None
            if title == quiz.guess:
                icon = ":material/check:" if title in leaders else ":material/close:"
            st.button(
                f':color[{_SHAPES[code]}]{{foreground="{COLORS[code]}"}} {title}',
                key=f"guess-{code}",
                icon=icon,
                width="stretch",
                disabled=is_answered,
                on_click=None if is_answered else _keep,
                args=(name, answered),
            )
        st.button(
            "Start again" if is_last else "Next question",
            key="next-question",
            type="primary",
            width=130,
            disabled=not is_answered,
            on_click=_keep if is_answered else None,
            args=(name, Round() if is_last else quiz._replace(number=quiz.number + 1)),
        )


def _keep(name: str, quiz: Round) -> None:
    others = [entry for entry in _ROUNDS.value.items() if entry[0] != name]
    _ROUNDS.set(dict([*others, (name, quiz)][-_MAX_ROUNDS:]))


def _name_of_round(k: int) -> str:
    """Return a short name for all that the questions depend on."""
    asked_of = repr((recipe(), EDITS.text, k, METRIC.value, VOTE.value))
    return hashlib.blake2b(asked_of.encode(), digest_size=6).hexdigest()
