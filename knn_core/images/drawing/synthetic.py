"""Draw an outline many times over, as different hands would."""

from threading import Lock
from weakref import WeakValueDictionary

import numpy as np
from scipy.interpolate import make_interp_spline

from knn_core.arrays import Floats, Pixels
from knn_core.images.drawing.strokes import render_paths
from knn_core.images.drawing.styles import STYLES
from knn_core.images.mnist_frame import PEN_WIDTH

# Lengths are in the outline's units, of which a digit is 100 tall. All were set by eye, as the
# most that leaves a sheet of the results legible.
_POINT_JITTER = 3.0
_STROKE_JITTER = 2.5
_HOOK_LENGTH = 7.0
_HOOK_CHANCE = 0.25  # That the pen skids as it lands or lifts.
_DRAG_CHANCE = 0.08  # That it stays down between two strokes.
_PEN_RANGE = (0.85, 1.3)  # Of the usual width. The widest is that of a photographed marker.
_SAMPLES = 5  # Straight pieces drawn between two points of a curve.
_MOST_TRIMMED = 2  # Pieces left off either end of a stroke.

_drawing = Lock()
_shared: WeakValueDictionary[str, Pixels] = WeakValueDictionary()


def shared_styles() -> tuple[Pixels, Pixels]:
    """Return the one read-only copy of `synthetic_digits()`. It goes with the last reader."""
    with _drawing:
        images, labels = _shared.get("images"), _shared.get("labels")
        if images is None or labels is None:
            images, labels = _shared["images"], _shared["labels"] = synthetic_digits()
            images.flags.writeable = labels.flags.writeable = False
        return images, labels


def synthetic_digits(per_style: int = 100, seed: int = 0) -> tuple[Pixels, Pixels]:
    """Return `per_style` seeded variations of every style, as (n, 28, 28) images and labels."""
    rng = np.random.default_rng(seed)
    images = [draw_outline(outline, per_style, rng) for _, outline in STYLES.values()]
    labels = np.array([digit for digit, _ in STYLES.values()], dtype=np.uint8)
    return np.concatenate(images), labels.repeat(per_style)


def draw_outline(outline: str, count: int, rng: np.random.Generator) -> Pixels:
    """Return `count` variations of an outline, in MNIST's frame."""
    widths = PEN_WIDTH * rng.uniform(*_PEN_RANGE, count)
    return render_paths(outline_paths(outline, count, rng), widths)


def outline_paths(outline: str, count: int, rng: np.random.Generator) -> Floats:
    """Return (count, points, 2) pen paths about 1 tall. A point of NaN lifts the pen."""
    parts = []
    for text in outline.split("/"):
        stroke = _with_loose_ends(_stroke(text, count, rng), rng)
        stroke += rng.normal(0, _STROKE_JITTER, (count, 1, 2))
        dragged = rng.random((count, 1, 1)) < _DRAG_CHANCE
        parts += [stroke, np.where(dragged, stroke[:, -1:], np.nan)]
    return _bent(np.concatenate(parts, axis=1) / 100, rng)


def _stroke(text: str, count: int, rng: np.random.Generator) -> Floats:
    curves = []
    corner = np.empty((count, 0, 2))
    for piece in text.split("|"):
        written = np.array([point.split(",") for point in piece.split()], dtype=np.float64)
        jittered = written + rng.normal(0, _POINT_JITTER, (count, *written.shape))
        points = np.concatenate([corner, jittered], axis=1)
        last = points.shape[1] - 1
        spline = make_interp_spline(np.arange(last + 1), points, k=min(last, 3), axis=1)
        curves.append(spline(np.linspace(0, last, last * _SAMPLES + 1)))
        corner = points[:, -1:]
    return np.concatenate(curves, axis=1)


def _with_loose_ends(stroke: Floats, rng: np.random.Generator) -> Floats:
    """Start late or stop early, and now and then add a hook."""
    count, length, _ = stroke.shape
    most = min(_MOST_TRIMMED, length // 10)
    late, early = rng.integers(0, most + 1, (2, count, 1))
    kept = np.clip(np.arange(length), late, length - 1 - early)
    trimmed = np.take_along_axis(stroke, kept[..., None], axis=1)
    hooked = rng.random((2, count, 1, 1)) < _HOOK_CHANCE
    first, last = np.where(hooked, rng.normal(0, _HOOK_LENGTH, (2, count, 1, 2)), 0)
    return np.concatenate([trimmed[:, :1] + first, trimmed, trimmed[:, -1:] + last], axis=1)


def _bent(paths: Floats, rng: np.random.Generator) -> Floats:
    """Change each whole digit's proportions, slant and tilt."""

    def amount(spread: float) -> Floats:
        return rng.normal(0, spread, (len(paths), 1))

    x, y = paths[..., 0], paths[..., 1]
    x = x - np.nanmean(x, axis=1, keepdims=True)
    x = x * np.exp(amount(0.25) + amount(0.3) * (y - 0.5))  # Wider, and more so at one end.
    x = x + amount(0.05) * np.sin(np.pi * y)  # Bowed.
    y = y + amount(0.07) * np.sin(np.pi * y)  # A higher or lower waist.
    x = x - (0.08 + amount(0.17)) * y  # Slanted, to the right more often than not.
    y = y + amount(0.13) * x  # Tilted.
    return np.stack([x, y], axis=-1)
