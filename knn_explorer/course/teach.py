"""The Teach button: present, add the view to a lesson, or start a room."""

from collections.abc import Callable

import streamlit as st

from knn_explorer.course import classroom, my_lesson
from knn_explorer.course.my_lesson import LESSON, LONGEST
from knn_explorer.course.progress import PRESENTING
from knn_explorer.state import address
from knn_explorer.state.links import VERSION
from knn_explorer.state.pages import HOME, PAGES, Link, Page
from knn_explorer.ui.text import as_sentence

_GUESSES = {"": "One of my choices", "k": "A value of k", "query": "A tap on the plane"}


def teach_button(page: Page) -> None:
    """Draw the button. Students in a room have no use for it."""
    seat = classroom.seat()
    if PRESENTING.value or (seat and not seat.is_teacher):
        return
    popover = st.popover("Teach", icon=":material/school:", key="teach", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=340):
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Present", icon=":material/slideshow:", on_click=_close_and, args=(_present,))
            room = "My room" if seat else "Start a room"
            st.button(room, icon=":material/groups:", on_click=_close_and, args=(_open_room,))
        if page.name in PAGES and PAGES[page.name].listed:
            _add_stop(page)
        if LESSON.value:
            label = f"Open my lesson ({len(LESSON.value)})"
            st.button(label, type="tertiary", on_click=_close_and, args=(_open_lesson,))


def _close_and(action: Callable[[], None]) -> None:
    st.session_state["teach"] = False
    action()


def _present() -> None:
    PRESENTING.set(True)


def _open_room() -> None:
    if classroom.seat():
        address.go(classroom.ROOM_PAGE)
    else:
        classroom.start()


def _open_lesson() -> None:
    address.go(Link(HOME, {"v": str(VERSION), "view": "lesson"}))


def _add_stop(page: Page) -> None:
    keys = {"", *(setting.key for setting in page.settings)}
    kinds = [kind for kind in _GUESSES if kind in keys]
    number = len(LESSON.value) + 1  # It is part of each key, so an added stop leaves a clean form.
    with st.form(f"stop-{number}", border=False):
        st.markdown("**Add this view to my lesson**")
        st.text_input("Question", max_chars=LONGEST["question"], key=f"question-{number}")
        st.selectbox(
            "Students guess",
            kinds,
            format_func=_GUESSES.__getitem__,
            filter_mode=None,
            key=f"guess-{number}",
        )
        label = "Choices, one a line. Put * before the right one."
        st.text_area(label, height=68, max_chars=400, key=f"choices-{number}")
        label, longest = "What Reveal says", LONGEST["explanation"]
        st.text_input(label, max_chars=longest, key=f"why-{number}")
        st.form_submit_button(
            f"Add as stop {number}", type="primary", on_click=_add, args=(number,)
        )
    if refusal := st.session_state.pop("stop refused", None):
        st.error(as_sentence(refusal))


def _add(number: int) -> None:
    if number != len(LESSON.value) + 1:
        return  # The second click of a double click.
    question, guess_with, typed, why = (
        st.session_state[f"{field}-{number}"] for field in ("question", "guess", "choices", "why")
    )
    lines = [line.strip() for line in typed.splitlines() if line.strip(" *")]
    choices = tuple(line.removeprefix("*").strip() for line in lines)
    right = next((line[1:].strip() for line in lines if line.startswith("*")), "")
    try:
        stop = my_lesson.make_stop(
            question, address.current_link(), choices, guess_with, right, why
        )
        my_lesson.keep((*LESSON.value, stop))
    except ValueError as error:
        st.session_state["stop refused"] = str(error)
