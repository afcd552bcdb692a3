"""One color and one shape for each class, on every page.

The first six colors follow Okabe and Ito's set for color blindness, adjusted to stand out on
both themes. Shapes carry the same information, so color is never the only cue.
"""

from typing import TypedDict

COLORS = (
    "#1F7FD0", "#E8920C", "#10A37F", "#CC6FA8", "#56B4E9",
    "#D55E00", "#B8A800", "#8A6FE0", "#A0785A", "#7F8A96",
)  # fmt: skip
NEUTRAL = "#8A93A3"
ACCENT = "#7068F0"

# SVG outlines of about unit radius.
_SHAPES = {
    "circle": "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0z",
    "triangle-up": "M0-1.25L1.2.9H-1.2z",
    "square": "M-.9-.9H.9V.9H-.9z",
    "diamond": "M0-1.25L1.25 0 0 1.25-1.25 0z",
    "triangle-down": "M0 1.25L1.2-.9H-1.2z",
    "cross": "M-.4-1.15H.4V-.4H1.15V.4H.4V1.15H-.4V.4H-1.15V-.4H-.4z",
    "star": "M0-1.35L.38-.5 1.3-.42.6.2.8 1.1 0 .62-.8 1.1-.6.2-1.3-.42-.38-.5z",
    "pentagon": "M0-1.15L1.1-.35.68.95H-.68L-1.1-.35z",
    "triangle-left": "M-1.25 0L.9-1.2V1.2z",
    "hourglass": "M-1-1H1L.2 0 1 1H-1L-.2 0z",
}
_SYMBOLS = tuple(_SHAPES)


class Style(TypedDict):
    """How a component draws one class."""

    name: str
    color: str
    shape: str


def style(number: int, name: object) -> Style:
    """Return the look of class `number`. Past ten classes, colors and shapes pair up anew."""
    symbol = _SYMBOLS[(number + number // len(COLORS)) % len(_SYMBOLS)]
    return {"name": str(name), "color": COLORS[number % len(COLORS)], "shape": _SHAPES[symbol]}
