"""The task on screen: its controls, and the way from settings to a name and back."""

from typing import NamedTuple

import streamlit as st

from knn_core.datasets.shapes import SHAPES
from knn_core.lessons import homework
from knn_core.lessons.homework import TaskName
from knn_core.lessons.task import Task
from knn_core.plane.scene import Recipe, Scene, make_scene
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.plane import settings as neighbors_page
from knn_explorer.plane.edit_history import Edits
from knn_explorer.server.cache import cached
from knn_explorer.state import links
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.views.lab.settings import (
    CLASSES,
    DATA,
    EDITS,
    NOISE,
    PAGE,
    RECIPE,
    SEED,
    SIZE,
    TASK,
    K,
    recipe,
)


class Assignment(NamedTuple):
    """A task with its name. `scene` holds the points of a 2D task."""

    name: TaskName
    task: Task
    scene: Scene | None = None


def current() -> Assignment:
    """Return the task that the settings describe."""
    if TASK.value == "mnist":
        return _on_mnist(min(K.value, MAX_IMAGE_K))
    return _on_the_plane(recipe(), EDITS.value, K.value, SEED.value)


def switch_to(name: TaskName) -> None:
    """Set the settings to a task, or raise a ValueError and leave them as they were."""
    before = links.params_of(PAGE.settings)
    params = {key: str(value) for key, value in name._asdict().items()}
    if name.data == "mnist":
        TASK.set("mnist")
        faults = links.apply([K], params)
    else:
        TASK.set("plane")
        faults = links.apply([*RECIPE, K], params)
        if not name.edits:
            EDITS.set(())
    if faults or current().name != name:
        links.apply(PAGE.settings, before)
        if name.edits:
            raise ValueError(
                f"{name} has points that were edited. Open its link, and upload there."
            )
        raise ValueError(f"There is no task called {name}.")


def draw_controls() -> None:
    """Draw the row of controls that choose the task."""
    with controls.bar():
        controls.buttons(TASK)
        scene = current().scene
        if scene is None:
            controls.slider(K, MAX_IMAGE_K)
        else:
            controls.select(DATA, width=130)
            controls.slider(K, len(scene))
            controls.more(_more_controls)


def _more_controls() -> None:
    if DATA.value in SHAPES:
        controls.slider(SIZE)
        controls.slider(NOISE)
        controls.slider(CLASSES)
    controls.number(SEED)
    if DATA.key not in hidden():
        st.button("Use the points from Neighbors", on_click=_copy_from_neighbors)


def _copy_from_neighbors() -> None:
    theirs = {setting.key: setting for setting in neighbors_page.SCENE}
    for setting in (*RECIPE, EDITS):
        setting.set(theirs[setting.key].value)


@cached(megabytes=32)
def _on_mnist(k: int) -> Assignment:
    return Assignment(TaskName("mnist", k), homework.mnist_task(k))


@cached()
def _on_the_plane(points: Recipe, edits: Edits, k: int, seed: int) -> Assignment:
    scene = make_scene(points).edited(edits)
    k = min(k, len(scene))
    name = TaskName(points.data, k, seed=seed, edits=homework.checksum(edits))
    if points.data in SHAPES:
        name = name._replace(n=points.n, noise=points.noise, classes=points.classes)
    return Assignment(name, homework.scene_task(scene, k, seed), scene)
