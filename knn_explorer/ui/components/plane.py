"""The live plane: points and regions behind, the query and its neighbors in front."""

import json
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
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
# One answer holds at most so many frames and takes about so long, since a click may wait behind it.
_FRAMES_AN_ANSWER = 12
_FRAME_SECONDS = 0.04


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
        """All but the two images as JSON, written once however many users see it."""
        styles = [style(number, name) for number, name in enumerate(self.names)]
        for look, color in zip(styles, self.colors, strict=False):
            look["color"] = color
        content = {
            "points": _places(self.points, self.bounds),
            "labels": self.labels.tolist(),
            "styles": styles,
            "bounds": self.bounds,
            "axes": self.axes,
            "curves": [(_places(at, self.bounds), *look) for at, *look in self.curves],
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


class Frames(NamedTuple):
    """The regions along a slider. The browser fetches them while idle, to show them in a drag.

    Attributes:
        name: Changes whenever the regions at some value would.
        at: The value of the backdrop that is drawn.
    """

    name: str
    at: float
    values: Sequence[float]
    make: Callable[[Any], Backdrop]


class Varied(NamedTuple):
    """The neighbors, outline and regions along a second slider, in the drawn backdrop's units."""

    setting_key: str
    overlays: Mapping[float, Overlay]
    frames: Frames | None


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
    _requests()[key] = message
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
    frames: Frames | None = None,
    varied: Varied | None = None,
) -> None:
    """Draw a plane, described to screen readers by `label`.

    Args:
        live: Whether the user can move the query.
        horizontal: Whether the query moves along x only.
        edits: How many edits can be undone. `None` hides the editing tools.
        reach: The current k, and how much of the overlay shows at each k of the slider.
        varied: What another slider than k changes.
        frames: Other regions for each k. They need a call of `plane_input`, live or not.
    """
    overlay = overlay or Overlay()
    bounds = backdrop.bounds
    request = _requests().pop(key, {})
    known = request.get("backdrop") == backdrop.id
    data: dict[str, Any] = {
        "backdropId": backdrop.id,
        "backdrop": None if known else backdrop.payload,
        "images": None if known else (backdrop.image, backdrop.boundary),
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
    answers: dict[int, dict[str, Any]] = {}
    if reach:
        k, by_k = reach
        answers = {each: _showing(part, bounds) for each, part in by_k.items()}
        data |= answers[k]
    if frames:
        # Regions never run ahead of the neighbors that are drawn over them.
        for each in answers.keys() & frames.values if reach else frames.values:
            answers.setdefault(int(each), {})["frame"] = (0, each)
    also_ahead = None
    if varied:
        by_value = {
            f"{at:g}": {
                "linked": np.asarray(other.linked).tolist(),
                "outline": _places(np.asarray(other.outline), bounds),
                "scale": 1,
                "frame": (1, at),
            }
            for at, other in varied.overlays.items()
        }
        also_ahead = bridge.Ahead(varied.setting_key, by_value)
    wanted = request.get("frames", {})
    data["frames"] = [
        each and _frames_payload(each, wanted.get(str(number), ()))
        for number, each in enumerate([frames, varied and varied.frames])
    ]
    ahead = bridge.Ahead("k", answers) if answers else None
    bridge.mount("plane", key, data, ahead, also_ahead=also_ahead)


def _frames_payload(frames: Frames, wanted: Sequence[float]) -> dict[str, Any]:
    new: list[tuple[float, tuple[str | None, str | None]]] = []
    deadline = time.monotonic() + _FRAME_SECONDS
    for at in frames.values:
        if at in wanted[:_FRAMES_AN_ANSWER] and (not new or time.monotonic() < deadline):
            backdrop = frames.make(at)
            new.append((at, (backdrop.image, backdrop.boundary)))
    return {"name": frames.name, "at": frames.at, "values": frames.values, "new": new}


def _showing(reach: Reach, bounds: Bounds) -> dict[str, Any]:
    entries: dict[str, Any] = {"count": reach.rows, "scale": round(reach.scale, 5)}
    if reach.outline is not None:
        entries["outline"] = _places(reach.outline, bounds)
    if reach.query:
        entries["query"] = reach.query
    return entries


def _requests() -> dict[str, bridge.Message]:
    """Return each plane's latest message, which says what it has and what it wants."""
    return session_value("plane requests", dict)


def _places(points: Array, bounds: Bounds) -> list[list[int]]:
    """Convert positions to the picture's units, from the top left."""
    corner = np.array([bounds.left, bounds.top])
    places = (points - corner) / (np.array([bounds.right, bounds.bottom]) - corner) * _PICTURE
    return list(np.rint(places).astype(np.int64).tolist())
