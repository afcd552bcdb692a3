"""Simulated photos of written numbers, each kind with one thing that makes it hard."""

from collections.abc import Callable
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from knn_core.arrays import Array, Floats
from knn_core.images.drawing.styles import STYLES
from knn_core.images.drawing.synthetic import outline_paths

Random = np.random.Generator

# The plainest style of each digit, so that a wrong answer is the fault of the preparation.
_PLAIN = (
    "0 with an overlap", "1, plain", "2 with a flat base", "3, round", "4, open",
    "5 with a long bar", "6, curled", "7, plain", "8 of two rings", "9, straight",
)  # fmt: skip


def written(
    number: str,
    rng: Random,
    height: float = 160,
    pen: float = 0.05,
    space: float = 0.3,
    dash: float = 0,
) -> Floats:
    """Return ink from 0 to 1, cropped to it. The other lengths are shares of a digit's `height`.

    `space` lies between the digits' boxes. With a `dash`, the pen is down only that long at a time.
    """
    zoom = 3
    page = Image.new("L", (round(zoom * height * (2 * len(number) + 1)), round(zoom * height * 2)))
    draw, radius = ImageDraw.Draw(page), zoom * height * pen / 2
    left = 0.5
    for digit in number:
        path = outline_paths(STYLES[_PLAIN[int(digit)]][1], 1, rng)[0]
        path += [left - np.nanmin(path[:, 0]), 0.5]
        left = np.nanmax(path[:, 0]) + pen + space
        for stroke in np.split(path, np.flatnonzero(np.isnan(path[:, 0]))):
            stroke = stroke[~np.isnan(stroke[:, 0])]
            if len(stroke) < 2:
                continue
            along = np.append(0, np.cumsum(np.hypot(*np.diff(stroke, axis=0).T)))
            stops = np.arange(0, along[-1], pen / 4)
            if dash:
                stops = stops[stops % (1.5 * dash + pen) < dash]
            for x, y in zip(*(np.interp(stops, along, axis) for axis in stroke.T), strict=True):
                draw.circle((zoom * height * x, zoom * height * y), radius, 255)
    return np.asarray(page.crop(page.getbbox()).reduce(zoom), dtype=np.float64) / 255


def with_margin(ink: Floats, rng: Random, margin: float = 0.5) -> Floats:
    """Put up to twice `margin` times the ink's height of paper on each side."""
    return np.pad(ink, np.rint(rng.uniform(0.4, 2, (2, 2)) * margin * len(ink)).astype(int))


def saved(gray: Array, format: str = "PNG") -> bytes:
    """Return gray levels from 0 to 1 as a file."""
    file = BytesIO()
    Image.fromarray(np.rint(255 * gray.clip(0, 1)).astype(np.uint8)).save(file, format, quality=85)
    return file.getvalue()


def photo(
    ink: Floats,
    rng: Random,
    paper: float | Floats = 0.8,
    shade: float = 0.15,
    light: float | Floats = 1.0,
    blur: float = 0.7,
) -> bytes:
    """Photograph ink of some `shade` on `paper`, with a camera's blur and noise."""
    scene = ndimage.gaussian_filter((paper + (shade - paper) * ink) * light, blur)
    return saved(scene + rng.normal(0, 0.012, ink.shape), "JPEG")


def _slope(shape: tuple[int, ...], angle: float) -> Floats:
    """Return each pixel's place along a direction, in longer sides from the middle."""
    y, x = np.indices(shape) - np.reshape(shape, (2, 1, 1)) / 2
    return np.asarray((x * np.cos(angle) + y * np.sin(angle)) / max(shape))


def _plain(number: str, rng: Random, **pen: float) -> Floats:
    return with_margin(written(number, rng, **pen), rng)


def _uneven(number: str, rng: Random) -> bytes:
    ink = _plain(number, rng)
    return photo(ink * np.where(_slope(ink.shape, rng.uniform(0, 6.3)) > 0, 1, 0.28), rng)


def _grainy(number: str, rng: Random) -> bytes:
    ink = _plain(number, rng, height=260, pen=rng.uniform(0.09, 0.15))
    tooth = ndimage.gaussian_filter(rng.normal(size=ink.shape), rng.uniform(0.7, 2))
    return photo(ink * (tooth > np.quantile(tooth, rng.uniform(0.3, 0.65))), rng)


def _shadow(number: str, rng: Random) -> bytes:
    ink = _plain(number, rng)
    across = _slope(ink.shape, rng.uniform(0, 6.3)) - rng.uniform(-0.3, 0.3)
    return photo(ink, rng, light=1 - 0.5 / (1 + np.exp(-rng.uniform(20, 120) * across)))


def _ruled(number: str, rng: Random, directions: int) -> bytes:
    ink = with_margin(written(number, rng, height=110, pen=0.04), rng, 1)
    tilt, step = rng.uniform(-0.08, 0.08), rng.uniform(25, 42)
    paper = np.full(ink.shape, 0.8)
    for angle in (np.pi / 2 + tilt, tilt)[:directions]:
        paper[_slope(ink.shape, angle) * max(ink.shape) % step < 1.6] = 0.58
    return photo(ink, rng, paper)


def _on_a_table(number: str, rng: Random) -> bytes:
    ink = with_margin(written(number, rng, height=70), rng, 1)
    sheet = np.pad(np.ones(ink.shape), 60)
    sheet = ndimage.rotate(sheet, rng.uniform(-12, 12), reshape=False, order=1)
    return photo(np.pad(ink, 60), rng, 0.25 + 0.55 * sheet)


def _small(number: str, rng: Random) -> bytes:
    ink = written(number, rng, height=40, pen=0.07)
    top, left = rng.integers(5, 400, 2)
    return photo(np.pad(ink, ((top, 500 - top), (left, 600 - left))), rng)


def _tight(number: str, rng: Random) -> Floats:
    return written(number, rng, height=rng.uniform(25, 200), pen=rng.uniform(0.04, 0.16))


SCENES: dict[str, Callable[[str, Random], bytes]] = {
    "Ballpoint": lambda number, rng: photo(_plain(number, rng, pen=0.02), rng),
    "Marker": lambda number, rng: photo(_plain(number, rng, pen=0.15), rng),
    "Pencil": lambda number, rng: photo(_plain(number, rng, pen=0.025), rng, shade=0.64),
    "Chalk": lambda number, rng: photo(_plain(number, rng), rng, paper=0.2, shade=0.8),
    "Out of focus": lambda number, rng: photo(_plain(number, rng), rng, blur=5),
    "Cropped to the ink": lambda number, rng: photo(_tight(number, rng), rng),
    "Cropped, light on dark": lambda number, rng: saved(_tight(number, rng)),
    "Uneven ink": _uneven,
    "Dashed": lambda number, rng: photo(
        _plain(number, rng, pen=0.035, dash=rng.uniform(0.06, 0.16), space=0.4), rng
    ),
    "Thick and grainy": _grainy,
    "Shadow": _shadow,
    "Ruled": lambda number, rng: _ruled(number, rng, 1),
    "Squared": lambda number, rng: _ruled(number, rng, 2),
    "Sheet on a table": _on_a_table,
    "Small on a page": _small,
    "Close together": lambda number, rng: photo(_plain(number, rng, space=0.03), rng),
    "Touching": lambda number, rng: photo(_plain(number, rng, pen=0.08, space=-0.14), rng),
}
