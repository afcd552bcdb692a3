"""Teach a digit, and see and remove the lessons."""

import zlib

from knn_core.arrays import Pixels
from knn_explorer.state.session import session_value
from knn_explorer.ui.components import teaching
from knn_explorer.views.draw.settings import LESSONS, MAX_LESSONS

_KEY = "lessons"


def take_changes() -> None:
    """Add and remove the lessons that the user has just asked for. An image has at most one."""
    changes = teaching.changes(_KEY)
    if not changes:
        return
    lessons = _by_id()
    for image_id, digit in changes.items():
        if digit is None:
            lessons.pop(image_id, None)
        elif image_id in _offered() and digit in range(10):
            lessons[image_id] = _offered()[image_id], digit
    if len(lessons) <= MAX_LESSONS:
        LESSONS.set(tuple(lessons.values()))


def show(image: Pixels | None) -> None:
    """Draw the lessons, and the digits that `image` can be taught as if there is one."""
    _offered().clear()
    image_id = None
    if image is not None:
        image_id = _id(image)
        _offered()[image_id] = image
    teaching.teaching(_KEY, _by_id(), image_id, MAX_LESSONS)


def _offered() -> dict[str, Pixels]:
    return session_value("image to teach", dict)


def _by_id() -> dict[str, tuple[Pixels, int]]:
    return {_id(image): (image, digit) for image, digit in LESSONS.value}


def _id(image: Pixels) -> str:
    return f"{zlib.crc32(image.tobytes()):08x}"
