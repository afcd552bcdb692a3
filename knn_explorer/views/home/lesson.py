"""My lesson: a teacher's own stops, to reorder, save, load and start."""

from collections.abc import Callable

import streamlit as st

from knn_explorer.course import my_lesson, progress
from knn_explorer.course.my_lesson import LESSON, Lesson
from knn_explorer.course.stop import Stop
from knn_explorer.server import uploads
from knn_explorer.state.pages import PAGES
from knn_explorer.state.session import session_value
from knn_explorer.ui.text import as_sentence


def show() -> None:
    lesson, earlier = LESSON.value, _earlier()
    st.markdown("Set up any view, and add it here with a question from **Teach** on its page.")
    with st.container(horizontal=True):
        if lesson:
            start = progress.open_stop
            st.button("Start my lesson", type="primary", on_click=start, args=(lesson[0],))
            st.download_button(
                "Save as a file",
                my_lesson.as_file(lesson),
                "knn-lesson.json",
                "application/json",
                on_click="ignore",
                icon=":material/download:",
            )
        if earlier:
            st.button("Undo", icon=":material/undo:", on_click=_undo)
    with st.container(gap="xsmall", width=900):
        for number, stop in enumerate(lesson):
            _row(number, stop, len(lesson))
    with st.container(width=420):
        uploads.uploader(
            "Load a saved lesson", ["json"], key="lesson", max_megabytes=1, on_upload=_load
        )
    if refusal := st.session_state.pop("lesson refused", None):
        st.error(as_sentence(refusal))


def _row(number: int, stop: Stop, count: int) -> None:
    moves: dict[str, tuple[str, Callable[..., None], tuple[object, ...], bool]] = {
        "Open": ("play_arrow", progress.open_stop, (stop,), True),
        "Earlier": ("arrow_upward", _move, (stop, number - 1), number > 0),
        "Later": ("arrow_downward", _move, (stop, number + 1), number + 1 < count),
        "Remove": ("delete", _remove, (stop,), True),
    }
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text(f"{number + 1}. {stop.question} ({PAGES[stop.link.page].title})", width="stretch")
        for label, (icon, action, args, is_possible) in moves.items():
            st.button(
                label,
                key=f"{label}-{stop.id}",
                icon=f":material/{icon}:",
                type="tertiary",
                disabled=not is_possible,
                on_click=action,
                args=args,
            )


def _earlier() -> list[Lesson]:
    """Return the lessons that Undo goes back through."""
    return session_value("earlier lessons", list)


def _change(lesson: Lesson) -> None:
    before = LESSON.value
    my_lesson.keep(lesson)
    if before and before != lesson:
        _earlier()[:] = [*_earlier()[-9:], before]


def _undo() -> None:
    if _earlier():
        LESSON.set(_earlier().pop())


def _remove(stop: Stop) -> None:
    _change(tuple(other for other in LESSON.value if other.id != stop.id))


def _move(stop: Stop, place: int) -> None:
    others = [other for other in LESSON.value if other.id != stop.id]
    _change((*others[:place], stop, *others[place:]))


def _load(upload: uploads.Upload) -> None:
    try:
        _change(my_lesson.read_file(upload.data))
    except ValueError as error:
        st.session_state["lesson refused"] = str(error)
