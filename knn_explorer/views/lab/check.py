"""Check my kNN: a task goes out, predictions come back. No uploaded code is ever run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from knn_core.arrays import Ints
from knn_core.lessons import homework
from knn_core.lessons.grading import Grade, Task, grade
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import (
    SEED,
    K,
)
from knn_explorer.server import jobs
from knn_explorer.ui import controls
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.plane import Backdrop, Overlay, plane
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer


def show_plane() -> None:
    with controls.bar():
        scene, k = scenes.data_and_k()
        controls.more(scenes.data_controls)
    task = homework.scene_task(scene, k, SEED.value)
    picture, answer = picture_and_answer()
    with answer:
        files = "`train.csv` and predict the 100 rows of `test.csv`"
        result = _hand_in(task, (scene, k, SEED.value), files, homework.as_zip, "knn-task.zip")
    with picture:
        if result is None:
            plane("task", scenes.bare(scene), label="The training points.", live=False)
            return
        predictions, wrong = result
        regions = scenes.with_regions(scene, k, *scenes.TEXTBOOK)
        backdrop = Backdrop(task.queries, predictions, scene.names, scene.bounds, scene.axes)
        label = "Your predictions over the right regions. Those that differ are ringed."
        plane(
            "task",
            replace(backdrop, image=regions.image),
            Overlay(ringed=wrong),
            label=label,
            live=False,
        )
        st.caption(label)


def show_mnist() -> None:
    with controls.bar():
        k = controls.slider(K, MAX_IMAGE_K)
    task = homework.mnist_task(k)
    picture, answer = picture_and_answer()
    with answer:
        files = "the 5,000 images in `x_train` and `y_train`, and predict the 100 in `x_test`"
        result = _hand_in(task, k, files, homework.as_npz, "knn-task.npz")
    rows = np.arange(len(task.queries))
    tiles = [Tile(str(row)) for row in rows]
    if result is not None:
        predictions, wrong = result
        tiles = [Tile(f"You: {predictions[row]}", wrong=row in wrong) for row in rows.tolist()]
    with picture:
        gallery("task", task.queries.reshape(-1, 28, 28), tiles, "The task's test images", size=52)


def _hand_in(
    task: Task, key: object, files: str, pack: Callable[[Task], bytes], file_name: str
) -> tuple[Ints, Ints] | None:
    """Draw the task and the upload. Return the predictions and the rows that are wrong."""
    head = st.container()
    st.markdown(f"**1.** Train on {files}. Use Euclidean distance and a plain vote of {task.k}.")
    st.download_button(
        "Download the task",
        partial(pack, task),
        file_name,
        on_click="ignore",
        icon=":material/download:",
    )
    label = "**2.** Upload your predictions: one label a line, in the order of the test rows."
    file = st.file_uploader(label, ["csv", "tsv", "txt", "xlsx"], max_upload_size=1)
    result = None
    if file is not None:
        work = partial(_mark, task, file.getvalue())
        result = jobs.private("check", (key, file.file_id), "Checking", lambda _: work())
    if result is None:
        with head:
            statement("verdict", "Wrote your own kNN? Check its answers here.")
        return None

    predictions, outcome = result
    with head:
        statement("verdict", *_findings(task, outcome))
    if outcome.wrong.size:
        names, wrong = np.array(task.names), outcome.wrong
        table = {
            "Test row": wrong,
            "Yours": names[predictions[wrong]],
            "Right": names[task.answers[wrong]],
        }
        st.dataframe(table, hide_index=True, height=180, alt="The predictions that differ")
    return predictions, outcome.wrong


def _mark(task: Task, data: bytes) -> tuple[Ints, Grade]:
    predictions = homework.read_predictions(data, task)
    return predictions, grade(task, predictions)


def _findings(task: Task, outcome: Grade) -> tuple[str, str]:
    total, ties = len(task.queries), outcome.tie_choices
    note = f"You settled {ties} real tie{'s' * (ties > 1)} another way, which is fine." * (ties > 0)
    if not outcome.wrong.size:
        return f"All {total} predictions are right.", note
    cause = f"Likely cause: {outcome.cause}." if outcome.cause else "No common mistake explains it."
    return f"{len(outcome.wrong)} of {total} predictions differ. {cause}", note
