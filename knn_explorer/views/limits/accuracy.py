"""Accuracy: each step under each distortion, and each method's error on all the test images."""

from collections.abc import Mapping
from typing import Literal

import streamlit as st

from knn_core.arrays import Floats, Pixels, Progress
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import DISTORTIONS, METHODS, ImageKNN
from knn_core.lessons.robustness import (
    HALFWAY,
    SAMPLE,
    STEPS,
    accuracy_under,
    amounts_tried,
    distorted_sample,
    effects,
)
from knn_core.voting import VoteRule, vote
from knn_explorer.images import image_sets
from knn_explorer.images.answer import answer_is_hidden
from knn_explorer.images.image_sets import DIGITS, Setup
from knn_explorer.server import jobs
from knn_explorer.server.cache import cached
from knn_explorer.state.address import hidden
from knn_explorer.ui import unseen
from knn_explorer.ui.components.chart import Axis, Series, chart
from knn_explorer.ui.components.scores import Row, Score, clicked_row, score_table
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import listed
from knn_explorer.views.limits.settings import DISTORTION, UNDISTORTED

# Soft hyphens let these break in a phone's narrow columns.
_HEADS = ("Pixels", "Center\xading", "De\xadskewing", "Tangent", "Defor\xadmation", "Learned")
_DASHES: tuple[Literal["solid", "dash", "dot"], ...] = 2 * ("solid", "dash", "dot")


def show() -> None:
    if (clicked := clicked_row("scores")) in DISTORTION.options:
        DISTORTION.set(str(clicked))
    unseen.note_control(DISTORTION)
    chosen = DISTORTION.value
    picture, answer = picture_and_answer()
    errors: dict[str, float] = {}
    with picture, st.container(gap=None):
        if chosen == UNDISTORTED:
            errors = jobs.in_turn(METHODS, error_of)
        is_waiting = chosen == UNDISTORTED and len(errors) < len(METHODS)
        curves = {} if is_waiting else jobs.in_turn(STEPS, curves_of)
    accuracy = {
        name: {step: float(curves[step][name][HALFWAY]) for step in curves} for name in DISTORTIONS
    }
    accuracy[UNDISTORTED] = {step: float(curves[step]["shift"][0]) for step in curves}
    with picture:
        _show_table({} if answer_is_hidden() else accuracy, chosen)
    if answer_is_hidden():
        return
    with answer:
        if len(errors) == len(METHODS):
            _show_errors(errors)
        elif curves:
            statement("verdict", *finding(chosen, accuracy[chosen]))
            _show_curves(chosen, {step: curves[step][chosen] for step in curves})
        else:
            statement("verdict", "Measuring each step in turn.")
        try_this("Choose each row. Is there a step that helps in all of them?")
    _explain_steps()


def finding(distortion: str, accuracy: Mapping[str, float]) -> tuple[str, str]:
    """Say which steps help under a distortion, and then which harm, given those measured so far."""
    is_complete = "learned" in accuracy  # It is the last.
    changes = effects(accuracy)
    helping = [step for step in changes if changes[step] == "helps"]
    harming = [step for step in changes if changes[step] == "harms"]
    sentence = f"{_row_title(distortion)}: pixels get {percent(accuracy['pixels'], 1)} right. "
    best = max(helping, key=accuracy.__getitem__, default=None)
    if best is not None and accuracy[best] > accuracy["pixels"]:
        verb = "raises" if len(helping) == 1 else "raise"
        sentence += f"{_named(helping)} {verb} that to {percent(accuracy[best], 1)}."
    elif is_complete:
        sentence += "No step mends it."
    notes = [f"{STEPS[step].title} lowers it to {percent(accuracy[step], 1)}." for step in harming]
    if is_complete:
        notes.append(f"The learned method gets {percent(accuracy['learned'], 1)}.")
    else:
        notes.append("The other steps are still being measured.")
    return sentence.strip(), " ".join(notes)


