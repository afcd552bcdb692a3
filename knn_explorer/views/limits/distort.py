"""Distort: one test image, changed, and what each step of a better distance makes of it."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from knn_core.arrays import Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import DISTORTIONS, ImageKNN, distort
from knn_core.lessons.robustness import (
    HALFWAY,
    STEPS,
    amounts_tried,
    given_to_model,
    seen_by,
    steps_up_to,
)
from knn_core.neighbors import Neighbors
from knn_core.voting import votes_by_k
from knn_explorer.images import image_sets
from knn_explorer.images.answer import (
    EVERY_K,
    answer_is_hidden,
    explain_every_k,
    image_verdict,
    neighbors_by_k,
    readable,
)
from knn_explorer.images.image_sets import DIGITS, WIDTH, Setup
from knn_explorer.server import jobs
from knn_explorer.server.cache import cached
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls, unseen
from knn_explorer.ui.components.gallery import Tile, clicked_tile, gallery
from knn_explorer.ui.components.headline import headline
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.limits.settings import AMOUNTS, BETTER, CHANGE, TEST_IMAGE, K


def show() -> None:
    if (clicked := clicked_tile("changes")) is not None:
        _start_with(list(DISTORTIONS)[clicked])
    with controls.bar("scene-bar"):  # On a phone, k then has a row of its own.
        controls.slider(AMOUNTS[CHANGE.value])
        k = controls.slider(K)
        controls.more(_other_controls)
    row, better = TEST_IMAGE.value, BETTER.value
    images, labels = shared_mnist()[1]
    original, truth = images[row], int(labels[row])
    changed = distort(original, row, **{name: amount.value for name, amount in AMOUNTS.items()})
    steps = steps_up_to(better)

    picture, answer = picture_and_answer()
    with picture:
        _show_changes(row)
        if answer_is_hidden():
            tiles = [Tile("Original", str(truth)), Tile("Distorted")]
            gallery("steps", [original, changed], tiles, "Before and after", 200, layout="row")
            return
        with st.container(gap=None):
            models = jobs.in_turn(steps, _model_of)
        found = {
            step: model.kneighbors(given_to_model(step, changed[None]), WIDTH)
            for step, model in models.items()
        }
        _show_steps(original, changed, truth, steps, found, k)
    with answer:
        for step in ("pixels", better):
            if step in found:
                apart = models[step].distances(changed[None], original[None])[0, 0]
                _show_vote(step, found[step], apart, k)
        try_this("Shift from 0 upward, then try the others. Which step mends which?")


def what_mends(is_right: Mapping[str, bool]) -> tuple[str, str]:
    """Say which step changes the outcome, given whether each step in turn reads the image.

    >>> what_mends({"pixels": False, "centered": True, "deskewed": True})
    ('Centering mends it.', 'Pixels alone get it wrong.')
    """
    steps = list(is_right)
    first_right = next((step for step in steps if is_right[step]), None)
    if first_right is None:
        return "No step mends it.", "All of them get it wrong."
    later_wrong = [step for step in steps[steps.index(first_right) :] if not is_right[step]]
    spoils = f"{STEPS[later_wrong[0]].title} gets it wrong." if later_wrong else ""
    if first_right == "pixels":
        return "Pixels get it right.", spoils or "There is nothing to mend."
    return f"{STEPS[first_right].title} mends it.", spoils or "Pixels alone get it wrong."


def _halfway(name: str) -> float:
    return float(amounts_tried(name)[HALFWAY])


def _start_with(name: str) -> None:
    """Turn to one distortion alone, at an amount that shows it."""
    CHANGE.set(name)
    for other, amount in AMOUNTS.items():
        if amount.key not in hidden():
            amount.set(_halfway(name) if other == name else 0.0)


def _other_controls() -> None:
    controls.number(TEST_IMAGE)
    controls.select(BETTER, width=None)
    st.caption("Add other distortions:")
    for name, amount in AMOUNTS.items():
        if name != CHANGE.value:
            controls.slider(amount)


def _show_changes(row: int) -> None:
    """Draw the choice of distortion, and name any others that are in force."""
    unseen.note_control(CHANGE)
    if CHANGE.key not in hidden():
        tiles = [
            Tile(distortion.title, value=number, selected=name == CHANGE.value)
            for number, (name, distortion) in enumerate(DISTORTIONS.items())
        ]
        gallery("changes", _examples(row), tiles, "Distortions", 84, layout="row", noun="")
    others = []
    for name, amount in AMOUNTS.items():
        unseen.note_control(amount)
        if amount.value and (name != CHANGE.value or amount.key in hidden()):
            others.append(f"{amount.label}: {amount.value:g}")
    place = st.empty()  # Always there, so that what follows is not mounted anew.
    if others:
        place.caption(":material/tune: " + " · ".join(others))


@cached(megabytes=1)
def _examples(row: int) -> Pixels:
    image = shared_mnist()[1][0][row]
    return np.array([distort(image, row, **{name: _halfway(name)}) for name in DISTORTIONS])


def _model_of(step: str) -> ImageKNN | None:
    return image_sets.model_of(Setup(method=STEPS[step].method), shared_mnist())


def _show_steps(
    original: Pixels,
    changed: Pixels,
    truth: int,
    steps: list[str],
    found: Mapping[str, Neighbors],
    k: int,
) -> None:
    """Draw the image as each step sees it, with what that step reads, and say which mends it."""
    labels = shared_mnist()[0][1]
    readings = {
        step: [int(outcome.winner[0]) for outcome in votes_by_k(table, labels, len(DIGITS))]
        for step, table in found.items()
    }

    def tile(k: int, step: str) -> Tile:
        title = STEPS[step].title.split()[0]
        if step not in readings:
            return Tile("…", title)
        return Tile(f"Reads {readings[step][k - 1]}", title, wrong=readings[step][k - 1] != truth)

    first = Tile(f"True: {truth}", "Original")
    tiles = {each: [first, *map(partial(tile, each), steps)] for each in EVERY_K}
    images = [original, *(seen_by(step, changed) for step in found)]
    images += [changed] * (len(steps) - len(found))
    gallery("steps", images, tiles[k], "Step by step", 160, tiles_by_k=tiles, layout="row")
    if len(found) == len(steps):
        lines = {
            each: what_mends({step: readings[step][each - 1] == truth for step in steps})
            for each in EVERY_K
        }
        headline("mends", k, lines)


def _show_vote(step: str, found: Neighbors, apart: float, k: int) -> None:
    images, labels = shared_mnist()[0]
    explanations = explain_every_k(found, labels, len(DIGITS))
    is_main = step == "pixels"
    prefix = "" if is_main else "better "
    note = f"Method: {STEPS[step].title}. Distance to the original: {readable(apart)}."
    image_verdict(
        f"{prefix}verdict", explanations[k], note=note, main=is_main, by_k=explanations, bars=0
    )
    nearest = images[explanations[max(explanations)].neighbors]
    neighbors_by_k(f"{prefix}neighbors", explanations, k, nearest)
