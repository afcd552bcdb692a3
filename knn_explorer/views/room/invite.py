"""What the teacher projects while the class joins."""

import streamlit as st

from knn_explorer.course import chapters, classroom, progress
from knn_explorer.course.my_lesson import LESSON
from knn_explorer.server.rooms import Room
from knn_explorer.state import links
from knn_explorer.ui.share import show_link


def show(room: Room) -> None:
    code, words = st.columns([2, 3], gap="large")
    url = st.context.url or classroom.ROOM_PAGE.page
    with code:
        show_link(f"{url}?{links.as_query({'room': room.code})}")
    with words:
        st.markdown(f"Scan the picture, or open `{url}` and type")
        st.container(key="room-code").markdown(classroom.spaced(room.code))
        st.markdown("Everybody's screen then follows your stop.")
        resumed = progress.find(progress.LAST_STOP.value)
        with st.container(horizontal=True):
            first = chapters.course()[0]
            st.button(
                "Start the course", type="primary", on_click=progress.open_stop, args=(first,)
            )
            if resumed and resumed != first:
                st.button(
                    f"Resume at “{resumed.chapter}”", on_click=progress.open_stop, args=(resumed,)
                )
            if LESSON.value:
                st.button("Start my lesson", on_click=progress.open_stop, args=(LESSON.value[0],))