def curves_of(step: str) -> dict[str, Floats] | None:
    """Return a step's accuracy at each amount of each distortion, once it has been measured."""

    def measure(model: ImageKNN, progress: Progress) -> dict[str, Floats]:
        samples = {name: _sample(name) for name in DISTORTIONS}
        return accuracy_under(samples, shared_mnist()[1][1], step, model, progress)

    setup, label = Setup(method=STEPS[step].method), f"Distorted images: {STEPS[step].title}"
    return image_sets.from_model("robustness", step, setup, shared_mnist(), label, measure)


def error_of(name: str) -> float | None:
    """Return the share of all test images that a method gets wrong, once it has been measured."""
    (_, labels), (_, truth) = shared_mnist()
    table, method = image_sets.test_table(Setup(method=name), shared_mnist()), METHODS[name]
    if table is None:
        return None
    outcome = vote(table.first(method.k), labels, len(DIGITS), VoteRule(method.weights))
    return float((outcome.winner != truth).mean())


@cached(idle_seconds=60)
def _sample(distortion: str) -> Pixels:
    return distorted_sample(shared_mnist()[1][0], distortion)


def _row_title(name: str) -> str:
    if name == UNDISTORTED:
        return "No distortion"
    distortion = DISTORTIONS[name]
    unit = distortion.unit if distortion.unit == "%" else f"\xa0{distortion.unit}"
    return f"{distortion.title} {amounts_tried(name)[HALFWAY]:g}{unit}"


def _named(steps: list[str]) -> str:
    return listed([STEPS[step].title for step in steps]).capitalize()


def _show_table(accuracy: Mapping[str, Mapping[str, float]], chosen: str) -> None:
    rows = []
    for name in DISTORTION.options:
        known = accuracy.get(name, {})
        changes = effects(known)
        scores = [Score(percent(known[step], 1), changes.get(step, "")) for step in known]
        missing = Score("?" if answer_is_hidden() else "…")
        rows.append(Row(name, _row_title(name), scores + [missing] * (len(STEPS) - len(scores))))
    label = "Accuracy of each step under each distortion"
    score_table("scores", label, _HEADS, rows, chosen, DISTORTION.key in hidden())


def _show_curves(name: str, curves: Mapping[str, Floats]) -> None:
    distortion, amounts = DISTORTIONS[name], amounts_tried(name)
    lines = [
        Series(STEPS[step].title, amounts, curves[step], color, dash)
        for step, color, dash in zip(curves, COLORS, _DASHES, strict=False)
    ]
    chart(
        "robustness",
        lines,
        Axis(f"{distortion.title} ({distortion.unit})"),
        Axis("Accuracy", percent=True, low=0, high=1),
        alt=f"Each step's accuracy as “{distortion.title}” grows",
        height=15,
        phone_height=14,
    )


def _show_errors(errors: Mapping[str, float]) -> None:
    lowest = min(errors.values())
    best = [name for name in errors if errors[name] == lowest]
    statement(
        "verdict",
        f"Of all {len(shared_mnist()[1][1]):,} test images, pixels get {errors['pixels']:.2%} "
        f"wrong. The lowest error is {lowest:.2%}: {_named(best).lower()}.",
        f"Pixels use k = {METHODS['pixels'].k}. The others have their own k, and votes weighted by "
        "distance. The MNIST page starts with equal votes.",
    )
    lines = ["| Method | k | Votes | Error | Published |", "| --- | --: | --- | --: | --: |"]
    for name, method in METHODS.items():
        votes = "weighted" if method.weights == "distance" else "equal"
        published = "" if method.published_error is None else f"{method.published_error:.2f}%"
        lines.append(
            f"| {method.title} | {method.k} | {votes} | {errors[name]:.2%} | {published} |"
        )
    st.markdown("\n".join(lines))


def _explain_steps() -> None:
    st.caption(
        f"Accuracy on {SAMPLE} test images. ▲ helps and ▼ harms, against the step before. Tangent "
        "distance and deformation each follow deskewing. The learned method stands alone."
    )
    with st.expander("What each step does"):
        for name, step in STEPS.items():
            method = METHODS[step.method]
            votes = "votes weighted by distance" if method.weights == "distance" else "equal votes"
            summary = image_sets.method_note(step.method)
            if name == "centered":
                summary = "Moves the ink's center of mass to the middle, then compares pixels."
            st.markdown(f"**{step.title}** (k = {method.k}, {votes}). {summary}")
