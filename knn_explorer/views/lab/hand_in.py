"""The download and the upload, and what ties a file of answers to its task."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import streamlit as st

from knn_core.lessons import homework
from knn_core.lessons.answer_files import MAX_BYTES, as_text, read_answers
from knn_core.lessons.grading import Answers, grade
from knn_core.lessons.homework import TaskName
from knn_explorer.server import uploads
from knn_explorer.state import links
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Kept, Text
from knn_explorer.views.lab import tasks
from knn_explorer.views.lab.settings import OWNER, PAGE
from knn_explorer.views.lab.tasks import Assignment

_FILE_TYPES = ("csv", "tsv", "txt", "json", "npy", "xlsx", "xls", "ods")
_LONGEST_NAME = 200

# None of these is in the address. The tab keeps them through a reload.
_TEXT = Text(OWNER, "answers", "Answers", "", longest=MAX_BYTES)
_FILE_NAME = Text(OWNER, "file", "File", "", longest=_LONGEST_NAME)
_ANSWERED = Text(OWNER, "answered", "The task that was answered", "")
COLUMN = Text(OWNER, "column", "Which column holds your predictions?", "")

_DOWNLOADED = Kept[str](OWNER, "downloaded", "The task last downloaded", "", str)


class Submission(NamedTuple):
    """The last file that could be read, and the name of the task that it answers."""

    file_name: str
    text: str
    task: str


def submission() -> Submission | None:
    """Return what this user has handed in."""
    return Submission(_FILE_NAME.value, _TEXT.value, _ANSWERED.value) if _TEXT.value else None


def refusals() -> dict[str, str]:
    """Return why the last upload was refused, under the name of the task that was on screen."""
    return session_value("lab refusal", dict)


def download_button(assignment: Assignment) -> None:
    """Draw the button that gives the task."""
    st.download_button(
        "Download the task",
        partial(homework.as_zip, assignment.task, assignment.name),
        f"{assignment.name}.zip",
        "application/zip",
        key="lab-download",
        on_click=_DOWNLOADED.set,
        args=(str(assignment.name),),
        type="primary",
        icon=":material/download:",
    )


def uploader() -> None:
    """Draw the place for the answers."""
    label = "Upload your answers: the notebook's file, or one label a line."
    uploads.uploader(label, _FILE_TYPES, key="lab-answers", max_megabytes=1, on_upload=take)


def return_to_answered_task() -> None:
    """Show the task of the last file again."""
    with suppress(ValueError):  # Its edits are gone, and the button then stays.
        if name := homework.find_name(_ANSWERED.value):
            tasks.switch_to(name)


def take(upload: uploads.Upload) -> None:
    """Keep a file and show its task, or keep what was there and say why."""
    refusals().clear()
    before = links.params_of(PAGE.settings)
    try:
        text = as_text(upload.data)
        named = homework.find_name(text) or homework.find_name(upload.name)
        tasks.switch_to(named or _likeliest_task(text))
        answered = tasks.current()
        found = read_answers(text, answered.task)
    except ValueError as error:
        links.apply(PAGE.settings, before)
        refusals()[str(tasks.current().name)] = str(error)
        return
    _TEXT.set(text)
    _FILE_NAME.set(upload.name[:_LONGEST_NAME])
    _ANSWERED.set(str(answered.name))
    COLUMN.set(found.likely or "")


def _likeliest_task(text: str) -> TaskName:
    """Return the task on screen, unless the answers fit the one last downloaded better."""
    on_screen = tasks.current()
    with suppress(ValueError):
        downloaded = homework.find_name(_DOWNLOADED.value)
        if downloaded and downloaded != on_screen.name:
            before = links.params_of(PAGE.settings)
            tasks.switch_to(downloaded)
            if _count_wrong(text, tasks.current()) < _count_wrong(text, on_screen):
                return downloaded
            links.apply(PAGE.settings, before)
    return on_screen.name


def _count_wrong(text: str, assignment: Assignment) -> float:
    try:
        columns = read_answers(text, assignment.task).candidates.values()
    except ValueError:
        return float("inf")
    return min(len(grade(assignment.task, Answers(column)).wrong) for column in columns)
