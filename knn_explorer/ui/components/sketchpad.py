"""The drawing canvas. Ink appears in the browser at once, and each finished stroke is sent."""

from knn_explorer.ui.components import bridge

Strokes = list[list[tuple[float, float]]]

SIZE = 280  # The side of the canvas, in the units of its strokes.
PEN = 16


def drawn_strokes(key: str) -> Strokes | None:
    """Return the whole drawing if it has just changed."""
    message = bridge.receive(key)
    if message is None:
        return None
    return [[(float(x), float(y)) for x, y in stroke] for stroke in message["strokes"]]


def sketchpad(key: str, strokes: Strokes, example: bool = False) -> None:
    """Draw the canvas with its strokes. An `example` gives way to the first new stroke."""
    bridge.mount(
        "sketchpad", key, {"strokes": strokes, "example": example, "size": SIZE, "pen": PEN}
    )
