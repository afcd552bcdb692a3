"""The class is the data set: each writer's digits are read from the other writers' digits."""

import numpy as np

from knn_core.arrays import Floats, Ints, Pixels
from knn_core.search import Index

CURVE_POINTS = 12


def read_by_others(images: Pixels, labels: Ints, writers: Ints) -> Ints:
    """Return the label of each image's nearest neighbor among the images of other writers.

    A writer's own digits are left out, since they resemble each other more than a stranger's would.
    """
    if len(np.unique(writers)) < 2:
        raise ValueError("This takes digits by at least two writers.")
    rows = images.reshape(len(images), -1)
    most_by_one = int(np.unique_counts(writers).counts.max())
    _, nearest = Index(rows).search(rows, most_by_one + 1)
    first_other = (writers[nearest] != writers[:, None]).argmax(axis=1)
    predictions: Ints = labels[nearest[np.arange(len(rows)), first_other]]
    return predictions


def accuracy_as_they_arrive(images: Pixels, labels: Ints, writers: Ints) -> tuple[Ints, Floats]:
    """Return numbers of images, and the accuracy of `read_by_others` on that many of the first."""
    first_usable = int((writers != writers[0]).argmax()) + 1
    sizes = np.unique(np.linspace(first_usable, len(images), CURVE_POINTS).astype(np.intp))
    accuracy = [
        (read_by_others(images[:size], labels[:size], writers[:size]) == labels[:size]).mean()
        for size in sizes
    ]
    return sizes, np.array(accuracy)
