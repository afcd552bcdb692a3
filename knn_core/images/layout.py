"""Sort pieces of ink into digits, and the digits into reading order.

A piece is a pen stroke or a patch of a photo, given as (x, y) points with y down. The thresholds
are shares of a digit's height. They were set so that real pen digits stay whole, and rows made
of them come apart: see `benchmarks.drawings`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from knn_core.arrays import Floats, Pixels

MAX_DIGITS = 200
MAX_PIECES = 1000

_FARTHEST = 0.3  # No part of a digit is farther than this from the rest.
_FARTHEST_BAR = 0.5  # But the bar of a 5 may be, and it is no digit by itself.
_TOUCHING = 0.08
_HANGING = 0.2  # The bowl of a 4 is this far above the foot of its stem, and no farther from it.
_THIN = 0.25  # A bar or a tick is narrower than this, one way or the other.
_STEM = 0.4  # The stem of a 4 or a 9 is narrower than this, slant included.
_SMALL_PART = 0.45  # A bar, flag or foot is less tall than this.
_LARGE_PART = 0.8  # The bowl of a 4 or the loop of a 9 is less tall than this.
_NARROWEST = 0.2  # An upright stroke is taken to be this wide.
_OVERLAP = 0.5  # Of the narrower one's width, for parts that are above one another.
_WIDEST = 1.1  # Side by side, parts of one digit are together no wider than this.
_SPECK = 0.25  # What is less tall than this, beside the other digits, is a stray mark.
_UNDERLINE = 1.5  # A flat piece that is longer than this is no part of a digit.
_SAME_LINE = 0.7  # The most that a digit's middle is above or below that of the one before it.
_STEEPEST = 0.15  # The slope of a line, which allows for more across a wide space.


class Box(NamedTuple):
    """The edges of some ink."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Floats) -> "Box":
        """Return the smallest box that holds the (x, y) points."""
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def width(self) -> float:
        """From left to right."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """From top to bottom."""
        return self.bottom - self.top

    @property
    def size(self) -> float:
        """The longer side."""
        return max(self.width, self.height)

    @property
    def middle(self) -> float:
        """Halfway from top to bottom."""
        return (self.top + self.bottom) / 2

    def union(self, other: "Box") -> "Box":
        """Return the smallest box that holds both."""
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


class WrittenDigit(NamedTuple):
    """One digit of a drawing or a picture: its 28x28 image, its place, and its line from 0.

    `touching` says that it seems to be several digits, which could not be cut apart.
    """

    image: Pixels
    box: Box
    line: int
    touching: bool = False


@dataclass(eq=False)
class Group:
    """The pieces of one digit, by their numbers, and the line of writing that it is on."""

    pieces: list[int]
    box: Box
    line: int = 0


def group_into_digits(pieces: list[Floats]) -> list[Group]:
    """Return the digits in reading order: line by line, from the left. Stray marks are left out.

    The points of a piece must lie close together, and at an even spacing.
    """
    if len(pieces) > MAX_PIECES:
        raise ValueError(f"There are over {MAX_PIECES:,} separate marks. Show fewer digits.")
    boxes = [Box.around(piece) for piece in pieces]
    underlines = _underlines(boxes)
    groups = {n: Group([n], box) for n, box in enumerate(boxes) if n not in underlines}
    pairs = [pair for pair in _near_pairs(pieces, boxes) if not underlines & set(pair[1:])]
    # A join makes a digit taller, which can bring other parts within its reach.
    joined = True
    while joined:
        joined = False
        for gap, first, second in pairs:
            one, other = groups[first], groups[second]
            if one is not other and _same_digit(one.box, other.box, gap):
                both = Group(sorted(one.pieces + other.pieces), one.box.union(other.box))
                groups.update(dict.fromkeys(both.pieces, both))
                joined = True
    digits = _without_specks(list(dict.fromkeys(groups.values())))
    if len(digits) > MAX_DIGITS:
        raise ValueError(f"There are {len(digits)} digits, and the limit is {MAX_DIGITS}.")
    return _in_reading_order(digits)


def _underlines(boxes: list[Box]) -> set[int]:
    tallest = max(box.height for box in boxes)
    flat = {
        number
        for number, box in enumerate(boxes)
        if box.width > _UNDERLINE * tallest and box.height < _SMALL_PART * tallest
    }
    has_digits = any(box.height > 0 for number, box in enumerate(boxes) if number not in flat)
    return flat if has_digits else set()


def _near_pairs(pieces: list[Floats], boxes: list[Box]) -> list[tuple[float, int, int]]:
    """Return (gap, piece, piece) for pieces within a piece's size of each other, nearest first."""
    edges = np.array(boxes)
    apart = (edges[:, None, :2] - edges[None, :, 2:]).max(axis=2)
    sizes = np.array([box.size for box in boxes])
    near = np.maximum(apart, apart.T) <= np.maximum.outer(sizes, sizes)
    trees = [KDTree(piece) for piece in pieces]
    return sorted(
        (float(trees[first].query(pieces[second])[0].min()), first, second)
        for first, second in np.argwhere(np.triu(near, 1)).tolist()
    )


