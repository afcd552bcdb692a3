"""One user's part in a room: as its teacher, or as a student."""

import secrets
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from knn_core.arrays import Pixels
from knn_explorer.course import progress
from knn_explorer.server import rooms
from knn_explorer.server.rooms import Room, RoomError
from knn_explorer.state import address
from knn_explorer.state.links import VERSION
from knn_explorer.state.pages import Link
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Flag, Kept, Text

OWNER = "room"
ROOM_PAGE = Link(OWNER, {"v": str(VERSION)})
PROXY_COOKIE = "knn_replica"  # docs/hosting.md has the proxy set it.
MAX_TRIES = 5  # Different codes that one session may try in a minute.

CODE = Text(OWNER, "room", "Room", "", longest=20, has_control=False)

# None of these is in any address or link. The key is this tab's. The browser's copy of it only
# lets the Room page offer the room back, after the tab was closed.
_KEY = Text(OWNER, "key", "Teacher's key", "")
LAST_KEY = Kept[str](OWNER, "key", "Key of the last room", "", str)
_WAS_OPEN = Flag(OWNER, "was-open", "The room has been open", False)
WAS_LOST = Flag(OWNER, "was-lost", "The room had to be opened again", False)
_STUDENT = Kept[str](OWNER, "student", "Student's token", "", lambda stored: str(stored)[:40])


class Seat(NamedTuple):
    """A user's place in a room. With no `room`, `trouble` says why."""

    code: str
    is_teacher: bool
    room: Room | None
    trouble: str = ""


@dataclass
class _Tries:
    admitted: str = ""
    times: list[float] = field(default_factory=list)


def seat() -> Seat | None:
    """Return this user's place in a room, if they have one."""
    if _KEY.value:
        return _teachers_seat(_KEY.value)
    code = tidy(CODE.value)
    if not code:
        return None
    CODE.set(code)
    try:
        _admit(code)
    except RoomError as error:
        return Seat(code, False, None, str(error))
    room = rooms.find(code)
    if room is None:
        return Seat(code, False, None, "This room is not open. Check the code, or wait for it.")
    room.had_students = True
    return Seat(code, False, room)


def is_admitted(code: str) -> bool:
    """Return whether this session may hear from the room of a code."""
    return session_value("room tries", _Tries).admitted == code


def tidy(code: str) -> str:
    """Return a code as it was meant, whatever its case and spacing."""
    return "".join(letter for letter in code.upper() if letter.isascii() and letter.isalnum())


def spaced(code: str) -> str:
    """Write a code so that it is easy to read off a wall."""
    return f"{code[:3]} {code[3:]}"


def start(key: str = "") -> None:
    """Open a room as its teacher, or take back the room of an earlier key."""
    _WAS_OPEN.set(bool(key))
    WAS_LOST.set(False)
    _KEY.set(key or rooms.new_key())
    LAST_KEY.set(_KEY.value)
    progress.leave()
    address.go(ROOM_PAGE)


def leave() -> None:
    """Leave the room. If its teacher leaves, it closes."""
    if (place := seat()) and place.is_teacher:
        if place.room:
            rooms.close(place.room)
        _KEY.set("")
        LAST_KEY.set("")
    CODE.set("")
    progress.leave()


def student(create: bool = False) -> str:
    """Return the token that makes one browser one student. It is made when first needed."""
    if create and not _STUDENT.value:
        _STUDENT.set(secrets.token_urlsafe(12))
    return _STUDENT.value


def needs_other_replica(code: str) -> bool:
    """Return whether a proxy has yet to send this browser to the process that has the room."""
    return st.context.cookies.get(PROXY_COOKIE, code) != code


def offer_to_send(image: Pixels) -> None:
    """In a room, draw the control that sends a drawn digit to the class."""
    place = seat()
    if place is None or place.room is None:
        return
    room = place.room

    def send() -> None:
        label, st.session_state["send-as"] = st.session_state["send-as"], None
        try:
            if label is not None:
                room.send_drawing(student(create=True), image, label)
        except RoomError as error:
            st.session_state["send refused"] = str(error)

    label = f"Send it to the class as a… ({room.sent_by(student())} sent)"
    st.pills(label, range(10), key="send-as", on_change=send, required=True, wrap=True)
    if refusal := st.session_state.pop("send refused", None):
        st.warning(refusal)


def _teachers_seat(key: str) -> Seat:
    code = rooms.code_of(key)
    CODE.set(code)
    try:
        room, is_new = rooms.open_room(key)
    except RoomError as error:
        return Seat(code, True, None, str(error))
    if is_new and _WAS_OPEN.value:
        WAS_LOST.set(True)
    if not needs_other_replica(code):
        _WAS_OPEN.set(True)
    return Seat(code, True, room)


def _admit(code: str) -> None:
    tries, now = session_value("room tries", _Tries), time.monotonic()
    if tries.admitted == code:
        return
    tries.times = [at for at in tries.times if now - at < rooms.WRONG_CODE_SECONDS]
    if len(tries.times) >= MAX_TRIES:
        raise RoomError("You have tried several codes. Try again in a minute.")
    rooms.admit(code)
    tries.times.append(now)
    tries.admitted = code
