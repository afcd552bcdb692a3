"""The live plane: points and regions behind, the query and its neighbors in front."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Floats, Ints
from knn_core.plane.geometry import Bounds
from knn_explorer.state.session import session_value
from knn_explorer.ui.components import bridge
from knn_explorer.ui.palette import style

INK = "ink"  # Stands for the theme's text color.
_PICTURE = (8000, 6000)  # The units in which places travel, as whole numbers.


class Curve(NamedTuple):
    """A line through points of shape (n, 2)."""

    points: Floats
    color: str
    dashed: bool = False


class Tested(NamedTuple):
    """Test points, drawn hollow over the faded training points. The `wrong` ones stand out."""

    points: Floats
    labels: Ints
    wrong: Bools


class Key(NamedTuple):
    """An entry of the legend. "classes" stands for one entry a class, and needs no text."""

    sample: Literal["classes", "shade", "stripes", "line", "dashes", "hollow", "mistake", "ring"]
    text: str = ""
    color: str = INK


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What stays still while the query moves. Keep the object, and a drag will not resend it.

    `image` is a data URL that fills `bounds`. So is `boundary`, whose opaque pixels are drawn in
    the text's color. `colors` replaces the classes' usual colors. `faded` points let
    what is behind them show.
    """

    points: Floats
    labels: Ints
    names: Sequence[object]
    bounds: Bounds
    axes: tuple[str, str] = ("", "")
    image: str | None = None
    curves: Sequence[Curve] = ()
    colors: Sequence[str] = ()
    boundary: str | None = None
    faded: bool = False
    tested: Tested | None = None
    legend: Sequence[Key] = ()
    id: str = field(default_factory=lambda: uuid.uuid4().hex, init=False)

    @cached_property
    def payload(self) -> str:
        """The backdrop as JSON, written once however many users see it."""
        styles = [style(number, name) for number, name in enumerate(self.names)]
        for look, color in zip(styles, self.colors, strict=False):
            look["color"] = color
        content = {
            "points": _places(self.points, self.bounds),
            "labels": self.labels.tolist(),
            "styles": styles,
            "bounds": self.bounds,
            "axes": self.axes,
            "image": self.image,
            "curves": [(_places(at, self.bounds), *look) for at, *look in self.curves],
            "boundary": self.boundary,
            "faded": self.faded or self.tested is not None,
            "tested": self.tested
            and [
                _places(self.tested.points, self.bounds),
                self.tested.labels.tolist(),
                self.tested.wrong.tolist(),
            ],
            "legend": self.legend,
        }
        return json.dumps(content, separators=(",", ":"))


@dataclass(frozen=True)
class Overlay:
    """What follows the query. `linked`, `ringed` and the keys of `tags` are rows of the backdrop.

    Attributes:
        linked: The neighbors, nearest first.
        tags: Short texts beside points. Where two would overprint, the first is shown.
        outline: The polygon of the metric's ball.
        dots: Positions of shape (n, 2) to mark lightly, such as a class's guesses.
        legs: What to write on the gaps along x and y between the query and its first neighbor.
    """

    query: Floats | None = None
    linked: Ints | Sequence[int] = ()
    ringed: Ints | Sequence[int] = ()
    tags: dict[int, str] = field(default_factory=dict)
    outline: Floats | None = None
    dots: Floats | Sequence[tuple[float, float]] = ()
    legs: tuple[str, str] | None = None


class Reach(NamedTuple):
    """How much of an overlay shows at one k, so that one overlay serves a whole drag of k.

    Attributes:
        rows: How many of the linked and of the ringed rows.
        scale: The outline's size, as a multiple of the overlay's, around the query.
        outline: Another outline, where it is not the same shape at each k.
        query: Another place for the marker, where that shows the prediction.
    """

    rows: int
    scale: float = 1
    outline: Floats | None = None
    query: tuple[float, float] | None = None


class Gesture(NamedTuple):
    """One use of an editing tool, or "undo" or "reset". A drag repeats its `id` as it goes on.

    `reach` is how far from `start` a point may lie and still count as touched.
    """

    id: str
    tool: str
    start: tuple[float, float]
    end: tuple[float, float]
    label: int
    reach: float


class PlaneInput(NamedTuple):
    """What the user did since the last run."""

    query: tuple[float, float] | None = None
    gestures: Sequence[Gesture] = ()


def plane_input(key: str) -> PlaneInput:
    """Read the plane's news. Call it before `plane`, to answer in the same run."""
    message = bridge.receive(key)
    if message is None:
        return PlaneInput()
    _on_screen()[key] = message["backdrop"]
    query = message.get("query")
    return PlaneInput(
        (float(query[0]), float(query[1])) if query else None,
        [Gesture(**gesture) for gesture in message.get("gestures", ())],
    )


def plane(
    key: str,
    backdrop: Backdrop,
    overlay: Overlay | None = None,
    *,
    label: str,
    live: bool = True,
    horizontal: bool = False,
    edits: int | None = None,
    reach: tuple[int, Mapping[int, Reach]] | None = None,
) -> None:
    """Draw a plane, described to screen readers by `label`.

    Args:
        live: Whether the user can move the query.
        horizontal: Whether the query moves along x only.
        edits: How many edits can be undone. `None` hides the editing tools.
        reach: The current k, and how much of the overlay shows at each k of the slider.
    """
    overlay = overlay or Overlay()
    bounds = backdrop.bounds
    known = _on_screen().pop(key, None) == backdrop.id
    data: dict[str, Any] = {
        "backdropId": backdrop.id,
        "backdrop": None if known else backdrop.payload,
        "query": None if overlay.query is None else overlay.query.tolist(),
        "linked": np.asarray(overlay.linked).tolist(),
        "ringed": np.asarray(overlay.ringed).tolist(),
        "tags": list(overlay.tags.items()),
        "outline": [] if overlay.outline is None else _places(overlay.outline, bounds),
        "dots": _places(np.reshape(overlay.dots, (-1, 2)), bounds),
        "legs": overlay.legs,
        "label": label,
        "live": live,
        "horizontal": horizontal,
        "edits": edits,
    }
    ahead = None
    if reach:
        k, by_k = reach
        answers = {each: _showing(part, bounds) for each, part in by_k.items()}
        data |= answers[k]
        ahead = bridge.Ahead("k", answers)
    bridge.mount("plane", key, data, ahead)


def _showing(reach: Reach, bounds: Bounds) -> dict[str, Any]:
    entries: dict[str, Any] = {"count": reach.rows, "scale": round(reach.scale, 5)}
    if reach.outline is not None:
        entries["outline"] = _places(reach.outline, bounds)
    if reach.query:
        entries["query"] = reach.query
    return entries


def _on_screen() -> dict[str, str | None]:
    return session_value("backdrops on screen", dict)


def _places(points: Array, bounds: Bounds) -> list[list[int]]:
    """Convert positions to the picture's units, from the top left."""
    corner = np.array([bounds.left, bounds.top])
    places = (points - corner) / (np.array([bounds.right, bounds.bottom]) - corner) * _PICTURE
    return list(np.rint(places).astype(np.int64).tolist())