def _same_digit(one: Box, other: Box, gap: float) -> bool:
    """Say whether two groups, whose ink comes within `gap`, are parts of one digit."""
    both = one.union(other)
    height = max(both.height, min(one.size, other.size))
    shorter = min(one, other, key=lambda box: box.height)
    is_bar = shorter.height < _THIN * shorter.width and shorter.width > _THIN * height
    if gap > (_FARTHEST_BAR if is_bar else _FARTHEST) * max(one.size, other.size):
        return False
    touching = gap < _TOUCHING * height
    stacked = _above_one_another(one, other, height)
    if shorter.height >= _LARGE_PART * height:
        return stacked and touching
    if shorter.height < _SMALL_PART * height:
        is_round = min(shorter.width, shorter.height) > _THIN * height  # As a small 0 is.
        if touching or not is_round:
            return True
    if stacked:
        return True
    # The bowl of a 4 or the loop of a 9 hangs beside its stem, and the foot of the stem is lower.
    left, stem = sorted([one, other], key=lambda box: box.right)
    hangs = stem.bottom - left.bottom > _HANGING * height and gap < _HANGING * height
    is_stem = stem.width < _STEM * height
    return is_stem and (hangs or touching) and both.width < _WIDEST * height


def _above_one_another(one: Box, other: Box, height: float) -> bool:
    def span(box: Box) -> tuple[float, float]:
        widening = max(0, _NARROWEST * height - box.width) / 2
        return box.left - widening, box.right + widening

    (left, right), (other_left, other_right) = span(one), span(other)
    overlap = min(right, other_right) - max(left, other_left)
    return overlap > _OVERLAP * min(right - left, other_right - other_left)


def _without_specks(groups: list[Group]) -> list[Group]:
    heights = [group.box.height for group in groups]
    sizes = [group.box.size for group in groups]
    typical = np.quantile(heights, 0.5, weights=sizes, method="inverted_cdf")
    return [group for group in groups if group.box.size and group.box.height >= _SPECK * typical]


def _in_reading_order(digits: list[Group]) -> list[Group]:
    """Follow each line from the left, so that it may slope."""
    lines: list[list[Group]] = []
    for digit in sorted(digits, key=lambda digit: digit.box.left + digit.box.right):
        open_lines = [line for line in lines if _follows(line[-1].box, digit.box)]
        if open_lines:
            min(open_lines, key=lambda line: _detour(line[-1].box, digit.box)).append(digit)
        else:
            lines.append([digit])
    lines.sort(key=lambda line: np.mean([digit.box.middle for digit in line]))
    for number, line in enumerate(lines):
        for digit in line:
            digit.line = number
    return [digit for line in lines for digit in line]


def _follows(before: Box, after: Box) -> bool:
    """Say whether `after` is level enough with `before` to be on its line."""
    space = max(0, after.left - before.right)
    slack = _SAME_LINE * max(before.size, after.size) + _STEEPEST * space
    return abs(after.middle - before.middle) < slack


def _detour(before: Box, after: Box) -> float:
    """Return the way from one digit to the next, in which going up or down counts for more."""
    return abs(after.middle - before.middle) + _STEEPEST * (after.left - before.right)
