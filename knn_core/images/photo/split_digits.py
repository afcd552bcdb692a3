"""Cut apart digits that touch, where the reader then knows every part."""

import numpy as np
from scipy import ndimage

from knn_core.arrays import Array
from knn_core.images.layout import Box, WrittenDigit
from knn_core.images.photo.prepare import Mark, find_marks
from knn_core.images.reader import DigitReader

# Widths are shares of the mark's height. They were set on simulated pairs.
_NARROWEST_PAIR = 0.5
_USUAL_PAIR = 1.05
_NARROWEST_DIGIT = 0.12
_WIDEST_DIGIT = 1.3
_SHORTEST_PART = 0.6
_CUTS = 7  # Places tried, at each slant.
_SLANTS = (0.0, 0.25)  # Sideways for each step up: upright writing, and italic.
_MOST_CROSSINGS = 2  # Digits touch in no more places. A cut through an 8 or a face crosses more.
_MOST_TOUCHING = 3
_FAR = 1.15  # Pairs lie this far beyond the limit of the familiar. Odd digits seldom do.
_ROUND = 0.7  # The share of its box that a ring encloses, a little under π / 4.
_SURE = 0.985  # A part must be nearer to its neighbors than this share of validation digits.


def find_digits(gray: Array, reader: DigitReader) -> list[WrittenDigit]:
    """Return the digits of a decoded picture, with boxes in shares of its width and height."""
    height, width = gray.shape
    limit = float(np.quantile(reader.validation_distances, _SURE))
    digits = []
    for mark in find_marks(gray):
        parts, touching = [mark], False
        if mark.box.width > _NARROWEST_PAIR * mark.box.height:
            why = reader.explain(mark.image)
            if why.unfamiliar and (cut := _cut(mark, reader, limit, _MOST_TOUCHING)):
                parts = cut
            elif why.unfamiliar:
                touching = _looks_like_several(mark, why.mean_distance / reader.unfamiliar_distance)
        for part in parts:
            box = Box(*np.divide(part.box, [width, height, width, height]).tolist())
            digits.append(WrittenDigit(part.image, box, part.line, touching))
    return digits


def _looks_like_several(mark: Mark, times_the_limit: float) -> bool:
    """Tell digits that could not be cut apart from one odd digit, or from a face."""
    if mark.box.width > _USUAL_PAIR * mark.box.height:
        return True
    is_round = ndimage.binary_fill_holes(mark.ink).mean() > _ROUND
    return times_the_limit > _FAR and not is_round


def _cut(mark: Mark, reader: DigitReader, limit: float, most: int) -> list[Mark]:
    """Return from 2 to `most` parts that are all within `limit` of known digits, or none."""

    def distance(part: Mark) -> float:
        return reader.explain(part.image).mean_distance

    pairs = _halves(mark)
    if not pairs:
        return []
    distances = np.array([[distance(left), distance(right)] for left, right in pairs])
    best = np.argmin(distances.max(axis=1))
    if distances[best].max() <= limit:
        return list(pairs[best])
    best = np.argmin(distances[:, 0])
    if most > 2 and distances[best, 0] <= limit:
        left, right = pairs[best]
        if rest := _cut(right, reader, limit, most - 1):
            return [left, *rest]
    return []


def _halves(mark: Mark) -> list[tuple[Mark, Mark]]:
    """Cut off a first digit in several ways, each through the least ink in its stretch."""
    height, width = mark.ink.shape
    rows, columns = np.indices(mark.ink.shape)
    margin = round(_NARROWEST_DIGIT * height) + 1
    places = np.arange(margin, min(width - margin, round(_WIDEST_DIGIT * height)))
    pairs = []
    for slant in _SLANTS:
        across = np.rint(columns + slant * (rows - height / 2)).clip(0, width - 1).astype(np.intp)
        crossed = np.bincount(across[mark.ink], minlength=width)
        for stretch in np.array_split(places, _CUTS):
            if not stretch.size:
                continue
            place = stretch[np.argmin(crossed[stretch])]
            if ndimage.label((mark.ink & (across == place)).any(axis=1))[1] > _MOST_CROSSINGS:
                continue
            on_left = across < place
            sides = mark.ink & on_left, mark.ink & ~on_left
            if all(side.any(axis=1).mean() > _SHORTEST_PART for side in sides):
                pairs.append((mark.part(on_left), mark.part(~on_left)))
    return pairs
