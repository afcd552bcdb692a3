"""What is on the canvas, a drawing or a photo, and the digits in it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from knn_core.images import DigitReader, render_canvas, render_number
from knn_core.images.layout import Box, WrittenDigit
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components import bridge
from knn_explorer.ui.components.sketchpad import (
    PEN,
    SIZE,
    Backdrop,
    Outline,
    Strokes,
    as_strokes,
    sketchpad,
)
from knn_explorer.views.draw import photos
from knn_explorer.views.draw.readings import Reading
from knn_explorer.views.draw.settings import DRAWING, PHOTO, PREPARE, SELECTED, K

_KEY = "sketchpad"

# A small 3 in a corner: only the preparation makes it readable.
_TURN = np.linspace(-2.4, np.pi / 2, 16)
_TOP = np.column_stack([55 + 22 * np.cos(_TURN), 52 + 18 * np.sin(_TURN)]).round()
EXAMPLE: Strokes = as_strokes([np.vstack([_TOP, [0, 140] + [1, -1] * _TOP[::-1]])])


@dataclass(frozen=True)
class Canvas:
    """The digits to read. If there are none, `message` says why, and `error` may say more."""

    digits: Sequence[WrittenDigit] = field(default_factory=list)
    backdrop: Backdrop | None = None
    message: str = ""
    error: str = ""


def take_changes() -> bool:
    """Apply what the user has just done on the canvas, and return whether that was drawing."""
    message = bridge.receive(_KEY) or {}
    with suppress(ValueError, TypeError):  # Only a damaged message holds what cannot be drawn.
        if "strokes" in message:
            DRAWING.set(None if message.get("example") else as_strokes(message["strokes"]))
            PHOTO.set(PHOTO.parse(message.get("photo", "")))
            SELECTED.set(0)
        if "selected" in message:
            SELECTED.set(SELECTED.parse(message["selected"]))
        if "too_large" in message:
            photos.refuse_as_too_large(message["too_large"])
    return "strokes" in message


def current(reader: DigitReader | None) -> Canvas:
    """Return what is on the canvas. A photo needs the reader, to cut apart digits that touch."""
    if not PHOTO.value:
        return remembered("drawn digits", (DRAWING.text, PREPARE.value), _drawing)
    nothing = Backdrop(PHOTO.value)
    if not photos.is_loaded():
        message = f"{photos.name()} is no longer loaded. Choose it again, or draw."
        return Canvas(backdrop=nothing, message=message)
    photo = photos.current(reader)
    if photo is None:
        return Canvas(backdrop=nothing, message=f"Reading {photos.name()}…")
    if photo.refusal:
        message = f"{photos.name()} could not be read."
        return Canvas(backdrop=photo.backdrop, message=message, error=photo.refusal)
    return Canvas(photo.digits, photo.backdrop)


def show(canvas: Canvas, readings: Sequence[Reading], selected: int) -> None:
    """Draw the canvas, with a box on each digit that has been read. A lone drawn one needs none."""
    if canvas.backdrop is None and len(readings) == 1:
        readings = []
    scale = [canvas.backdrop.width, canvas.backdrop.height] * 2 if canvas.backdrop else 1
    outlines = []
    for place, (digit, reading) in enumerate(zip(canvas.digits, readings, strict=False)):
        left, top, right, bottom = np.multiply(digit.box, scale).round(1).tolist()
        outlines.append(
            Outline(left, top, right, bottom, reading.label(K.value), place == selected)
        )
    labels = {k: [reading.label(k) for reading in readings] for k in controls.reachable(K)}
    sketchpad(
        _KEY,
        _strokes(),
        photos.INPUT,
        example=DRAWING.value is None,
        backdrop=canvas.backdrop,
        outlines=outlines,
        ahead=(K.key, labels) if readings else None,
    )


def _strokes() -> Strokes:
    return EXAMPLE if DRAWING.value is None else DRAWING.value


def _drawing() -> Canvas:
    try:
        if PREPARE.value:
            return Canvas(render_number(_strokes()))
        whole = Box(0, 0, SIZE, SIZE)
        return Canvas([WrittenDigit(render_canvas(_strokes(), SIZE, PEN), whole, 0)])
    except ValueError as error:
        return Canvas(message=str(error))
