"""The script behind "Show the code"."""

import numpy as np

from knn_core.curves import FOLDS
from knn_core.evaluation import stratified_folds
from knn_core.plane.errors import split_scene
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.script import image_script
from knn_explorer.plane import scenes
from knn_explorer.plane.script import scene_script
from knn_explorer.plane.settings import METRIC, VOTE
from knn_explorer.ui.show_code import script
from knn_explorer.views.choose_k.settings import SETUP, SOURCE

_REPORT = """
        print("Cross-validated error from k = 1:", error.round(4).tolist())
        # Among equals, the largest k gives the smoothest boundary.
        print("Use k =", np.flatnonzero(np.isclose(error, error.min(), rtol=0, atol=1e-12))[-1] + 1)
"""


def choose_k_script() -> str:
    """Return the script for the cross-validated curve."""
    return _scene_script() if SOURCE.value == "plane" else _image_script()


def _scene_script() -> str:
    purpose = "Choose k by cross-validation."
    try:
        (points, labels), _ = split_scene(scenes.current_scene(), VOTE.seed.value)
    except ValueError as error:
        return script(purpose, "", {"PROBLEM": str(error)}, "print(PROBLEM)")
    fold = np.empty(len(labels), dtype=int)
    for number, (_, held_out) in enumerate(stratified_folds(labels, FOLDS, VOTE.seed.value)):
        fold[held_out] = number
    values = {"FOLD": fold.tolist(), "LABELS": labels.tolist(), "POINTS": points.tolist()}
    body = """
        points, labels, fold = np.array(POINTS), np.array(LABELS), np.array(FOLD)
        max_k = len(points) - np.bincount(fold).max()
        errors = []
        for number in np.unique(fold):
            held_out = fold == number
            mistakes = sum(
                predict_at_every_k(point, points[~held_out], labels[~held_out])[:max_k] != label
                for point, label in zip(points[held_out], labels[held_out])
            )
            errors.append(mistakes / held_out.sum())
        error = np.mean(errors, axis=0)"""
    return scene_script(purpose, METRIC.value, VOTE.value, values, body + _REPORT)


def _image_script() -> str:
    rows = SETUP.value.image_set.validation_rows
    values = {"FIRST": rows.start, "STOP": rows.stop, "MAX_K": MAX_IMAGE_K}
    body = """
        own = np.arange(FIRST, STOP)
        distances, rows = leave_out(own, *neighbors(x_train[own], MAX_K + 1))
        predictions = [
            [vote(near[:k], listed[:k]) for near, listed in zip(distances, rows)]
            for k in range(1, MAX_K + 1)
        ]
        error = np.mean(predictions != y_train[own], axis=1)"""
    purpose = "Choose k by leave-one-out."
    return image_script(purpose, SETUP.value, VOTE.value, values, body + _REPORT)
