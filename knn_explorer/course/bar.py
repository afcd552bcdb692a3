"""The lesson bar: a stop's question, the guess, Reveal and the way on. It also runs a room."""

import random
from typing import Any

import streamlit as st

from knn_explorer.course import classroom, progress
from knn_explorer.course.classroom import Seat
from knn_explorer.course.progress import GUESSES, PRESENTING, REVEALED, STOP
from knn_explorer.course.stop import Stop, tally
from knn_explorer.server import push, rooms
from knn_explorer.server.rooms import RoomError, Step
from knn_explorer.state import address, browser
from knn_explorer.state.pages import Page
from knn_explorer.state.settings import Position, Text
from knn_explorer.ui.components import bridge

KEY = "lesson-bar"
# What a page takes the server. A class fetches its new view at this pace, after the bar's news.
_SECONDS_A_PAGE = 0.02
_SECONDS_FOR_A_BAR = 0.005
_LOST = (
    "The server restarted, or the room expired. It is open again under the same code, but its "
    "earlier guesses and drawings are lost."
)

# The room's step that this student's screen shows, and that step's page.
_FOLLOWED = Text("room", "followed", "Step on screen", "", longest=300)
_FOLLOWED_PAGE = Text("room", "followed-page", "Page of that step", "")
_TAP = Position("room", "tap", "Tap", None)


def above_title(page: Page) -> None:
    """Draw the bar if a lesson is under way, and hide from the page what would give it away."""
    seat = classroom.seat()
    if seat and not seat.is_teacher:
        _follow(seat, page)
    has_bar = seat or STOP.value or PRESENTING.value
    place = st.container() if has_bar else None  # First, so that no progress bar moves it.
    step = _step(seat)
    if seat and seat.is_teacher and seat.room and (step is None or _is_complete(step)):
        seat.room.show(step)

    visit, is_here = address.visit(), step is not None and step.stop.link.page == page.name
    visit.withheld = _withheld(step) if step and is_here else frozenset()
    visit.class_taps = _class_taps(seat, step) if seat and step and is_here else ()
    if place is not None:
        with place:
            _bar(page, step)


@st.fragment
def _bar(page: Page, own_step: Step | None) -> None:
    seat = classroom.seat()
    is_student = seat is not None and not seat.is_teacher
    step = _step(seat) if is_student else own_step
    news, refusal = bridge.receive(KEY), ""
    if news and "guess" in news:
        refusal = _take_guess(seat, step, news)
    if news and "action" in news:
        _act(seat, step, news)
        st.rerun()

    data: dict[str, Any] = {"presenting": PRESENTING.value, "notice": refusal}
    if step:
        data |= _stop_data(step, page, seat)
    if seat:
        _listen(seat)
        data |= _room_data(seat, step, page, refusal)
    bridge.mount("lesson", KEY, data)
    if news:
        browser.save_after_fragment("lesson")


def _step(seat: Seat | None) -> Step | None:
    """Return the step that this user is at. While its numbers are computed, it has no answer."""
    if seat and not seat.is_teacher:
        return seat.room.step if seat.room else None
    stop = progress.find(STOP.value)
    if stop and REVEALED.value and (answered := progress.answered(stop)):
        return Step(answered, True)
    return Step(stop, False) if stop else None


def _is_complete(step: Step) -> bool:
    return step.is_revealed == REVEALED.value


def _withheld(step: Step) -> frozenset[str]:
    if step.stop == progress.COLLECT_DIGITS:
        return frozenset({"try"})
    keys = step.stop.hide | {"view", "try"}
    return keys if step.is_revealed else keys | {"answer"}


def _class_taps(seat: Seat, step: Step) -> tuple[tuple[float, float], ...]:
    if seat.room and step.is_revealed and step.stop.guess_with == "query":
        return tuple(map(_TAP.parse, seat.room.guesses(step.stop.id).values()))
    return ()


def _name_of(seat: Seat, step: Step | None) -> str:
    return f"{seat.code} {step.stop.id} {step.is_revealed}" if step else ""


def _is_roaming(seat: Seat, page: Page) -> bool:
    has_followed = _FOLLOWED.value.startswith(f"{seat.code} ")
    return has_followed and page.name != _FOLLOWED_PAGE.value


def _follow(seat: Seat, page: Page) -> None:
    """Bring a student to the teacher's step, unless they have gone to another page."""
    step = _step(seat)
    is_on_the_way = address.visit().wanted is not None
    if _FOLLOWED.value == _name_of(seat, step) or is_on_the_way:
        return
    if step is None:
        _FOLLOWED.set("")
    elif not _is_roaming(seat, page):
        _go_to(seat, step)
        st.rerun()


def _go_to(seat: Seat, step: Step) -> None:
    _FOLLOWED.set(_name_of(seat, step))
    _FOLLOWED_PAGE.set(step.stop.link.page)
    if step.is_revealed:
        address.go(progress.with_guess(step.stop, _guess(seat, step.stop)), is_step=False)
    else:
        address.go(step.stop.link, is_step=False)


