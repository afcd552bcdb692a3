"""Which step of preparing or comparing images mends which distortion."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Pixels, Progress, part_of
from knn_core.images import DISTORTIONS, ImageKNN, distort
from knn_core.images.mnist_frame import center_by_mass

SAMPLE = 200
AMOUNTS_TRIED = 5
HALFWAY = AMOUNTS_TRIED // 2
CLEAR_CHANGE = 0.03
"""The least change in accuracy that counts. On `SAMPLE` images, 95% is uncertain by as much."""


class Step(NamedTuple):
    """One rung of the ladder from raw pixels to a better distance.

    Attributes:
        method: The name in `METHODS` that compares the images.
        builds_on: The step that this one adds something to, if any.
    """

    title: str
    method: str
    builds_on: str | None


STEPS = {
    "pixels": Step("Pixels", "pixels", None),
    "centered": Step("Centering", "pixels", "pixels"),
    "deskewed": Step("Deskewing", "deskewed", "centered"),
    "tangent": Step("Tangent distance", "tangent", "deskewed"),
    "deformation": Step("Deformation", "deformation", "deskewed"),
    "learned": Step("Learned", "learned", None),
}


def steps_up_to(last: str) -> list[str]:
    """Return raw pixels and centering, then all that leads to `last`, in order.

    >>> steps_up_to("tangent"), steps_up_to("learned")
    (['pixels', 'centered', 'deskewed', 'tangent'], ['pixels', 'centered', 'learned'])
    """
    needed = {"pixels", "centered", STEPS[last].builds_on, last}
    return [step for step in STEPS if step in needed]


def given_to_model(step: str, images: Pixels) -> Pixels:
    """Return 28x28 images as the model of a step's method must get them.

    MNIST's own images are centered already, so centering needs no model of its own.
    """
    return center_by_mass(images) if step == "centered" else images


def seen_by(step: str, image: Pixels) -> Pixels:
    """Return a 28x28 image as a step has prepared it, before any blur."""
    # It imports Numba, so it waits until needed.
    from knn_core.images.distances.deskewing import deskew

    is_deskewed = "deskewed" in (step, STEPS[step].builds_on)
    images = deskew(image[None]) if is_deskewed else given_to_model(step, image[None])
    return np.asarray(images[0])


def amounts_tried(distortion: str) -> Floats:
    """Return evenly spaced amounts, from none to the most."""
    return np.linspace(0, DISTORTIONS[distortion].maximum, AMOUNTS_TRIED)


def distorted_sample(images: Pixels, distortion: str) -> Pixels:
    """Return the first `SAMPLE` images at each of `amounts_tried`, one amount after another."""
    amounts = amounts_tried(distortion)
    return np.concatenate([distort(images[:SAMPLE], 0, **{distortion: a}) for a in amounts])


def accuracy_under(
    samples: Mapping[str, Pixels],
    truth: Array,
    step: str,
    model: ImageKNN,
    progress: Progress | None = None,
) -> dict[str, Floats]:
    """Return a step's accuracy at each amount, given each distortion's `distorted_sample`."""
    curves = {}
    for done, (distortion, images) in enumerate(samples.items()):
        part = part_of(progress, done / len(samples), (done + 1) / len(samples))
        predicted = model.predict(given_to_model(step, images), part)
        curves[distortion] = (predicted.reshape(AMOUNTS_TRIED, -1) == truth[:SAMPLE]).mean(axis=1)
    return curves


def effects(accuracy: Mapping[str, float]) -> dict[str, str]:
    """Name the steps that clearly help or harm, against the step that each builds on.

    >>> effects({"pixels": 0.9, "centered": 0.6, "deskewed": 0.61, "deformation": 0.8})
    {'centered': 'harms', 'deformation': 'helps'}
    """
    found = {}
    for step, share in accuracy.items():
        before = STEPS[step].builds_on
        if before is not None and round(abs(share - accuracy[before]), 9) >= CLEAR_CHANGE:
            found[step] = "helps" if share > accuracy[before] else "harms"
    return found
