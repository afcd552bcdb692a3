"""Read a digit or a whole number, from pen strokes or from a picture, in one call."""

from dataclasses import replace
from threading import Lock

from knn_core.images.drawing.strokes import Strokes, render_number, render_strokes
from knn_core.images.explanation import DigitExplanation
from knn_core.images.layout import WrittenDigit
from knn_core.images.photo.decoding import decode
from knn_core.images.photo.prepare import prepare_picture
from knn_core.images.photo.split_digits import find_digits
from knn_core.images.reader import DigitReader

_default: DigitReader | None = None
_building = Lock()


def default_reader() -> DigitReader:
    """Return the reader that this process shares. The first caller builds it; others wait."""
    global _default
    with _building:
        if _default is None:
            _default = DigitReader()
        return _default


def read_drawing(strokes: Strokes) -> DigitExplanation:
    """Read one digit from strokes: lists of (x, y) points with y down, at any size and position.

    >>> read_drawing([[(0, 0), (60, 0), (25, 100)], [(15, 50), (65, 50)]]).prediction
    7
    """
    image = render_strokes(strokes)
    return default_reader().explain(image)


def read_drawn_number(strokes: Strokes) -> list[DigitExplanation]:
    """Read every digit of a drawing, in reading order.

    >>> strokes = [[(0, 0), (0, 100)], [(40, 0), (100, 0), (65, 100)]]
    >>> [digit.prediction for digit in read_drawn_number(strokes)]
    [1, 7]
    """
    return [_explained(digit) for digit in render_number(strokes)]


def read_picture(data: bytes) -> DigitExplanation:
    """Read the one digit in the bytes of a PNG, JPEG, WebP or HEIC file."""
    image = prepare_picture(data)
    return default_reader().explain(image)


def read_number(data: bytes) -> list[DigitExplanation]:
    """Read every digit in a picture's bytes, in reading order: line by line, from the left.

    Raises a `ValueError` if digits seem to touch and cannot be told apart.
    """
    digits = find_digits(decode(data), default_reader())
    for place, digit in enumerate(digits, 1):
        if digit.touching:
            raise ValueError(
                f"Mark {place} of {len(digits)} is unlike any digit, and may be digits that touch. "
                "If so, write them apart."
            )
    return [_explained(digit) for digit in digits]


def _explained(digit: WrittenDigit) -> DigitExplanation:
    return replace(default_reader().explain(digit.image), box=digit.box, line=digit.line)
