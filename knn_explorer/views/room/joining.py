"""The way into a room, for somebody who is not its teacher."""

import streamlit as st

from knn_explorer.course import classroom
from knn_explorer.course.classroom import Seat
from knn_explorer.server import rooms
from knn_explorer.ui.components.verdict import statement


def show(seat: Seat | None) -> None:
    if seat and seat.room:
        note = "Your screen follows the teacher's. Look around meanwhile, if you like."
        statement("verdict", "You are in the room.", note)
        return
    with st.form("join", border=False, width=360):
        st.text_input(
            "The code on the teacher's screen", max_chars=12, key="code", autocomplete="off"
        )
        st.form_submit_button("Join", type="primary", on_click=_join)
    st.caption("You need no account and give no name.")
    if seat is None:
        st.subheader("For teachers", anchor=False)
        st.markdown("In a room, the class follows your stops, and you see how everybody guessed.")
        with st.container(horizontal=True):
            st.button("Start a room", icon=":material/groups:", on_click=classroom.start)
            if key := classroom.LAST_KEY.value:
                label = f"Go back to room {classroom.spaced(rooms.code_of(key))}"
                st.button(label, on_click=classroom.start, args=(key,))


def offer_to_give_up() -> None:
    """For a teacher whose room could not be opened. The bar says why."""
    with st.container(horizontal=True):
        st.button("Try again", type="primary")
        st.button("Go on without a room", on_click=classroom.leave)


def _join() -> None:
    classroom.CODE.set(classroom.tidy(st.session_state["code"]))
