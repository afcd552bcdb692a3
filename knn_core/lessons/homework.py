"""The files of "Check my kNN": the task that goes out, and the predictions that come back."""

import zipfile
from io import BytesIO

import numpy as np
import pandas as pd

from knn_core.arrays import Ints
from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons.grading import Task
from knn_core.plane.scene import Scene
from knn_core.tables.reading.table import Format, load_table

QUERIES = 100
TRAINING_IMAGES = 5000  # Few enough for a plain Python loop to finish in seconds.
MAX_BYTES = 100_000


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


def as_zip(task: Task) -> bytes:
    """Pack a 2D task as train.csv and test.csv."""
    train = pd.DataFrame(task.points, columns=["x", "y"])
    train["label"] = np.array(task.names)[task.codes]
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("train.csv", train.to_csv(index=False))
        test = pd.DataFrame(task.queries, columns=["x", "y"])
        archive.writestr("test.csv", test.to_csv(index=False))
    return file.getvalue()


def as_npz(task: Task) -> bytes:
    """Pack an image task as the arrays x_train, y_train and x_test."""
    file = BytesIO()
    np.savez_compressed(file, x_train=task.points, y_train=task.codes, x_test=task.queries)
    return file.getvalue()


def read_predictions(data: bytes, task: Task) -> Ints:
    """Read one label for each query from a table's only row, or from its column of labels."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"A file of predictions holds at most {MAX_BYTES // 1000} kB.")
    cells = load_table(BytesIO(data), Format(header=False)).frame.to_numpy(dtype=object)
    names, count = [name.casefold() for name in task.names], len(task.queries)
    columns = [
        [_label(word) for cell in column for word in str(cell).split()]
        for column in (cells if len(cells) == 1 else cells.T[::-1])
    ]
    labels = max(columns, key=lambda column: sum(label in names for label in column))
    del labels[: next((at for at, label in enumerate(labels) if label in names), 0)]  # Headings.
    if len(labels) == count + 1 and labels[0] == "0":
        del labels[0]  # pandas heads an unnamed column with 0, which is also a digit.
    for number, label in enumerate(labels, 1):
        if label == "nan":
            raise ValueError(f"Prediction {number} is missing.")
        if label not in names:
            known = ", ".join(task.names)
            raise ValueError(f"Prediction {number} is {label[:30]!r}, which is not one of {known}.")
    if len(labels) != count:
        raise ValueError(f"The file holds {len(labels)} predictions, and the task has {count}.")
    return np.array([names.index(label) for label in labels])


def _label(word: str) -> str:
    """Spell a word as a class name: 7.0 as 7, and the ends of a printed list without brackets."""
    text = word.strip("[]'\"").casefold()
    try:
        return f"{float(text):g}"
    except ValueError:
        return text
