import io
from collections import OrderedDict

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons.class_digits import accuracy_as_they_arrive, read_by_others
from knn_core.tables.export import safe_csv
from knn_explorer.course.stop import Stop
from knn_explorer.server import rooms
from knn_explorer.server.rooms import RoomError, Step
from knn_explorer.state.pages import Link
from knn_explorer.views.room import results

STOP = Stop("one", "", "=Who wins?", Link("neighbors", {}), choices=("A", "B"))


@pytest.fixture(autouse=True)
def room(monkeypatch):
    monkeypatch.setattr(rooms, "_rooms", {})
    monkeypatch.setattr(rooms, "_wrong_codes", OrderedDict())
    return rooms.open_room("the key")[0]


def blot(value):
    return np.full((28, 28), value, np.uint8)


def test_a_student_has_one_guess_and_can_change_it_until_reveal(room):
    room.show(Step(STOP, False))
    for student, guess in ("ann", "A"), ("ben", "B"), ("ann", "B"):
        room.guess(student, "one", guess)
    room.show(Step(STOP, True))
    for stop_id in "one", "another":
        with pytest.raises(RoomError, match="closed"):
            room.guess("ann", stop_id, "A")
    assert safe_csv(results.tallies(room)).decode("utf-8-sig").replace('"', "").splitlines() == [
        "Question,Guess,Students",
        "'=Who wins?,A,0",
        "'=Who wins?,B,2",
    ]


def test_only_the_key_opens_its_room(room):
    assert rooms.open_room("the key") == (room, False)
    assert rooms.open_room(room.code)[0] is not room
    assert len({rooms.code_of(rooms.new_key()) for _ in range(200)}) > 198


def test_wrong_codes_cannot_be_tried_quickly(room, monkeypatch):
    for _ in range(2 * rooms.MAX_WRONG_CODES):
        rooms.admit("ONETYPO")  # A whole class may wait for one room that is not open yet.
    for number in range(rooms.MAX_WRONG_CODES - 1):
        rooms.admit(f"WRONG{number}")
    with pytest.raises(RoomError, match="Too many"):
        rooms.admit(room.code)
    monkeypatch.setattr(rooms, "WRONG_CODE_SECONDS", -1)
    rooms.admit(room.code)


def test_rooms_are_bounded_and_expire(room):
    for number in range(rooms.MAX_ROOMS - 1):
        rooms.open_room(f"key {number}")
    with pytest.raises(RoomError, match="limit"):
        rooms.open_room("one more")
    room.had_students = True
    room.last_used -= rooms.UNUSED_EXPIRY_SECONDS + 1
    assert rooms.find(room.code) is room
    room.last_used -= rooms.EXPIRY_SECONDS
    assert rooms.open_room("one more")[1]
    assert rooms.find(room.code) is None


def test_students_and_their_drawings_are_bounded(room):
    for value in range(rooms.MAX_DRAWINGS_EACH):
        room.send_drawing("ann", blot(value), 1)
    room.send_drawing("ann", blot(0), 7)  # The same drawing, with its label corrected.
    assert (room.sent_by("ann"), room.drawings()[-1].label) == (rooms.MAX_DRAWINGS_EACH, 7)
    with pytest.raises(RoomError, match="Each student"):
        room.send_drawing("ann", blot(99), 1)
    for number in range(rooms.MAX_STUDENTS - 1):
        room.send_drawing(f"student {number}", blot(0), 1)
    with pytest.raises(RoomError, match="full"):
        room.send_drawing("late", blot(0), 1)


def test_only_accepted_drawings_are_downloaded_and_a_dropped_sender_stays_out(room):
    for student, value in ("ann", 1), ("ben", 2), ("cas", 3), ("ann", 4):
        room.send_drawing(student, blot(value), value)
    room.accept({1, 2, 3})
    room.drop_writer(2)
    with pytest.raises(RoomError, match="no more"):
        room.send_drawing("ben", blot(5), 5)
    saved = np.load(io.BytesIO(results.digits_file(room)))
    assert (saved["labels"].tolist(), saved["writers"].tolist()) == ([1, 3], [1, 3])


@pytest.mark.parametrize("seed", range(3))
def test_a_writer_is_read_only_from_the_others(seed):
    images, labels = (part[:300] for part in shared_mnist()[1])
    writers = np.random.default_rng(seed).integers(0, 12, len(images))
    rows = images.reshape(len(images), -1).astype(float)
    squares = (rows**2).sum(axis=1) - 2 * rows @ rows.T
    squares[writers == writers[:, None]] = np.inf
    assert (read_by_others(images, labels, writers) == labels[squares.argmin(axis=1)]).all()
    sizes, accuracy = accuracy_as_they_arrive(images, labels, writers)
    assert sizes[-1] == 300
    assert accuracy[-1] > accuracy[1] + 0.1
