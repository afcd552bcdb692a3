"""The curse of dimensionality, in four pictures."""

from functools import partial
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Floats, Pixels, Progress
from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons import dimensions
from knn_core.lessons.dimensions import DIMENSIONS, NOISE_FEATURES, POINTS, QUERIES, Contrast
from knn_explorer.server import jobs
from knn_explorer.ui import charts, controls
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.views.dimensions.settings import CUBE_K, DIMENSION, EXTRA, K

_BINS = np.linspace(0, 2.5, 126)
_SHARE = {"range": [0, 1.03], "hoverformat": ".3f"}
_LOGARITHMIC = {"type": "log", "dtick": 1}


class _Spread(NamedTuple):
    """A `Contrast`, with its distances counted into `_BINS`."""

    histogram: Floats
    ratio: float


def show_distances() -> None:
    d = int(controls.scale(DIMENSION))
    spreads = jobs.shared("dimensions", "uniform", "Measuring", _uniform_spreads)
    if spreads is None:
        return
    picture, answer = picture_and_answer()
    with picture:
        shown = {2: NEUTRAL, d: COLORS[0]}
        _histograms({_in(each): (spreads[each], color) for each, color in shown.items()})
    with answer:
        statement(
            "verdict",
            f"In {_in(d)}, the nearest point is {spreads[d].ratio:.0%} as far as the farthest.",
            f"{POINTS:,} random points in the unit cube, seen from {QUERIES} more.",
        )
        ratios = [spread.ratio for spread in spreads.values()]
        _against_dimension(ratios, "Nearest ÷ farthest", d, height=250)
        try_this("Slide to 1,000. When all points are about equally far, what does nearest mean?")


def show_cube() -> None:
    with controls.bar():
        d, k = int(controls.scale(DIMENSION)), controls.slider(CUBE_K)
    edge = float(dimensions.cube_edge(d, k))
    picture, answer = picture_and_answer()
    with picture:
        _against_dimension(dimensions.cube_edge(DIMENSIONS, k).tolist(), "Edge of the cube", d, 460)
    with answer:
        statement(
            "verdict",
            f"In {_in(d)}, the cube that holds {k} of {POINTS:,} points has an edge of {edge:.3g}.",
            "The whole space has an edge of 1, and the cube's edge is (k/n) to the power 1/d.",
        )
        x, y = np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
        cube = charts.line("", 0.5 + edge * (x - 0.5), 0.5 + edge * (y - 0.5), COLORS[0])
        axis = {"visible": False, "range": [-0.02, 1.02], "constrain": "domain"}
        charts.show(
            [charts.line("", x, y, NEUTRAL), {**cube, "fill": "toself"}],
            "",
            "",
            key="cube",
            alt=f"A square of edge {edge:.2f} inside the unit square",
            height=250,
            x_axis=axis,
            y_axis={**axis, "scaleanchor": "x"},
            hovermode=False,
        )
        try_this("Go to 10, then 100. The “neighborhood” soon spans nearly all of every axis.")


def show_noise() -> None:
    with controls.bar():
        extra, k = int(controls.scale(EXTRA)), controls.slider(K, K.high)
    work = partial(dimensions.accuracy_under_noise, K.high)
    table = jobs.shared("dimensions", "noise", "Measuring", work)
    if table is None:
        return
    accuracy, place = table[:, k - 1], NOISE_FEATURES.index(extra)
    picture, answer = picture_and_answer()
    with picture:
        counts = list(map(str, NOISE_FEATURES))
        charts.show(
            [
                charts.line("kNN", counts, accuracy, COLORS[0], dots=True),
                charts.line("A coin toss", counts, np.full(len(counts), 0.5), NEUTRAL, "dash"),
            ],
            "Noise features added",
            "Test accuracy",
            key="noise",
            alt="Accuracy falls toward a coin toss as noise features are added",
            height=460,
            marks={f"{accuracy[place]:.0%}": place},
            x_axis={"type": "category"},
            y_axis={"tickformat": ".0%", "range": [0.42, 1.02]},
        )
    with answer:
        statement(
            "verdict",
            f"Two useful features score {accuracy[0]:.0%}. With {extra} useless beside them, "
            f"kNN scores {accuracy[place]:.0%}.",
            "Two moons, 200 training points. Each added column is noise of the same spread.",
        )
        try_this("The useful features are all still there. Why can kNN not ignore the rest?")


def show_mnist() -> None:
    found = jobs.shared("dimensions", "mnist", "Measuring", _digits_and_noise)
    if found is None:
        return
    (digits, real, few), (noise, random, many) = found
    picture, answer = picture_and_answer()
    with picture:
        _histograms({"MNIST": (real, COLORS[0]), "Random pixels": (random, COLORS[1])})
    with answer:
        statement(
            "verdict",
            f"Both have 784 dimensions. The nearest digit is {real.ratio:.0%} as far as the "
            f"farthest; the nearest random image, {random.ratio:.0%}.",
            f"Digits lie near a thin sheet: {few} directions hold 90% of their variance. "
            f"The random images need {many}.",
        )
        tiles = [Tile("MNIST")] * len(digits) + [Tile("Random")] * len(noise)
        gallery("samples", [*digits, *noise], tiles, "Samples of both", size=76)
        try_this("Both sets use the very same pixel values. What do the digits have in addition?")


def _spread(contrast: Contrast) -> _Spread:
    counts = np.histogram(contrast.relative, _BINS)[0]
    return _Spread(counts / contrast.relative.size, contrast.ratio)


def _uniform_spreads(_: Progress) -> dict[int, _Spread]:
    return {d: _spread(dimensions.uniform_contrast(d)) for d in DIMENSIONS}


def _digits_and_noise(_: Progress) -> list[tuple[Pixels, _Spread, int]]:
    digits = shared_mnist()[0][0][:3000]
    found = []
    for images in (digits, dimensions.scrambled(digits)):
        rows = images.reshape(len(images), -1)
        spread = _spread(dimensions.contrast(rows[: QUERIES + POINTS]))
        found.append((images[:5].copy(), spread, dimensions.directions_needed(rows)))
    return found


def _histograms(spreads: dict[str, tuple[_Spread, str]]) -> None:
    middles = ((_BINS[1:] + _BINS[:-1]) / 2).round(3)
    charts.show(
        [
            charts.trace(
                "bar", name, middles, spread.histogram, marker={"color": color}, opacity=0.75
            )
            for name, (spread, color) in spreads.items()
        ],
        "Distance ÷ mean distance",
        "Share of the points",
        key="histogram",
        alt=f"How distances are spread for {' and '.join(spreads)}",
        height=460,
        y_axis={"tickformat": ".1~%"},
        barmode="overlay",
        bargap=0,
        showlegend=True,
    )


def _against_dimension(values: list[float], title: str, d: int, height: int) -> None:
    charts.show(
        [charts.line("", DIMENSIONS, values, COLORS[0], dots=True)],
        "Dimensions",
        title,
        key="by dimension",
        alt=f"{title} nears 1 as dimensions grow",
        height=height,
        marks={f"d = {d}": d},
        x_axis=_LOGARITHMIC,
        y_axis=_SHARE,
    )


def _in(d: int) -> str:
    return f"{d:,} dimension{'s' * (d > 1)}"
