"""Distances among random points, which two tabs draw."""

from collections.abc import Mapping

import numpy as np

from knn_core.arrays import Progress
from knn_core.lessons.dimensions import DIMENSIONS, Contrast, uniform_contrast
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.ui.components.chart import Axis, Series, chart

RATIO_TITLE = "Nearest ÷ farthest"

_WIDEST = 2.5  # Times the mean distance. Even in one dimension, hardly any point is farther.
_BINS = 100


def uniform_cubes() -> dict[int, Contrast] | None:
    """Return the contrast among random points in each of `DIMENSIONS`, once it is measured."""

    def measure(_: Progress) -> dict[int, Contrast]:
        return {dimension: uniform_contrast(dimension) for dimension in DIMENSIONS}

    return jobs.shared("dimensions", "uniform", "Measuring", measure, needs=50 * MB)


def show_histograms(
    sets: Mapping[str, tuple[Contrast, str]], height: float, phone_height: float
) -> None:
    """Draw how the distances of each named set of points are spread, in its color."""
    curves = []
    for name, (found, color) in sets.items():
        counts, edges = np.histogram(found.relative, _BINS, (0, _WIDEST))
        middles, shares = (edges[:-1] + edges[1:]) / 2, counts / found.relative.size
        curves.append(Series(name, middles, shares, color, band=(np.zeros(_BINS), shares)))
    chart(
        "histogram",
        curves,
        Axis("Distance ÷ mean distance", low=0, high=_WIDEST),
        Axis("Share of points", percent=True, low=0),
        alt=f"How distances are spread for {' and '.join(sets)}",
        height=height,
        phone_height=phone_height,
    )
