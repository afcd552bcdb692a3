"""The instructions and the starter notebook that come with a task."""

import json

from knn_core.lessons.task import Task

MAX_LISTED_NEIGHBORS = 100  # More would take the file of answers past its limit.

_LOAD_POINTS = """\
import csv

import numpy as np

train = np.loadtxt("train.csv", dtype=str, delimiter=",", skiprows=1, ndmin=2)
x_train, y_train = train[:, :2].astype(float), train[:, 2]
x_test = np.loadtxt("test.csv", delimiter=",", skiprows=1)
k = {k}

x_train.shape, x_test.shape"""

_LOAD_IMAGES = """\
import csv

import numpy as np

arrays = np.load("knn-task.npz")
x_train, y_train, x_test = arrays["x_train"], arrays["y_train"], arrays["x_test"]
k = {k}

x_train.shape, x_test.shape, x_train.dtype"""

_NEAREST = '''\
def nearest(query, x_train, k):
    """Return the numbers of the k rows of x_train that are nearest to query. Count from 0."""
    raise NotImplementedError("Measure every distance, sort, and keep k.")'''

_VOTE = '''\
def vote(labels):
    """Return the most common label. In a tie, any of the leaders is right."""
    raise NotImplementedError("Count the labels.")'''

_SAVE = """\
with open("{name}-answers.csv", "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["prediction for {name}"{heading}])
    for query in x_test:
        rows = list(nearest(query, x_train, k))
        table.writerow([vote(y_train[rows]){cell}])

print("Saved", file.name)"""


def instructions(task: Task, name: str) -> str:
    """Return the task as Markdown."""
    if task.is_images:
        data = (
            f"`knn-task.npz` holds {len(task.points):,} digits in `x_train`, 784 pixels to a row, "
            f"and their labels in `y_train`. Predict the {len(task.queries)} digits of `x_test`."
        )
    else:
        data = (
            f"`train.csv` holds {len(task.points):,} labelled points. "
            f"Predict the label of each of the {len(task.queries)} points of `test.csv`."
        )
    return (
        f"# {name}\n\n{data} Use Euclidean distance on the data as it is, with no scaling, and a "
        f"plain vote of k = {task.k} neighbors.\n\n"
        f"Fill in the two functions of `{name}.ipynb`, with the data in the same folder, and run "
        f"it. Upload `{name}-answers.csv` on the Lab page of kNN Explorer.\n\n"
        "Any other program will do too. Write one label a line, in the order of the test rows, "
        f"and keep `{name}` in the file's name or heading: it tells the page what to check.\n"
    )


def notebook(task: Task, name: str) -> str:
    """Return a Jupyter notebook that lacks only the two steps of kNN."""
    heading = cell = ""
    if task.k <= MAX_LISTED_NEIGHBORS:
        heading, cell = ', "neighbors"', ', " ".join(map(str, rows))'
    cells = [
        ("markdown", instructions(task, name)),
        ("code", (_LOAD_IMAGES if task.is_images else _LOAD_POINTS).format(k=task.k)),
        ("markdown", "## 1. Find the neighbors"),
        ("code", _NEAREST),
        ("markdown", "## 2. Let them vote"),
        ("code", _VOTE),
        ("markdown", "## 3. Save the answers\n\nThere is nothing to change here."),
        ("code", _SAVE.format(name=name, heading=heading, cell=cell)),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = {
        "cells": [_cell(number, *each) for number, each in enumerate(cells)],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1)


def _cell(number: int, kind: str, source: str) -> dict[str, object]:
    cell: dict[str, object] = {"id": f"cell-{number}", "cell_type": kind, "metadata": {}}
    cell["source"] = source.splitlines(keepends=True)
    if kind == "code":
        cell.update(execution_count=None, outputs=[])
    return cell
