"""Where one user is in the course or in their own lesson, and what they have guessed."""

from typing import Any

from knn_explorer.course import chapters, facts
from knn_explorer.course.my_lesson import LESSON
from knn_explorer.course.stop import Stop
from knn_explorer.server import jobs
from knn_explorer.state import address
from knn_explorer.state.links import VERSION
from knn_explorer.state.pages import HOME, Link
from knn_explorer.state.settings import Flag, Kept, Text

OWNER = "course"
MAX_GUESSES = 200

COLLECT_DIGITS = Stop(
    "class-digits",
    "The class is the data set",
    "Draw a digit, and send it to the class. A few different ones help most.",
    Link("draw", {"v": str(VERSION)}),
)
"""A stop that only the teacher of a room opens."""


def _read_guesses(stored: Any) -> dict[str, str]:
    return {str(stop): str(guess) for stop, guess in stored.items()}


STOP = Text(OWNER, "stop", "Stop", "", has_control=False, is_place=True)
REVEALED = Flag(OWNER, "revealed", "Revealed", False, has_control=False)
PRESENTING = Flag(OWNER, "present", "Presenting", False, has_control=False)
LAST_STOP = Kept[str](OWNER, "last", "The stop to resume at", "", str)
IS_FINISHED = Kept[bool](OWNER, "finished", "Has reached the end", False, bool)
GUESSES = Kept[dict[str, str]](OWNER, "guesses", "Guesses", {}, _read_guesses)


def find(stop_id: str) -> Stop | None:
    """Return the stop of that name."""
    stops = (*chapters.course(), *LESSON.value, COLLECT_DIGITS)
    return next((stop for stop in stops if stop.id == stop_id), None)


def lesson_of(stop: Stop) -> tuple[Stop, ...]:
    """Return the stops that Back and Next go through from this one."""
    for lesson in chapters.course(), LESSON.value:
        if any(other.id == stop.id for other in lesson):
            return lesson
    return (stop,)


def answered(stop: Stop) -> Stop | None:
    """Return a stop with the numbers of its answer, or `None` while they are computed."""
    if not stop.facts:
        return stop
    label = "Working out the answer"
    return jobs.shared(
        "course", stop.id, label, lambda _: chapters.with_numbers(stop), needs=facts.needs(stop)
    )


def open_stop(stop: Stop, is_revealed: bool = False) -> None:
    """Go to a stop's view."""
    STOP.set(stop.id)
    REVEALED.set(is_revealed)
    if stop in chapters.course():
        LAST_STOP.set(stop.id)
    address.go(stop.view(is_revealed))


def reveal(stop: Stop) -> None:
    """Show the answer, over the view that it is about. A guess made in the view stays in it."""
    REVEALED.set(True)
    on_screen = address.current_link().params.get(stop.guess_with)
    if on_screen and on_screen != stop.link.params.get(stop.guess_with):
        note_guess(stop, on_screen)  # Moving it was the guess, with or without the button.
    address.go(with_guess(stop, GUESSES.value.get(stop.id)), is_step=False)


def with_guess(stop: Stop, guess: str | None) -> Link:
    """Return the revealed view, at the spot or the k that the user guessed, if they did."""
    link = stop.view(is_revealed=True)
    if stop.guess_with and guess:
        return Link(link.page, link.params | {stop.guess_with: guess})
    return link


def note_guess(stop: Stop, guess: str) -> None:
    """Remember a guess."""
    earlier = [item for item in GUESSES.value.items() if item[0] != stop.id]
    GUESSES.set(dict([*earlier, (stop.id, guess)][-MAX_GUESSES:]))


def leave() -> None:
    """Close the lesson bar, and stay on the view."""
    STOP.set("")
    REVEALED.set(False)


def finish(stop: Stop) -> None:
    """Go on from a lesson's last stop."""
    if stop in chapters.course():
        IS_FINISHED.set(True)
        LAST_STOP.set("")
    leave()
    address.go(Link(HOME, {"v": str(VERSION)}))
