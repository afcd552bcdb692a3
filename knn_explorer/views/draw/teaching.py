"""Teach a digit, and see and remove the lessons."""

import zlib

import numpy as np
import streamlit as st

from knn_core.arrays import Pixels
from knn_explorer.ui.components.taught import removed_lessons, taught_digits
from knn_explorer.views.draw.settings import LESSONS, MAX_LESSONS

_CHOICE = "that-was"
_LIST = "lessons"


def take_removals() -> None:
    """Forget the lessons that the user has just removed."""
    if removed := removed_lessons(_LIST):
        LESSONS.set(tuple(lesson for lesson in LESSONS.value if _id(lesson[0]) not in removed))


def offer(image: Pixels) -> None:
    """Draw the ten digits that `image` can be taught as."""

    def teach() -> None:
        digit, st.session_state[_CHOICE] = st.session_state[_CHOICE], None
        if digit is None:  # The second click of a double one lets go of the button.
            return
        others = [lesson for lesson in LESSONS.value if not np.array_equal(lesson[0], image)]
        if len(others) < MAX_LESSONS:
            LESSONS.set((*others, (image, digit)))

    if len(LESSONS.value) < MAX_LESSONS:
        st.pills("Wrong? That was a", range(10), key=_CHOICE, on_change=teach, wrap=True)
    else:
        st.caption(f"You have taught {MAX_LESSONS} digits, the most. Remove one to teach another.")


def show_lessons() -> None:
    """Draw the lessons, if there are any."""
    taught_digits(_LIST, {_id(image): (image, digit) for image, digit in LESSONS.value})


def _id(image: Pixels) -> str:
    return f"{zlib.crc32(image.tobytes()):08x}"
