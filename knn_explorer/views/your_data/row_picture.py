"""A table's rows on the plane: along two features, or along their principal components."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from knn_core.arrays import Floats, Ints
from knn_core.neighbors import Neighbors
from knn_core.plane.geometry import Bounds, ball, frame
from knn_core.plane.regions import knn_regions
from knn_core.search import Index
from knn_core.tables.model import Model
from knn_core.tables.picture import Picture, bands, drawable, picture_of
from knn_core.voting import VoteRule
from knn_explorer.state.session import remembered
from knn_explorer.ui.components.pictures import shaded, traced
from knn_explorer.ui.components.plane import Backdrop, Overlay, plane
from knn_explorer.ui.percent import percent
from knn_explorer.views.your_data import widgets
from knn_explorer.views.your_data.plan import Plan
from knn_explorer.views.your_data.settings import ACROSS, UP, WEIGHTS
from knn_explorer.views.your_data.source import Source
from knn_explorer.views.your_data.study import compute, model_key

_LOW_TO_HIGH = ("#1F6FD0", "#6FAFE0", "#A9A9A9", "#EFB04A", "#D55E00")
_PCA = "pca"


@dataclass(frozen=True, eq=False)
class Canvas:
    """All of the picture that stays while the row in question moves.

    Attributes:
        pair: The features on the axes, or None for principal components.
        central_row: The place in the table of the row that is drawn nearest the middle.
    """

    key: Hashable
    pair: tuple[str, str] | None
    picture: Picture
    bounds: Bounds
    titles: tuple[str, str]
    labels: Ints
    central_row: int


@dataclass(frozen=True)
class _BackdropKey:
    """`rule` and `k` matter only to regions, and `rows` only where a sample is drawn."""

    canvas: Hashable
    rule: VoteRule | None
    k: int | None
    rows: bytes


def canvas_of(source: Source, plan: Plan, model: Model) -> Canvas | None:
    """Return the picture along the chosen axes."""
    pair = _chosen_pair(source, model)
    key = model_key(plan), pair
    return compute(source, "picture", key, "Drawing", lambda _: _canvas(source, model, pair, key))


def axis_controls(source: Source, model: Model, canvas: Canvas) -> None:
    """Draw the choice of axes."""
    titles = source.options(drawable(model))
    across = {_PCA: "All, by PCA", **titles} if model.dataset.width > 2 else titles
    value = source.token(canvas.pair[0]) if canvas.pair else _PCA
    widgets.token_select(ACROSS, across, value, next(iter(across)), 150)
    if canvas.pair:
        widgets.token_select(UP, titles, source.token(canvas.pair[1]), "", 150)


def draw(model: Model, canvas: Canvas, point: Floats, found: Neighbors, regions: bool) -> None:
    """Draw the rows, and link a point to its neighbors. An exact picture can have `regions`."""
    picture, dataset, metric = canvas.picture, model.dataset, model.index.metric
    neighbors, k = found.indices[0], found.indices.shape[1]
    rows = np.union1d(picture.shown, neighbors)
    is_flat = picture.exact and dataset.width == 2
    is_complete = len(picture.shown) == len(model.y)
    rule = None
    if regions and is_flat and is_complete and not dataset.regression:
        rule = VoteRule(WEIGHTS.value)

    def backdrop() -> Backdrop:
        points = picture.project(model.space.points[rows])
        names = dataset.class_names or [""] * len(_LOW_TO_HIGH)
        colors = _LOW_TO_HIGH if dataset.regression else ()
        labels = canvas.labels[rows]
        plain = Backdrop(points, labels, names, canvas.bounds, canvas.titles, colors=colors)
        if rule is None:
            return plain
        votes = knn_regions(Index(points, metric), model.y, k, rule, canvas.bounds)
        return replace(plain, image=shaded(votes), boundary=traced(votes))

    key = _BackdropKey(
        canvas.key, rule, k if rule else None, b"" if is_complete else rows.tobytes()
    )
    at, linked = picture.project(point), np.searchsorted(rows, neighbors)
    outline = ball(at, found.distances[0, -1], metric, canvas.bounds) if is_flat else None
    plane(
        "plane",
        remembered("table backdrop", key, backdrop),
        Overlay(
            np.array(canvas.bounds.clip(*at)), linked, () if is_flat else linked, outline=outline
        ),
        label=f"{len(picture.shown):,} rows of the table, and the neighbors of one.",
    )


def caption(model: Model, canvas: Canvas) -> str:
    """Say how far the picture can be trusted."""
    dataset, picture = model.dataset, canvas.picture
    text = "Distances in the picture are the true ones."
    if not picture.exact:
        text = (
            f"The picture is a flat view of {len(dataset.features):,} features. It keeps "
            f"{percent(picture.variance)} of their variance, so a neighbor may look far."
        )
    if dataset.regression:
        text += " Targets run from blue (low) to orange (high)."
    if len(picture.shown) < len(model.y):
        text += f" It shows a sample of {len(picture.shown):,} rows, and all are searched."
    return text


def _chosen_pair(source: Source, model: Model) -> tuple[str, str] | None:
    names = drawable(model)
    across, up = source.tokens.get(ACROSS.value), source.tokens.get(UP.value)
    if across not in names:
        if model.dataset.width > 2:
            return None
        across = names[0]
    if up not in names:
        up = next((name for name in names if name != across), across)
    return across, up


def _canvas(source: Source, model: Model, pair: tuple[str, str] | None, key: Hashable) -> Canvas:
    picture, dataset = picture_of(model, pair), model.dataset
    titles = "first principal component", "second principal component"
    if pair:
        across, up = (_axis_title(source, model, name) for name in pair)
        titles = across, "" if pair[0] == pair[1] else up
    places = picture.project(model.space.points[picture.shown])
    middle = np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()
    labels = bands(model.y, len(_LOW_TO_HIGH)) if dataset.regression else model.y
    central_row = int(model.rows[picture.shown[middle]])
    return Canvas(key, pair, picture, frame(places), titles, labels, central_row)


def _axis_title(source: Source, model: Model, name: str) -> str:
    is_scaled = model.scaling != "none" and source.columns[name].numeric
    return f"{source.titles[name]} (scaled)" if is_scaled else source.titles[name]