def _listen(seat: Seat) -> None:
    if seat.is_teacher:
        push.listen(rooms.teacher_of(seat.code))
    elif classroom.is_admitted(seat.code):
        push.listen(rooms.students_of(seat.code))
        if seat.room and not browser.is_fragment_run():
            seat.room.tell_teacher()  # This student may have just arrived.


def _guess(seat: Seat | None, stop: Stop) -> str | None:
    if seat and seat.room and not seat.is_teacher:
        return seat.room.guesses(stop.id).get(classroom.student())
    return GUESSES.value.get(stop.id)


def _take_guess(seat: Seat | None, step: Step | None, news: bridge.Message) -> str:
    """Record a guess, or return the reason why it does not count."""
    if step is None or news["stop"] != step.stop.id or step.is_revealed:
        return "That question has closed, so the guess was not counted."
    stop, page = step.stop, address.visit().page
    if stop.guess_with:
        settings = page.in_link if page else ()
        setting = next((each for each in settings if each.key == stop.guess_with), None)
        if setting is None or setting.value is None:
            return "Tap the plane first." if setting else "This view has nothing to guess with."
        guess = setting.format(setting.value)
    elif news["guess"] in stop.choices:
        guess = news["guess"]
    else:
        return "That is not one of the choices."
    if seat is None or seat.is_teacher:
        progress.note_guess(stop, guess)
    elif seat.room:
        try:
            seat.room.guess(classroom.student(create=True), stop.id, guess)
        except RoomError as error:
            return str(error)
    return ""


def _act(seat: Seat | None, step: Step | None, news: bridge.Message) -> None:
    action = news["action"]
    if action == "stop presenting":
        PRESENTING.set(False)
    elif action == "dismiss":
        classroom.WAS_LOST.set(False)
    elif action == "room":
        address.go(classroom.ROOM_PAGE)
    elif seat and not seat.is_teacher:
        if action == "leave":
            classroom.leave()
        elif action in ("return", "follow") and step:
            _go_to(seat, step)
    elif step and news["stop"] == step.stop.id:  # A late press is not meant for the next stop.
        _steer(action, step)


def _steer(action: str, step: Step) -> None:
    lesson = progress.lesson_of(step.stop)
    number = [stop.id for stop in lesson].index(step.stop.id)
    match action:
        case "reveal":
            progress.reveal(lesson[number])
        case "next" if number + 1 < len(lesson):
            progress.open_stop(lesson[number + 1])
        case "next":
            progress.finish(lesson[number])
        case "back" if number > 0:
            progress.open_stop(lesson[number - 1], is_revealed=True)
        case "return":
            progress.open_stop(lesson[number], step.is_revealed)
        case "leave":
            progress.leave()


def _stop_data(step: Step, page: Page, seat: Seat | None) -> dict[str, Any]:
    """Return what the bar shows of a stop. Before Reveal, the answer is not even sent."""
    stop, steers = step.stop, seat is None or seat.is_teacher
    lesson = [other.id for other in progress.lesson_of(stop)]
    number, guess = lesson.index(stop.id), _guess(seat, stop)
    data: dict[str, Any] = {
        "stop": stop.id,
        "chapter": stop.chapter,
        "place": f"{number + 1} of {len(lesson)}" if len(lesson) > 1 else "",
        "question": stop.question,
        "choices": stop.choices,
        "guessWith": stop.guess_with,
        "guess": guess,
        "revealed": step.is_revealed,
        "away": stop.link.page != page.name,
        "steers": steers and stop != progress.COLLECT_DIGITS,
        "isFirst": number == 0,
        "isLast": number + 1 == len(lesson),
    }
    if step.is_revealed:
        data |= {"right": stop.right, "why": stop.why}
    return data


def _room_data(seat: Seat, step: Step | None, page: Page, refusal: str) -> dict[str, Any]:
    room = seat.room
    data: dict[str, Any] = {
        "room": classroom.spaced(seat.code),
        "isTeacher": seat.is_teacher,
        "notice": refusal or seat.trouble,
        "reloadFor": seat.code if classroom.needs_other_replica(seat.code) else None,
    }
    if room is None:
        return data
    guesses = room.guesses(step.stop.id) if step else {}
    if step and step.is_revealed and guesses:
        data["tally"] = tally(step.stop, guesses.values())
    if seat.is_teacher:
        data |= {"present": room.present, "guessed": len(guesses)}
        if classroom.WAS_LOST.value:
            data |= {"notice": _LOST, "dismissable": True}
    elif _is_roaming(seat, page):
        data["away"] = step is not None
    elif _FOLLOWED.value != _name_of(seat, step):
        # The bar has the news at once. The view follows, and not for the whole class at one time.
        data["away"] = False
        data["followIn"] = room.size * (_SECONDS_FOR_A_BAR + _SECONDS_A_PAGE * random.random())
    return data
