"""From pen strokes to a 28x28 image, prepared as MNIST was or not at all."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from knn_core.arrays import Floats, Pixels, as_rows
from knn_core.images.layout import Box, WrittenDigit, group_into_digits
from knn_core.images.mnist_frame import BOX, PEN_WIDTH, SIDE, center_by_mass

Strokes = Iterable[ArrayLike]
"""Each stroke is a list of (x, y) points, with y down."""

MAX_POINTS = 100_000
_SPECK = 0.1  # A stroke under this share of the largest one's size is a speck.
_STRAY = 0.15  # A speck that lies this far outside the other strokes is not part of the digit.
_LAYOUT_POINTS = 60  # A stroke is given to the layout as this many evenly spaced points.


def render_number(strokes: Strokes) -> list[WrittenDigit]:
    """Sort strokes into digits, and redraw each as `render_strokes` does, in reading order.

    >>> [digit.box.left for digit in render_number([[(70, 0), (70, 90)], [(10, 0), (10, 90)]])]
    [10.0, 70.0]
    """
    lines = _checked(strokes)
    _refuse_dots(lines)
    digits = []
    for group in group_into_digits([_evenly_spaced(line) for line in lines]):
        own = [lines[number] for number in group.pieces]
        digits.append(WrittenDigit(render_strokes(own), Box.around(np.vstack(own)), group.line))
    return digits


def render_strokes(strokes: Strokes) -> Pixels:
    """Redraw strokes of any size and position at MNIST's size and pen width, without stray dots.

    >>> image = render_strokes([[(500, 100), (500, 900)]])
    >>> image.shape, int(image.any(axis=1).sum())
    ((28, 28), 20)
    """
    lines = _checked(strokes)
    _refuse_dots(lines)
    image: Pixels = render_paths(_joined(_without_strays(lines))[None], np.array([PEN_WIDTH]))[0]
    return image


def render_canvas(strokes: Strokes, size: float, pen_width: float | None = None) -> Pixels:
    """Shrink a whole `size` x `size` canvas to 28x28, as simple demos do.

    `pen_width` is in the canvas's units, and is a twentieth of `size` by default.
    """
    from knn_core.images.drawing.draw_lines import ink

    pen_width = size / 20 if pen_width is None else pen_width
    if not (0 < size < np.inf and 0 < pen_width <= size):
        raise ValueError(f"A canvas needs 0 < pen_width <= size, got {pen_width} and {size}.")
    path = np.clip(_joined(_checked(strokes)) / size, -100, 100) * SIDE - 0.5
    image: Pixels = ink(path[None], np.array([pen_width / size * SIDE]), SIDE)[0]
    if not image.any():
        raise ValueError("The drawing lies outside the canvas. Draw a digit inside it.")
    return image


def render_paths(paths: Floats, widths: Floats) -> Pixels:
    """Draw (n, points, 2) paths in MNIST's frame. A point of NaN lifts the pen."""
    from knn_core.images.drawing.draw_lines import ink

    low, high = np.nanmin(paths, axis=1, keepdims=True), np.nanmax(paths, axis=1, keepdims=True)
    unit = (paths - (low + high) / 2) / (high - low).max(axis=2, keepdims=True)
    fitted = unit * (BOX - widths[:, None, None]) + (SIDE - 1) / 2
    return center_by_mass(ink(fitted, widths, SIDE))


def _checked(strokes: Strokes) -> list[Floats]:
    try:
        lines = [np.asarray(stroke, dtype=np.float64) for stroke in strokes]
    except (TypeError, ValueError) as error:
        raise ValueError("A drawing must be a list of strokes, each of (x, y) points.") from error
    lines = [line for line in lines if line.size]
    if not lines:
        raise ValueError("The canvas is empty. Draw a digit.")
    if any(line.shape[1:] != (2,) for line in lines):
        raise ValueError("A drawing must be a list of strokes, each of (x, y) points.")
    if (count := sum(map(len, lines))) > MAX_POINTS:
        raise ValueError(f"The drawing has {count:,} points, and the limit is {MAX_POINTS:,}.")
    if (farthest := np.abs(as_rows(np.concatenate(lines), "The drawing")).max()) > 1e100:
        raise ValueError(f"The drawing has a point too far away, at {farthest:g}.")
    return lines


def _refuse_dots(lines: list[Floats]) -> None:
    if not any(np.ptp(line, axis=0).any() for line in lines):
        raise ValueError("A dot is too little to read. Draw a digit.")


def _evenly_spaced(line: Floats) -> Floats:
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    stops = np.linspace(0, along[-1], _LAYOUT_POINTS)
    return np.stack([np.interp(stops, along, values) for values in line.T], axis=1)


def _without_strays(lines: list[Floats]) -> list[Floats]:
    sizes = np.array([np.ptp(line, axis=0).max() for line in lines])
    large = sizes >= _SPECK * sizes.max()
    body = np.concatenate([line for line, keep in zip(lines, large, strict=True) if keep])
    margin = _STRAY * np.ptp(body, axis=0).max()
    low, high = body.min(axis=0) - margin, body.max(axis=0) + margin
    return [line for line in lines if ((low <= line) & (line <= high)).all()]


def _joined(lines: list[Floats]) -> Floats:
    # The first point is doubled so that a stroke of one point still leaves a dot.
    lift = np.full((1, 2), np.nan)
    return np.concatenate([part for line in lines for part in (line[:1], line, lift)])
