"""Error against k, for the 2D scene or an image set, and the k that validation recommends."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Floats
from knn_core.curves import FOLDS, Curves
from knn_core.evaluation import Validation
from knn_core.plane.errors import TEST_POINTS
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.plane import scenes
from knn_explorer.plane.settings import DATA, METRIC, VOTE, K
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.chart import Axis, Cursor, Series, chart
from knn_explorer.ui.components.folds import folds
from knn_explorer.ui.components.plane import plane, plane_input
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.ui.percent import percent
from knn_explorer.views.choose_k import findings, measuring
from knn_explorer.views.choose_k.settings import COMPARE, SETUP, SOURCE

_MAX_PLOTTED = 300  # Past this k, only the slider's values are plotted.
_CSV_NAME = "accuracy-by-k.csv"


class _Places(NamedTuple):
    """Where the parts that follow k are drawn."""

    k: DeltaGenerator
    chart: DeltaGenerator
    verdict: DeltaGenerator
    regions: DeltaGenerator
    folds: DeltaGenerator


def show() -> None:
    k_place = _controls()
    on_plane = SOURCE.value == "plane"
    picture, answer = picture_and_answer()
    verdict, regions = answer.container(), answer.container(key="beside-chart")
    options = answer.container()
    below, beside = picture_and_answer()
    places = _Places(k_place, picture, verdict, regions, below)
    if "answer" in hidden():
        _unanswered(places, on_plane)
        return
    with picture, st.container(gap=None):
        found = measuring.comparison(on_plane) if COMPARE.value else measuring.curves(on_plane)
    _live(places, on_plane, found)
    with options, st.container(horizontal=True, vertical_alignment="center"):
        controls.toggle(COMPARE)
        if found:
            _download(found)
    with beside:
        try_this("Training error is lowest at k = 1. Why is that no reason to choose it?")


def _controls() -> DeltaGenerator:
    """Draw the row of controls, and return the place for k."""
    with controls.bar("scene-bar"):
        on_plane = controls.select(SOURCE, width=135) == "plane"
        controls.select(DATA if on_plane else SETUP.method)
        k_place = scenes.k_place()
        if on_plane:
            controls.more(scenes.metric_controls, scenes.vote_controls, scenes.data_controls)
        else:
            controls.more(scenes.vote_controls, SETUP.controls)
    return k_place


def _unanswered(places: _Places, on_plane: bool) -> None:
    with places.k:
        controls.slider(K, len(scenes.current_scene()) if on_plane else MAX_IMAGE_K)
    with places.chart:
        if on_plane:
            plane("regions", scenes.bare(scenes.current_scene()), label="The points.", live=False)
        else:
            st.caption(f"k is chosen {_method(on_plane)}")


@live
def _live(places: _Places, on_plane: bool, found: Curves | dict[str, Validation] | None) -> None:
    highest = len(scenes.current_scene()) if on_plane else MAX_IMAGE_K
    if isinstance(found, Curves):
        highest = len(found.training)
    elif found:
        highest = len(next(iter(found.values())).mean)
    with places.k:
        k = controls.slider(K, highest)
    ks = controls.reachable(K, highest)
    # An image set's errors are small, and are measured on more rows.
    decimals = 1 if on_plane else 2
    if isinstance(found, Curves):
        _show_curves(places, found, k, ks, _method(on_plane), decimals)
        if on_plane:
            with places.folds:
                _folds(found.validation, k, ks)
    elif found:
        _show_comparison(places, found, k, ks, decimals)
    if on_plane:
        with places.regions:
            plane_input("regions")
            scene, label = scenes.current_scene(), f"Decision regions at k = {k}."
            backdrop = scenes.with_regions(scene, k, METRIC.value, VOTE.value)
            frames = scenes.region_frames(scene, k, highest)
            plane("regions", backdrop, label=label, live=False, frames=frames)


def _show_curves(
    places: _Places, curves: Curves, k: int, ks: list[int], method: str, decimals: int
) -> None:
    validation, best = curves.validation, curves.validation.best_k
    line = partial(_error_line, plotted=[*ks, best])
    series = [
        line("Training", curves.training, NEUTRAL)._replace(dash="dot"),
        line("Cross-validated", validation.mean, COLORS[0], spread=validation.spread),
    ]
    if "test" not in hidden():
        series.append(line("Test", curves.test, COLORS[1])._replace(dash="dash"))
        test_error = percent(1 - float(curves.test[best - 1]), decimals)
        method += f" Its test error is {test_error}."
    with places.chart:
        cursor = Cursor(K.key, k, {each: each for each in ks})
        _chart(series, cursor, decimals, {f"best: k = {best}": best})
    with places.verdict:
        note = f"k = {best} was chosen {method}"
        said = {each: Said(findings.advice(validation, each, decimals), note) for each in ks}
        statement("verdict", said[k].text, note, ahead=(K.key, said))


def _show_comparison(
    places: _Places, runs: Mapping[str, Validation], k: int, ks: list[int], decimals: int
) -> None:
    series = []
    for number, (name, run) in enumerate(runs.items()):
        metric, weighting = divmod(number, len(VOTE.weights.options))
        line = _error_line(name, run.mean, COLORS[metric], plotted=[*ks, run.best_k])
        series.append(line._replace(dash="dot") if weighting else line)
    with places.chart:
        _chart(series, Cursor(K.key, k, {each: each for each in ks}, reads=False), decimals, {})
    with places.verdict:
        said = findings.winners(runs, decimals)
        statement("verdict", said.text, said.note)


def _error_line(
    name: str, accuracy: Floats, color: str, plotted: Iterable[int], spread: Floats | None = None
) -> Series:
    ks = np.unique([*range(1, _MAX_PLOTTED + 1), *plotted, len(accuracy)])
    ks = ks[ks <= len(accuracy)]
    errors = 1 - accuracy[ks - 1]
    if spread is None:
        return Series(name, ks, errors, color)
    return Series(name, ks, errors, color, band=(errors - spread[ks - 1], errors + spread[ks - 1]))


def _chart(series: list[Series], cursor: Cursor, decimals: int, marks: Mapping[str, float]) -> None:
    chart(
        "curves",
        series,
        Axis("k (log scale)", log=True, ends=("← overfit", "underfit →")),
        Axis("Error", percent=True, decimals=decimals, low=0),
        alt="Error against k. A small k overfits, and a large k underfits.",
        height=30,
        phone_height=17,
        marks=marks,
        cursor=cursor,
    )


def _folds(validation: Validation, k: int, ks: list[int]) -> None:
    errors = 1 - validation.scores
    parts, max_k = errors.shape
    how = f"The points are split into {parts} folds. Each round holds one out, and scores it."
    titles, scores = dict.fromkeys(ks, how), {each: ["held out"] * parts for each in ks}
    for each in ks:
        if each <= max_k:
            column = errors[:, each - 1].tolist()
            titles[each] += f" At k = {each}, the mean error is {percent(sum(column) / parts, 1)}."
            scores[each] = [percent(error, 1) for error in column]
    folds("folds", k, titles, scores)


def _method(on_plane: bool) -> str:
    if not on_plane:
        image_set = SETUP.value.image_set
        count = image_set.validation_rows.stop - image_set.validation_rows.start
        return f"by leaving out each of {count:,} {image_set.title} training images in turn."
    if scenes.current_scene().population:
        return f"by {FOLDS} folds, without a look at the {TEST_POINTS:,} test points."
    return "by folds, without a look at the fifth of the points that is kept for the test."


def _download(found: Curves | dict[str, Validation]) -> None:
    if isinstance(found, Curves):
        columns = {
            "training": found.training,
            "cross_validated": found.validation.mean,
            "cross_validated_sd": found.validation.spread,
        }
        if "test" not in hidden():
            columns["test"] = found.test
    else:
        columns = {name: run.mean for name, run in found.items()}
    csv: Callable[[], str] = partial(_as_csv, columns)
    icon = ":material/download:"
    st.download_button("Download CSV", csv, _CSV_NAME, "text/csv", on_click="ignore", icon=icon)


def _as_csv(accuracies: Mapping[str, Floats]) -> str:
    """Write a row for each k. Cross-validation ends before k = n, so its last cells are empty."""
    import pandas as pd  # Only a download needs it.

    table = pd.DataFrame({name: pd.Series(column) for name, column in accuracies.items()})
    table.index += 1
    return str(table.to_csv(index_label="k"))
