"""The drawing canvas. Ink appears in the browser at once, and each finished stroke is sent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from knn_explorer.ui.components import bridge

Strokes = list[list[tuple[int, int]]]

SIZE = 280  # The side of the canvas, in the units of its strokes.
PEN = 12
MAX_POINTS = 10_000  # The browser keeps a drawing, and these take 100 kB.


class Backdrop(NamedTuple):
    """A photo in place of the drawing. `picture` is a URL, or `None` if it cannot be shown."""

    id: str
    picture: str | None = None
    width: float = SIZE
    height: float = SIZE


class Outline(NamedTuple):
    """A box around one digit, in the units of the strokes or the backdrop."""

    left: float
    top: float
    right: float
    bottom: float
    label: str
    selected: bool


class PhotoInput(NamedTuple):
    """The key of the container whose file uploader the photo buttons open, and its limit."""

    key: str
    max_bytes: int


def as_strokes(data: Any) -> Strokes:
    """Check strokes that come from the browser."""
    strokes = [[(int(x), int(y)) for x, y in stroke] for stroke in data]
    points = [point for stroke in strokes for point in stroke]
    if len(points) > MAX_POINTS or not all(0 <= at <= SIZE for point in points for at in point):
        raise ValueError(f"must be at most {MAX_POINTS:,} points on the canvas")
    return strokes


def sketchpad(
    key: str,
    strokes: Strokes,
    photo_input: PhotoInput,
    *,
    example: bool,
    backdrop: Backdrop | None,
    outlines: Sequence[Outline],
    ahead: tuple[str, Mapping[int, Sequence[str]]] | None = None,
) -> None:
    """Draw the canvas. An `example` gives way to the first new stroke.

    Its messages hold any of these. `strokes`, `example` and `photo` (a backdrop's ID, or "") are
    all that is on the canvas. `selected` is a tapped outline, from 1. `too_large` names a file.

    `ahead` is the key of a slider's setting, and the outlines' labels at each of its values.
    """
    data = {
        "strokes": strokes,
        "example": example,
        "backdrop": backdrop._asdict() if backdrop else None,
        "outlines": [outline._asdict() for outline in outlines],
        "labels": [outline.label for outline in outlines],
        "photoInput": photo_input._asdict(),
        "size": SIZE,
        "pen": PEN,
        "maxPoints": MAX_POINTS,
    }
    answers = None
    if ahead:
        setting_key, labels = ahead
        answers = bridge.Ahead(setting_key, {at: {"labels": each} for at, each in labels.items()})
    bridge.mount("sketchpad", key, data, answers)
