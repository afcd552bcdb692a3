"""Check my kNN: a task goes out, answers come back. No uploaded code is ever run."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from knn_core.lessons.answer_files import read_answers
from knn_core.lessons.grading import Answers, Grade, find_cause, grade
from knn_core.lessons.mistakes import common_mistakes
from knn_core.lessons.task import Task
from knn_core.plane.scene import Scene
from knn_explorer.plane import scenes
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.plane import Backdrop, Overlay, plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import try_this
from knn_explorer.views.lab import hand_in, tasks
from knn_explorer.views.lab.hand_in import COLUMN
from knn_explorer.views.lab.tasks import Assignment

_MISTAKES_NEED = 30 * MB  # A few tables of 100 × 5,000 distances.
_NEIGHBORS_SHOWN = 15


class Result(NamedTuple):
    """A student's answers to the task on screen, and how they did."""

    answers: Answers
    grade: Grade


def show() -> None:
    """Draw the page. A phone stacks the columns, which puts the download first."""
    steps, picture = st.columns([2, 3], gap="medium")
    with picture:
        tasks.draw_controls()
    assignment = tasks.current()
    with steps:
        hand_in.download_button(assignment)
        st.markdown(
            f"`{assignment.name}` holds data and a starter notebook. Predict its test rows by "
            f"Euclidean distance and a plain vote of {assignment.task.k}."
        )
        hand_in.uploader()
        result = _show_verdict(assignment)
        if result and not result.grade.is_right:
            _list_differences(assignment.task, result)
        else:
            try_this("Once your program passes in 2D, run it unchanged on the MNIST task.")
    with picture:
        if assignment.scene is None:
            _draw_images(assignment.task, result)
        else:
            _draw_plane(assignment.task, assignment.scene, result)


def _show_verdict(assignment: Assignment) -> Result | None:
    verdict, handed_in = st.container(), hand_in.submission()
    result, sentence, note = None, "Wrote your own kNN? Check its answers here.", ""
    if handed_in and handed_in.task != str(assignment.name):
        sentence = "Your last file answers another task."
        note = f"{handed_in.file_name} was checked against {handed_in.task}."
        st.button("Go back to that task", on_click=hand_in.return_to_answered_task)
    elif handed_in:
        result = _mark(assignment.task, handed_in.text)
        if result is None:
            sentence = "More than one column could hold your predictions."
        else:
            sentence = _finding(assignment, result)
            note = f"Checked {handed_in.file_name}.{_tie_note(result.grade)}"
    if refusal := hand_in.refusals().get(str(assignment.name)):
        sentence = f"That file was not checked. {refusal}"
        note = f"The page still shows {handed_in.file_name}." if handed_in and result else ""
    with verdict:
        statement("verdict", sentence, note)
    return result


def _mark(task: Task, text: str) -> Result | None:
    """Grade the chosen column. Where there are several, draw the choice."""
    found = read_answers(text, task)
    titles = list(found.candidates)
    chosen = COLUMN.value if COLUMN.value in titles else found.likely
    if len(titles) > 1:
        key = f"lab-column-{hash(text)}"
        st.selectbox(
            COLUMN.label,
            titles,
            index=titles.index(chosen) if chosen else None,
            key=key,
            on_change=lambda: COLUMN.set(st.session_state[key] or ""),
            filter_mode=None,
        )
    if chosen is None:
        return None
    answers = Answers(found.candidates[chosen], found.neighbors if chosen == found.likely else None)
    return Result(answers, grade(task, answers))


def _finding(assignment: Assignment, result: Result) -> str:
    task, total, wrong = assignment.task, len(assignment.task.queries), len(result.grade.wrong)
    if result.grade.is_right:
        return f"All {total} predictions are right."
    if wrong:
        score = f"{wrong} of {total} predictions {'is' if wrong == 1 else 'are'} wrong."
    else:
        others = len(result.grade.wrong_neighbors)
        score = f"All {total} predictions are right, but {others} of the neighbor lists are not."
    work = partial(common_mistakes, task)
    key = (assignment.name, task.points.tobytes() if assignment.name.edits else None)
    mistakes = jobs.shared("mistakes", key, "Looking for the cause", work, needs=_MISTAKES_NEED)
    if mistakes is None:
        return score
    if cause := find_cause(task, result.answers, mistakes):
        return f"{score} Likely cause: {cause}."
    if result.answers.neighbors is None:
        return f"{score} The labels alone do not show why. The notebook's file tells more."
    if result.grade.wrong_neighbors.size:
        return f"{score} No cause is certain. Check how it finds the neighbors."
    return f"{score} The neighbors are right, so check the vote."


def _tie_note(outcome: Grade) -> str:
    if not outcome.tie_choices or not outcome.is_right:
        return ""
    ties = "a real tie" if outcome.tie_choices == 1 else f"{outcome.tie_choices} real ties"
    return f" You settled {ties} another way, which is fine."


def _list_differences(task: Task, result: Result) -> None:
    """Show the right neighbors of each wrong answer, for the student to compare with their own."""
    rows = np.union1d(result.grade.wrong, result.grade.wrong_neighbors)
    names = np.array(task.names)
    nearest = task.nearest.indices[rows, : min(task.k, _NEIGHBORS_SHOWN)]
    table = {
        "Test row": rows,
        "Yours": names[result.answers.predictions[rows]],
        "Right": names[task.answers[rows]],
        "Votes": [" ".join(labels) for labels in names[task.codes[nearest]]],
        "Nearest rows": [" ".join(map(str, each)) for each in nearest],
    }
    if result.answers.neighbors is not None:
        listed = result.answers.neighbors[rows, :_NEIGHBORS_SHOWN]
        table["Your rows"] = [" ".join(map(str, each)) for each in listed]
    st.dataframe(
        table,
        hide_index=True,
        height="content" if len(rows) <= 5 else 210,
        alt="The answers that differ",
    )
    st.caption("Rows count from 0.")


def _draw_images(task: Task, result: Result | None) -> None:
    tiles = [Tile(str(row)) for row in range(len(task.queries))]
    if result:
        tiles = [
            Tile(f"You: {label}", wrong=row in result.grade.wrong)
            for row, label in enumerate(result.answers.predictions.tolist())
        ]
    gallery("task", task.queries.reshape(-1, 28, 28), tiles, "The task's test images", size=52)


def _draw_plane(task: Task, scene: Scene, result: Result | None) -> None:
    if result is None:
        plane("task", scenes.bare(scene), label="The training points.", live=False)
        return
    regions = scenes.with_regions(scene, task.k, *scenes.TEXTBOOK)
    predictions = result.answers.predictions
    backdrop = Backdrop(task.queries, predictions, scene.names, scene.bounds, scene.axes)
    label = "Your predictions over the right regions. The wrong ones are ringed."
    overlay = Overlay(ringed=result.grade.wrong)
    plane("task", replace(backdrop, image=regions.image), overlay, label=label, live=False)
    st.caption(label)
