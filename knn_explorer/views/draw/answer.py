"""The answer: the number, one digit's vote and neighbors, and "I don't know"."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import streamlit as st

from knn_core.images import DRAWING_K, METHODS, DigitExplanation, DigitReader
from knn_core.images.layout import WrittenDigit
from knn_core.images.reader import FAMILIAR_SHARE, LESSON_DISCOUNT, Matches
from knn_explorer.images.answer import beside, neighbor_tiles, readable
from knn_explorer.images.image_sets import DIGITS
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.chart import Axis, Series, chart
from knn_explorer.ui.components.verdict import EveryK, Said, Scores, statement, verdict
from knn_explorer.ui.palette import ACCENT
from knn_explorer.views.draw.readings import Reading
from knn_explorer.views.draw.settings import READER, K

_LONGEST_BESIDE = 12  # Digits. Longer numbers are compared with plain pixels by a count.
_BINS = 30
_LESSON_NOTE = "Your lesson is nearest, so it counts k times."


def number(digits: Sequence[WrittenDigit], readings: Sequence[Reading]) -> None:
    """Draw the verdict on several digits."""
    note = "Tap a digit to see its neighbors."
    if any(reading.unfamiliar for reading in readings):
        note = "A ? is unlike any digit that it has seen. Tap it to see why."

    def said(k: int) -> Said:
        pairs = zip(digits, readings, strict=True)
        by_line = groupby(pairs, key=lambda pair: pair[0].line)
        lines = ["".join(reading.label(k) for _, reading in line) for _, line in by_line]
        lead = "The number is" if len(lines) == 1 else "The numbers are"
        prediction = "".join(reading.digits[k - 1] for reading in readings)
        return Said(f"{lead} {', '.join(lines)}.", note, prediction, _beside_pixels(readings, k))

    by_k = {k: said(k) for k in controls.reachable(K)}
    now = by_k[K.value]
    statement(
        "verdict",
        now.text,
        now.note,
        prediction=now.prediction,
        scores=now.scores,
        ahead=(K.key, by_k),
    )


def digit(
    matches: Matches, reading: Reading, caption: str, ks: list[int], main: bool
) -> DigitExplanation:
    """Draw one digit with its verdict. Unless it is the `main` one, a number's stands above it."""
    key = "verdict" if main else "digit-verdict"
    by_k = remembered("explanations", (matches, *ks), lambda: {k: matches.explain(k) for k in ks})
    scores = {k: _beside_pixels([reading], k) if main else () for k in ks}
    why = by_k[K.value]
    with beside(matches.image, caption, "as kNN sees it"):
        if why.unfamiliar:
            text = "I don’t know. This is unlike anything it has seen."
            said = {
                k: Said(text, _guess(each), str(each.prediction), scores[k])
                for k, each in by_k.items()
            }
            now = said[K.value]
            statement(
                key,
                text,
                now.note,
                main,
                prediction=now.prediction,
                scores=now.scores,
                ahead=(K.key, said),
            )
        else:
            verdict(
                key,
                why,
                range(len(DIGITS)),
                note=_LESSON_NOTE if matches.lesson_leads else "",
                table=False,
                bars=3,
                main=main,
                scores=scores[K.value],
                ahead=EveryK(by_k, scores=scores),
            )
    return why


def neighbors(why: DigitExplanation, reader: DigitReader) -> None:
    """Draw the neighbors, after the evidence that they are far away if they are."""
    with st.container(key="draw-histogram"):
        if why.unfamiliar:
            _histogram(why, reader)
    neighbor_tiles("neighbors", why, why.neighbor_images, sources=why.sources, size=68)


def method_line(has_lessons: bool) -> str:
    """Say in Markdown what the chosen method is, and how it differs from the textbook's kNN."""
    method = METHODS[READER.value]
    line = (
        f"**{method.title}:** {method.summary} It adds made-up styles to MNIST, and nearer "
        "neighbors count for more."
    )
    if has_lessons:
        line += f" Distances to your lessons are multiplied by {LESSON_DISCOUNT}."
    return f"{line} **Plain pixels:** MNIST alone, pixel by pixel, one vote each."


def _beside_pixels(readings: Sequence[Reading], k: int) -> Scores:
    chosen = "".join(reading.label(k) for reading in readings)
    plain = "".join(reading.plain_digits[k - 1] for reading in readings)
    if len(readings) > _LONGEST_BESIDE:
        same = sum(one == other for one, other in zip(chosen, plain, strict=True))
        return [("Plain pixels agrees on", f"{same} of {len(readings)}")]
    return [(METHODS[READER.value].title, chosen), ("Plain pixels", plain)]


def _guess(why: DigitExplanation) -> str:
    return f"Its nearest guess is {why.prediction}. If digits touch, write them apart."


def _histogram(why: DigitExplanation, reader: DigitReader) -> None:
    distances, limit = reader.validation_distances, reader.unfamiliar_distance
    counts, edges = np.histogram(distances, _BINS)
    x, y = edges.repeat(2), np.pad(counts.repeat(2), 1)
    summary = (
        f"Its {DRAWING_K} nearest neighbors are {readable(why.mean_distance)} away on average. For "
        f"{FAMILIAR_SHARE:.1%} of validation digits, which are real ones kept for checking, that "
        f"distance is under {readable(limit)}."
    )
    st.markdown(f":small[{summary}]")
    chart(
        "histogram",
        [Series("", x, y, ACCENT, band=(np.zeros(len(y)), y))],
        Axis("Mean distance", low=0, high=1.12 * max(edges[-1], why.mean_distance)),
        Axis("Digits", low=0),
        alt=f"A histogram of validation digits. {summary}",
        height=9,
        phone_height=9,
        marks={f"Yours: {readable(why.mean_distance)}": why.mean_distance},
    )
