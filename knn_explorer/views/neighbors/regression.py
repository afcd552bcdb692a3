"""Regression: the prediction is the mean of the neighbors."""

from functools import lru_cache

import numpy as np

from knn_core import KNNRegressor
from knn_core.lessons.curve import SPAN, noisy_curve, true_curve
from knn_core.plane.geometry import Bounds
from knn_explorer.plane.settings import (
    NOISE,
    SEED,
    SIZE,
    VOTE,
    K,
)
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import Backdrop, Curve, Overlay, plane, plane_input
from knn_explorer.ui.components.verdict import verdict
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.views.neighbors.settings import CURVE_QUERY


def show() -> None:
    with controls.bar():
        k = controls.slider(K, SIZE.value)
        weights = controls.buttons(VOTE.weights)
        controls.more(_data_controls)
    _live(*fitted(SIZE.value, NOISE.value, SEED.value, k, weights))


def _data_controls() -> None:
    controls.slider(SIZE)
    controls.slider(NOISE)
    controls.number(SEED)


@lru_cache(maxsize=32)
def fitted(n: int, noise: float, seed: int, k: int, weights: str) -> tuple[KNNRegressor, Backdrop]:
    """Return the model of a noisy curve, and its picture."""
    x, y = noisy_curve(n, noise, seed)
    model = KNNRegressor(k, weights=weights).fit(x[:, None], y)
    along = np.linspace(*SPAN, 700 if k <= 200 else 100)
    curves = [
        Curve(np.column_stack([along, true_curve(along)]), NEUTRAL, dashed=True),
        Curve(np.column_stack([along, model.predict(along[:, None])]), COLORS[1]),
    ]
    top = float(np.ceil(np.abs(y).max() + 0.3))
    bounds = Bounds(*SPAN, -top, top)
    points, labels = np.column_stack([x, y]), np.zeros(n, dtype=np.intp)
    return model, Backdrop(points, labels, ["Samples"], bounds, ("x", "target"), curves=curves)


@live
def _live(model: KNNRegressor, backdrop: Backdrop) -> None:
    if moved := plane_input("plane").query:
        CURVE_QUERY.set(backdrop.bounds.clip(*moved)[0])
    x, bounds = CURVE_QUERY.value, backdrop.bounds
    explanation = model.explain([x])
    # Only x counts, so the neighborhood is an upright band.
    sides = x + explanation.distances[-1] * np.array([-1, 1, 1, -1])
    band = np.column_stack([sides, 2 * np.repeat([bounds.bottom, bounds.top], 2)])
    query, averaged = np.array([x, explanation.prediction]), explanation.neighbors

    picture, answer = picture_and_answer()
    with picture:
        overlay = Overlay(query, averaged, averaged, outline=band)
        plane("plane", backdrop, overlay, label="Noisy samples of a curve.", horizontal=True)
    with answer:
        verdict(
            "verdict", explanation, note="The solid line is the fit. The dashed one is the truth."
        )
        try_this(
            "Drag along x to see which points are averaged. k = 1 chases the noise, and "
            "k = n with uniform weights is flat."
        )
