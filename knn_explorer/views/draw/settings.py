"""What a user can set on Draw, and the work that their browser keeps."""

import zlib
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from knn_core.arrays import Pixels
from knn_core.images import DRAWING_METHOD
from knn_core.images.layout import MAX_DIGITS
from knn_core.images.mnist_frame import SHAPE, SIDE
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.settings import METHOD_TITLES
from knn_explorer.state import links
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Flag, Kept, Number, Text
from knn_explorer.ui.components.sketchpad import Strokes, as_strokes

OWNER = "draw"
MAX_LESSONS = 100

Lessons = tuple[tuple[Pixels, int], ...]

K = k_setting(OWNER, MAX_IMAGE_K)
READER = Choice(OWNER, "method", "Method", DRAWING_METHOD, METHOD_TITLES)
PREPARE = Flag(
    OWNER,
    "prepare",
    "Prepare like MNIST",
    True,
    help="Fit each digit to 20×20 and center it by mass. Off, the whole canvas is only shrunk.",
)


def _write_lessons(lessons: Lessons) -> list[tuple[str, int]]:
    return [(b64encode(zlib.compress(image.tobytes())).decode(), digit) for image, digit in lessons]


def _read_lessons(data: Any) -> Lessons:
    if len(data) > MAX_LESSONS or any(digit not in range(10) for _, digit in data):
        raise ValueError(f"must be at most {MAX_LESSONS} digits")
    return tuple((_read_image(text), int(digit)) for text, digit in data)


def _read_image(text: str) -> Pixels:
    try:
        pixels = zlib.decompressobj().decompress(b64decode(text), SIDE * SIDE)
    except zlib.error as error:
        raise ValueError("is damaged") from error
    return np.frombuffer(pixels, dtype=np.uint8).reshape(SHAPE)


LESSONS = Kept[Lessons](OWNER, "lessons", "Taught digits", (), _read_lessons, _write_lessons)
DRAWING = Kept[Strokes | None](OWNER, "drawing", "Drawing", None, as_strokes)
"""`None` until the user has drawn or cleared: the canvas then shows the example."""

PHOTO = Text(OWNER, "photo", "Photo", "", has_control=False)
"""The ID and name of the photo that shows in place of the canvas. It stays out of links."""
SELECTED = Number(OWNER, "selected", "Selected digit", 0, 0, MAX_DIGITS, has_control=False)
"""The digit whose neighbors show, counted from 1. At 0 the page chooses."""


def _from_version_1(params: Params) -> Link:
    return Link(OWNER, {READER.key: "deformation", **links.capped(params, K)})


PAGE = Page(OWNER, (K, READER, PREPARE), from_version_1=_from_version_1)
