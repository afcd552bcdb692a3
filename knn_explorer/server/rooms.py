"""Rooms: a teacher's stop, the class's guesses and its drawings, in memory only.

A room's code is a hash of the teacher's secret key. So only that key can open the room, here or
on a server that has restarted, and knowing the code reveals nothing about the key.
"""

import hashlib
import secrets
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

from knn_core.arrays import Pixels
from knn_explorer.course.stop import Stop
from knn_explorer.server import push

ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None of I, L, O, 0 and 1, which look alike.
CODE_LENGTH = 6
MAX_ROOMS = 30
MAX_STUDENTS = 300
MAX_POLLS = 200
MAX_DRAWINGS = 1500  # At 784 bytes each, all rooms together hold under 50 MB.
MAX_DRAWINGS_EACH = 10
EXPIRY_SECONDS = 3 * 3600  # Since the teacher last did anything.
UNUSED_EXPIRY_SECONDS = 10 * 60  # For a room whose teacher has gone before anybody came.
# The whole server answers at most 300 different wrong codes a minute. With every room open, a
# search for any one of them then takes two months on average.
MAX_WRONG_CODES = 300
WRONG_CODE_SECONDS = 60
_TEACHER_UPDATE_SECONDS = 0.25


class RoomError(ValueError):
    """Says in a sentence for the user why something could not be done."""


class Step(NamedTuple):
    """Where the teacher is."""

    stop: Stop
    is_revealed: bool


@dataclass
class Poll:
    """One stop's guesses, by student."""

    stop: Stop
    guesses: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Drawing:
    """A digit from a student. Nobody but the teacher sees it until it is accepted."""

    number: int
    writer: int
    label: int
    image: Pixels
    is_accepted: bool = False


class Room:
    """One class. A student is a random token that their browser keeps."""

    def __init__(self, code: str, key: str) -> None:
        self.code = code
        self.key = key
        self.step: Step | None = None
        self.last_used = time.monotonic()
        self.had_students = False
        self.size = 0  # How many students were present when the teacher last moved.
        self._polls: dict[str, Poll] = {}
        self._drawings: list[Drawing] = []
        self._drawings_received = 0
        self._numbers: dict[str, int] = {}
        self._dropped_writers: set[int] = set()
        self._lock = threading.Lock()

    @property
    def present(self) -> int:
        """How many students' tabs are connected."""
        return push.audience(students_of(self.code))

    def show(self, step: Step | None) -> None:
        """Move the class to the teacher's step."""
        with self._lock:
            if step == self.step:
                return
            self.step = step
            if step and step.stop.id in self._polls:
                self._polls[step.stop.id].stop = step.stop
        self.size = self.present
        push.wake(students_of(self.code))

    def guess(self, student: str, stop_id: str, guess: str) -> None:
        """Record a student's guess, in place of their last one at this stop."""
        with self._lock:
            step = self.step
            if step is None or step.stop.id != stop_id or step.is_revealed:
                raise RoomError("This question is closed, so the guess was not counted.")
            if stop_id not in self._polls and len(self._polls) >= MAX_POLLS:
                raise RoomError(f"A room holds the guesses of at most {MAX_POLLS} stops.")
            self._number_of(student)
            self._polls.setdefault(stop_id, Poll(step.stop)).guesses[student] = guess
        self.tell_teacher()

    def guesses(self, stop_id: str) -> dict[str, str]:
        """Return the guesses at a stop, by student."""
        with self._lock:
            return dict(self._polls[stop_id].guesses) if stop_id in self._polls else {}

    def polls(self) -> list[Poll]:
        """Return every stop that has guesses, in the order of asking."""
        with self._lock:
            return [Poll(poll.stop, dict(poll.guesses)) for poll in self._polls.values()]

    def send_drawing(self, student: str, image: Pixels, label: int) -> None:
        """Take a digit for the teacher to look over. Sending it again only corrects its label."""
        with self._lock:
            writer = self._number_of(student)
            if writer in self._dropped_writers:
                raise RoomError("The teacher takes no more drawings from this browser.")
            theirs = [drawing for drawing in self._drawings if drawing.writer == writer]
            same = [drawing for drawing in theirs if (drawing.image == image).all()]
            if same and same[0].label == label:
                return
            if same:
                self._drawings.remove(same[0])
            elif len(theirs) >= MAX_DRAWINGS_EACH:
                raise RoomError(f"Each student can send {MAX_DRAWINGS_EACH} digits.")
            elif len(self._drawings) >= MAX_DRAWINGS:
                raise RoomError(f"A room holds at most {MAX_DRAWINGS:,} digits.")
            self._drawings_received += 1
            self._drawings.append(Drawing(self._drawings_received, writer, label, image.copy()))
        self.tell_teacher()

    def sent_by(self, student: str) -> int:
        """Count a student's drawings."""
        writer = self._numbers.get(student)
        return sum(drawing.writer == writer for drawing in self.drawings())

    def drawings(self) -> list[Drawing]:
        """Return all drawings, in the order of their arrival."""
        with self._lock:
            return list(self._drawings)

    def accept(self, numbers: set[int]) -> None:
        """Let the class see these drawings."""
        for drawing in self.drawings():
            if drawing.number in numbers:
                drawing.is_accepted = True

    def drop_drawing(self, number: int) -> None:
        """Remove one drawing."""
        with self._lock:
            self._drawings = [each for each in self._drawings if each.number != number]

    def drop_writer(self, writer: int) -> None:
        """Remove a sender's drawings, and take no more from them."""
        with self._lock:
            self._dropped_writers.add(writer)
            self._drawings = [each for each in self._drawings if each.writer != writer]

    def tell_teacher(self) -> None:
        """Update the counts on the teacher's screen."""
        push.wake(teacher_of(self.code), _TEACHER_UPDATE_SECONDS)

    def has_expired(self) -> bool:
        """Return whether the teacher has been away for too long."""
        idle = time.monotonic() - self.last_used
        if not self.had_students and not push.audience(teacher_of(self.code)):
            return idle > UNUSED_EXPIRY_SECONDS
        return idle > EXPIRY_SECONDS

    def _number_of(self, student: str) -> int:
        if student not in self._numbers and len(self._numbers) >= MAX_STUDENTS:
            raise RoomError(f"This room is full: it takes {MAX_STUDENTS} students.")
        return self._numbers.setdefault(student, len(self._numbers) + 1)


