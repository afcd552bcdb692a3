"""The live plane: points and regions behind, the query and its neighbors in front."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.plane.geometry import Bounds
from knn_explorer.state.session import session_value
from knn_explorer.ui.components import bridge
from knn_explorer.ui.palette import style


class Curve(NamedTuple):
    """A line through points of shape (n, 2)."""

    points: Floats
    color: str
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What stays still while the query moves. Keep the object, and a drag will not resend it.

    `image` is a data URL that fills `bounds`. `colors` replaces the classes' usual colors.
    """

    points: Floats
    labels: Ints
    names: Sequence[object]
    bounds: Bounds
    axes: tuple[str, str] = ("", "")
    image: str | None = None
    curves: Sequence[Curve] = ()
    colors: Sequence[str] = ()
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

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
        }
        return json.dumps(content, separators=(",", ":"))


@dataclass(frozen=True)
class Overlay:
    """What follows the query. `linked`, `ringed` and the keys of `tags` are rows of the backdrop.

    `tags` are short texts beside points; where two would overprint, the first is shown.
    `outline` is the polygon of the metric's ball.
    """

    query: Floats | None = None
    linked: Ints | Sequence[int] = ()
    ringed: Ints | Sequence[int] = ()
    tags: dict[int, str] = field(default_factory=dict)
    outline: Floats | None = None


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
) -> None:
    """Draw a plane, described to screen readers by `label`.

    Args:
        live: Whether the user can move the query.
        horizontal: Whether the query moves along x only.
        edits: How many edits can be undone. `None` hides the editing tools.
    """
    overlay = overlay or Overlay()
    bounds = backdrop.bounds
    known = _on_screen().pop(key, None) == backdrop.id
    data = {
        "backdropId": backdrop.id,
        "backdrop": None if known else backdrop.payload,
        "query": None if overlay.query is None else overlay.query.tolist(),
        "linked": np.asarray(overlay.linked).tolist(),
        "ringed": np.asarray(overlay.ringed).tolist(),
        "tags": list(overlay.tags.items()),
        "outline": [] if overlay.outline is None else _places(overlay.outline, bounds),
        "label": label,
        "live": live,
        "horizontal": horizontal,
        "edits": edits,
    }
    bridge.mount("plane", key, data)


def _on_screen() -> dict[str, str | None]:
    return session_value("backdrops on screen", dict)


def _places(points: Array, bounds: Bounds) -> list[list[int]]:
    """Convert positions to the picture's units: 8000 by 6000, from the top left."""
    corner = np.array([bounds.left, bounds.top])
    places = (points - corner) / (np.array([bounds.right, bounds.bottom]) - corner) * (8000, 6000)
    return list(np.rint(places).astype(np.int64).tolist())
