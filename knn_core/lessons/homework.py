"""The tasks of "Check my kNN": their data, their names, and the archive that a student gets."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pandas as pd

from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons import starter
from knn_core.lessons.task import Task
from knn_core.plane.scene import Edit, Scene

QUERIES = 100
TRAINING_IMAGES = 5000  # Few enough for a plain Python loop to finish in seconds.

NAME = re.compile(r"knn-task-([a-z]+)((?:-[a-z]+\d[\d.]{0,30}){0,5})-k(\d{1,4})")


class TaskName(NamedTuple):
    """All that a task is made from. Students' files hold it, so the defaults must never change.

    `edits` is a checksum of the changes that were made to the points by hand, or 0.

    >>> str(TaskName("spirals", k=7, noise=0.25))
    'knn-task-spirals-noise0.25-k7'
    """

    data: str
    k: int
    n: int = 100
    noise: float = 0.6
    classes: int = 2
    seed: int = 0
    edits: int = 0

    def __str__(self) -> str:
        changed = [
            f"-{field}{np.format_float_positional(getattr(self, field), trim='-')}"
            for field, default in self._field_defaults.items()
            if getattr(self, field) != default
        ]
        return f"knn-task-{self.data}{''.join(changed)}-k{self.k}"


def find_name(text: str) -> TaskName | None:
    """Return the first task that a text names.

    >>> find_name("knn-task-spirals-noise0.25-k7 (1).csv") == TaskName("spirals", 7, noise=0.25)
    True
    """
    match = NAME.search(text)
    if match is None:
        return None
    defaults = TaskName._field_defaults
    try:
        parts = re.findall(r"-([a-z]+)([\d.]+)", match[2])
        fields = {field: type(defaults[field])(value) for field, value in parts}
    except (KeyError, ValueError):
        raise ValueError(f"There is no task called {match[0]}.") from None
    return TaskName(match[1], int(match[3]), **fields)


def checksum(edits: Sequence[Edit]) -> int:
    """Return what stands for a scene's edits in a task's name. It is 0 for none."""
    return zlib.crc32(",".join(str(part) for edit in edits for part in edit).encode())


def scene_task(scene: Scene, k: int, seed: int) -> Task:
    """Return a task with seeded queries among a scene's points."""
    low, high = scene.points.min(axis=0), scene.points.max(axis=0)
    queries = np.random.RandomState(seed).uniform(low, high, (QUERIES, 2)).round(3)
    return Task(scene.points, scene.labels, scene.classes, queries, k)


def mnist_task(k: int) -> Task:
    """Return the first test images of MNIST, to be predicted from the first training images."""
    (images, labels), (test_images, _) = shared_mnist()
    points = images[:TRAINING_IMAGES].reshape(TRAINING_IMAGES, -1)
    codes = labels[:TRAINING_IMAGES].astype(np.intp)
    return Task(points, codes, tuple("0123456789"), test_images[:QUERIES].reshape(QUERIES, -1), k)


def as_zip(task: Task, name: TaskName) -> bytes:
    """Pack a task's data with its starter notebook and its instructions."""
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.md", starter.instructions(task, str(name)))
        archive.writestr(f"{name}.ipynb", starter.notebook(task, str(name)))
        if task.is_images:
            arrays = BytesIO()
            np.savez(arrays, x_train=task.points, y_train=task.codes, x_test=task.queries)
            archive.writestr("knn-task.npz", arrays.getvalue())
        else:
            train = pd.DataFrame(task.points, columns=["x", "y"])
            train["label"] = np.array(task.names)[task.codes]
            archive.writestr("train.csv", train.to_csv(index=False))
            test = pd.DataFrame(task.queries, columns=["x", "y"])
            archive.writestr("test.csv", test.to_csv(index=False))
    return file.getvalue()
