"""The methods side by side: their accuracy under distortion, and their error on MNIST."""

from functools import partial

import numpy as np
import streamlit as st

from knn_core.arrays import Floats, Progress
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import DISTORTIONS, METHODS, ImageKNN
from knn_core.lessons.robustness import SAMPLE, accuracy_under, amounts_tried
from knn_core.voting import VoteRule, vote
from knn_explorer.images import image_sets
from knn_explorer.images.image_sets import Setup
from knn_explorer.server import jobs
from knn_explorer.ui import charts, controls
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.views.limits.settings import DISTORTION, LEARNED

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def show_accuracy() -> None:
    with controls.bar():
        name = controls.buttons(DISTORTION)
        methods = _methods()
    distortion, amounts = DISTORTIONS[name], amounts_tried(name)
    picture, answer = picture_and_answer()
    with answer, st.container(gap=None):
        curves = jobs.in_turn(methods, partial(_accuracy, name))
    if not curves:
        return
    with picture:
        charts.show(
            [
                charts.line(METHODS[method].title, amounts, curve, color, dash, dots=True)
                for (method, curve), color, dash in zip(
                    curves.items(), COLORS, _DASHES, strict=False
                )
            ],
            f"{distortion.title} ({distortion.unit})",
            "Accuracy",
            key="robustness",
            alt=f"Each method's accuracy as the {name} grows",
            height=480,
            y_axis={"tickformat": ".0%", "range": [0, 1.03]},
            showlegend=True,
        )
    with answer:
        half = len(amounts) // 2
        top = max(curve[half] for curve in curves.values())
        best = " and ".join(METHODS[name].title for name in curves if curves[name][half] == top)
        statement(
            "verdict",
            f"{distortion.title}, at {amounts[half]:g} {distortion.unit}: pixels score "
            f"{curves['pixels'][half]:.0%}. The best score is {top:.0%}, by {best}.",
            f"On the first {SAMPLE} test images, each method at its own k.",
        )
        try_this("Go through the distortions. Is any one distance the best under all of them?")


def show_errors() -> None:
    methods = _methods()
    picture, answer = picture_and_answer()
    with answer, st.container(gap=None):
        errors = jobs.in_turn(methods, _error)
    if not errors:
        return
    with picture:
        titles = [METHODS[method].title for method in errors]
        published = [METHODS[method].published_error for method in errors]
        look = {"texttemplate": "%{y:.2f}%", "textposition": "outside", "cliponaxis": False}
        charts.show(
            [
                charts.trace(
                    "bar",
                    "Computed here",
                    titles,
                    list(errors.values()),
                    marker={"color": COLORS[0]},
                    **look,
                ),
                charts.trace(
                    "bar",
                    "Published",
                    titles,
                    np.array(published),
                    marker={"color": NEUTRAL},
                    **look,
                ),
            ],
            "",
            "Error on 10,000 test images (%)",
            key="errors",
            alt="Each method's error beside the published one",
            height=480,
            hovermode=False,
        )
    with answer:
        best = min(errors, key=errors.__getitem__)
        statement(
            "verdict",
            f"All are kNN, under different distances. Pixels err {errors['pixels']:.2f}%, "
            f"and {METHODS[best].title} {errors[best]:.2f}%.",
        )
        for name, title in zip(errors, titles, strict=True):
            st.caption(f"**{title}**, k = {METHODS[name].k}. {image_sets.method_note(name)}")


def _methods() -> list[str]:
    """Draw the switch for the one method that needs Keras, and return the methods to show."""
    learned = controls.toggle(LEARNED)
    return [method for method in METHODS if learned or method != "learned"]


def _accuracy(distortion: str, method: str) -> Floats | None:
    def work(model: ImageKNN, progress: Progress) -> Floats:
        return accuracy_under(distortion, model, *shared_mnist()[1], progress)

    label = f"Testing {METHODS[method].title}"
    return image_sets.from_model(
        "robustness", distortion, Setup(method=method), shared_mnist(), label, work, keep=32
    )


def _error(name: str) -> float | None:
    (_, labels), (_, truth) = shared_mnist()
    table, method = image_sets.test_table(Setup(method=name), shared_mnist()), METHODS[name]
    if table is None:
        return None
    winner = vote(table.first(method.k), labels, 10, VoteRule(method.weights)).winner
    return 100 * float((winner != truth).mean())
