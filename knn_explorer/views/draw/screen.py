"""The whole of Draw: the canvas on one side, and the answer on the other."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from knn_core.images import DigitReader, render_strokes
from knn_explorer.course import classroom
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import live, try_this
from knn_explorer.views.draw import answer, canvas, lessons, photos
from knn_explorer.views.draw.canvas import Canvas
from knn_explorer.views.draw.readings import (
    Reading,
    chosen_reader,
    matches_of,
    plain_model,
    read_all,
)
from knn_explorer.views.draw.settings import DRAWING, LESSONS, PHOTO, PREPARE, READER, SELECTED, K

_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text('utf-8')}</style>"


def show() -> None:
    """Draw the page."""
    st.html(_STYLE)
    photos.photo_input()
    _canvas_and_answer()


@live
def _canvas_and_answer() -> None:
    """A stroke, a tap or a move of k runs only this again."""
    # One stroke is likely followed by another, so the other values of k wait for k's turn.
    ks = [K.value] if canvas.take_changes() else controls.reachable(K)
    lessons.take_changes()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        controls.slider(K)
    with right, st.container(key="draw-method"), controls.bar():
        controls.select(READER)
        if not PHOTO.value:
            controls.toggle(PREPARE)
    with right, st.container(key="draw-jobs", gap=None):
        reader = chosen_reader()
        plain = plain_model() if reader else None
        shown = canvas.current(reader)
    readings: list[Reading] = []
    if reader and plain and "answer" not in hidden():
        readings = read_all([digit.image for digit in shown.digits], reader, plain)
    selected = _selected(readings)
    with left:
        canvas.show(shown, readings, selected)
    with right:
        with st.container(key="draw-answer"):
            if reader and readings:
                _answer(shown, readings, selected, reader, ks)
            else:
                _no_answer(shown)
        lessons.show(shown.digits[selected].image if readings else None)
        try_this("Draw small in a corner, then switch the preparation off.")


def _selected(readings: Sequence[Reading]) -> int:
    """Return the digit that was tapped, or else the first unfamiliar one, or else the last."""
    if 0 < SELECTED.value <= len(readings):
        return SELECTED.value - 1
    unfamiliar = [place for place, reading in enumerate(readings) if reading.unfamiliar]
    return unfamiliar[0] if unfamiliar else len(readings) - 1


def _answer(
    shown: Canvas, readings: Sequence[Reading], selected: int, reader: DigitReader, ks: list[int]
) -> None:
    is_one_digit = len(readings) == 1
    if is_one_digit:
        caption = "Your photo" if shown.backdrop else "Your drawing"
        if shown.backdrop is None and DRAWING.value is None:
            caption = "The example"
    else:
        caption = f"Digit {selected + 1}"
        answer.number(shown.digits, readings)
    matches = matches_of(shown.digits[selected].image, reader)
    why = answer.digit(matches, readings[selected], caption, ks, main=is_one_digit)
    _offer_to_class(shown)
    st.markdown(f":small[{answer.method_line(has_lessons=bool(LESSONS.value))}]")
    answer.neighbors(why, reader)


def _no_answer(shown: Canvas) -> None:
    if shown.message:
        statement("verdict", shown.message)
    elif "answer" not in hidden():
        statement("verdict", "Go ahead and draw. The answer comes in a moment.")
    if shown.error:
        st.error(shown.error)
    _offer_to_class(shown)


def _offer_to_class(shown: Canvas) -> None:
    """In a room, let a student send the one digit that they have drawn."""
    if shown.backdrop is None and DRAWING.value and len(shown.digits) == 1:
        image = shown.digits[0].image if PREPARE.value else render_strokes(DRAWING.value)
        classroom.offer_to_send(image)
