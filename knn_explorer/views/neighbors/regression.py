"""Regression: the prediction is the mean of the neighbors."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Floats
from knn_core.every_k import explain_averages
from knn_core.explanation import Explanation
from knn_core.lessons.curve import CURVES, SPAN, Sample, curve_errors, knn_fit, line_fit
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.errors import TEST_POINTS
from knn_core.plane.geometry import Bounds
from knn_core.plane.index import rank_all
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import VOTE, K
from knn_explorer.server.cache import cached
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.plane import (
    INK,
    Backdrop,
    Curve,
    Key,
    Overlay,
    Reach,
    Tested,
    plane,
    plane_input,
)
from knn_explorer.ui.components.verdict import EveryK, Scores, verdict
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.ui.palette import ACCENT, COLORS, NEUTRAL
from knn_explorer.views.neighbors.measuring import PENDING, errors_up_to
from knn_explorer.views.neighbors.settings import (
    CURVE,
    CURVE_NOISE,
    CURVE_QUERY,
    CURVE_SEED,
    CURVE_SIZE,
    SHOW_LINEAR,
    SHOW_TEST,
)

_LABEL = "Noisy samples of a curve."
_TEST_POINTS_SHOWN = 100
_FIT_NEIGHBORS = 140_000  # Looked up for one fitted curve. At a large k, fewer places show it.
_FIT_PLACES = (60, 700)
# A test point is marked if kNN misses it by this many times the noise. The truth itself misses one
# point in 22 by as much.
_FAR_OFF = 2
_LEAST_MISS = 0.2  # With no noise, a smaller miss could not be seen.


def show() -> None:
    with controls.bar("scene-bar"):
        controls.select(CURVE)
        k_place = scenes.k_place()
        controls.select(VOTE.weights)
        controls.more(_data_controls)
    picture, answer = picture_and_answer()
    sample = Sample(CURVE.value, CURVE_SIZE.value, CURVE_NOISE.value, CURVE_SEED.value)
    _live(k_place, picture, answer.container(), sample)
    if "answer" in hidden():
        return
    with answer:
        with st.container(horizontal=True):
            controls.toggle(SHOW_TEST)
            controls.toggle(SHOW_LINEAR)
        try_this("Drag k from 1 to the end. Then choose Line: can any k beat the linear model?")


def _data_controls() -> None:
    controls.slider(CURVE_SIZE)
    controls.slider(CURVE_NOISE)
    controls.number(CURVE_SEED)


@live
def _live(
    k_place: DeltaGenerator, picture: DeltaGenerator, answer: DeltaGenerator, sample: Sample
) -> None:
    samples = _samples(sample)
    if moved := plane_input("plane").query:
        CURVE_QUERY.set(samples.bounds.clip(*moved)[0])
    with k_place:
        k = controls.slider(K, sample.n)
    at, weights = CURVE_QUERY.value, VOTE.weights.value
    if "answer" in hidden():
        with picture:
            on_axis = Overlay(np.array([at, 0.9 * samples.bounds.bottom]))
            plane("plane", samples, on_axis, label=_LABEL, horizontal=True)
        return

    x, y = samples.points[:, :1], samples.points[:, 1]
    ranked = rank_all(x, np.array([at]), EUCLIDEAN)
    by_k = explain_averages(ranked, controls.reachable(K, sample.n), y, weights)
    with picture:
        plane(
            "plane",
            _fitted(sample, k, weights, SHOW_TEST.value, SHOW_LINEAR.value),
            Overlay(np.array([at, by_k[k].prediction]), ranked.indices[0], ranked.indices[0]),
            label=_LABEL,
            horizontal=True,
            reach=(k, {each: _band(at, why, samples.bounds) for each, why in by_k.items()}),
        )
    with answer:
        verdict_place = st.container()  # A bar, if the errors take long, comes below it.
        scores = {} if "errors" in hidden() else _scores(sample, k, weights, by_k)
        note = "An error is the typical miss: the root mean square." if scores else ""
        with verdict_place:
            ahead = EveryK(by_k, scores=scores)
            verdict("verdict", by_k[k], note=note, points=x, scores=scores.get(k, ()), ahead=ahead)


def _band(at: float, explanation: Explanation, bounds: Bounds) -> Reach:
    """Only x counts, so the neighborhood is an upright band. It runs past the window."""
    radius = float(explanation.distances[-1])
    left, right, bottom, top = at - radius, at + radius, 2 * bounds.bottom, 2 * bounds.top
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    return Reach(len(explanation.neighbors), outline=corners, query=(at, explanation.prediction))


@cached(megabytes=2)
def _samples(sample: Sample) -> Backdrop:
    x, y = sample.training()
    top = float(np.ceil(np.abs(y).max() + 0.3))
    points, labels = np.column_stack([x, y]), np.zeros(sample.n, dtype=np.intp)
    bounds = Bounds(*SPAN, -top, top)
    return Backdrop(points, labels, ["samples"], bounds, ("x", "target"), legend=[Key("classes")])


@cached()
def _fitted(sample: Sample, k: int, weights: str, test: bool, linear: bool) -> Backdrop:
    along = np.linspace(*SPAN, np.clip(_FIT_NEIGHBORS // k, *_FIT_PLACES))

    def curve(heights: Floats, color: str, dashed: bool = False) -> Curve:
        return Curve(np.column_stack([along, heights]), color, dashed)

    curves = [
        curve(CURVES[sample.curve](along), NEUTRAL, dashed=True),
        curve(knn_fit(sample, k, weights, along), COLORS[1]),
    ]
    legend = [Key("classes"), Key("line", "kNN", COLORS[1]), Key("dashes", "truth", NEUTRAL)]
    if linear:
        curves.append(curve(line_fit(sample, along), ACCENT, dashed=True))
        legend.append(Key("dashes", "linear model", ACCENT))
    tested = None
    if test:
        x, y = (values[:_TEST_POINTS_SHOWN] for values in sample.test())
        miss = max(_FAR_OFF * sample.noise, _LEAST_MISS)
        far_off = np.abs(knn_fit(sample, k, weights, x) - y) > miss
        tested = Tested(np.column_stack([x, y]), np.zeros(len(x), dtype=np.intp), far_off)
        legend.append(Key("hollow", f"{len(x)} of {TEST_POINTS:,} test points", INK))
        legend.append(Key("mistake", f"kNN misses by over {miss:.2g}"))
    return replace(_samples(sample), curves=curves, tested=tested, legend=legend)


def _scores(sample: Sample, k: int, weights: str, ks: Iterable[int]) -> dict[int, Scores]:
    """Return the training and the test error at each of `ks`, and the linear model's."""
    errors = errors_up_to(k, sample.n, (sample, weights), partial(curve_errors, sample, weights))
    scores: dict[int, Scores] = {}
    for each in ks:
        training = test = PENDING
        if errors and each <= len(errors.test):
            training, test = f"{errors.training[each - 1]:.3f}", f"{errors.test[each - 1]:.3f}"
        row = [("Training error", training), ("Test error", test)]
        if SHOW_LINEAR.value:
            row.append(("Linear model", f"{errors.line:.3f}" if errors else PENDING))
        scores[each] = row
    return scores