_rooms: dict[str, Room] = {}
_wrong_codes: OrderedDict[str, float] = OrderedDict()
_lock = threading.Lock()


def students_of(code: str) -> str:
    """Return the topic that a room's students listen to."""
    return f"students of {code}"


def teacher_of(code: str) -> str:
    """Return the topic that a room's teacher listens to."""
    return f"teacher of {code}"


def new_key() -> str:
    """Return a secret that opens and steers a room."""
    return secrets.token_urlsafe(18)


def code_of(key: str) -> str:
    """Return the code that students type."""
    number = int.from_bytes(hashlib.sha256(key.encode(errors="replace")).digest())
    base = len(ALPHABET)
    return "".join(ALPHABET[number // base**place % base] for place in range(CODE_LENGTH))


def open_room(key: str) -> tuple[Room, bool]:
    """Return the room of a teacher's key, and whether it had to be made."""
    code = code_of(key)
    _close_expired()
    with _lock:
        is_new = code not in _rooms
        if is_new and len(_rooms) >= MAX_ROOMS:
            raise RoomError(f"This server has {MAX_ROOMS} rooms open, which is its limit.")
        if is_new:
            _rooms[code] = Room(code, key)
        room = _rooms[code]
    if not secrets.compare_digest(room.key.encode(), key.encode(errors="replace")):
        raise RoomError("Another room has this code. Start a new one.")
    room.last_used = time.monotonic()
    if is_new:
        push.wake(students_of(code))  # After a restart, the students may be here first.
    return room, is_new


def admit(code: str) -> None:
    """Count a try at a code, or raise a RoomError if wrong codes are coming too quickly."""
    now = time.monotonic()
    with _lock:
        while _wrong_codes and now - next(iter(_wrong_codes.values())) > WRONG_CODE_SECONDS:
            _wrong_codes.popitem(last=False)
        if len(_wrong_codes) >= MAX_WRONG_CODES:
            raise RoomError("Too many wrong codes have been tried. Try again in a minute.")
        if code not in _rooms:
            _wrong_codes.setdefault(code, now)


def find(code: str) -> Room | None:
    """Return the room of a code that `admit` has let through."""
    room = _rooms.get(code)
    if room and room.has_expired():
        close(room)
        return None
    return room


def close(room: Room) -> None:
    """Forget a room, with its guesses and drawings."""
    with _lock:
        _rooms.pop(room.code, None)
    push.wake(students_of(room.code))


def _close_expired() -> None:
    for code in list(_rooms):
        find(code)
