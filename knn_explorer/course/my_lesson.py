"""A teacher's own lesson, which the browser keeps, and its file. docs/links.md has the format."""

import json
import secrets
from typing import Any

from knn_explorer.course.stop import Stop
from knn_explorer.state import links
from knn_explorer.state.pages import PAGES, Link
from knn_explorer.state.settings import Kept

CHAPTER = "My lesson"
FILE_FORMAT = "knn-explorer-lesson"
VERSION = 1
MAX_STOPS = 60
MAX_CHOICES = 6
MAX_FILE = 400_000  # Bytes. The browser has to keep the lesson, beside all other work.
LONGEST = {"question": 300, "choice": 60, "explanation": 800}

Lesson = tuple[Stop, ...]


def make_stop(
    question: str,
    link: Link,
    choices: tuple[str, ...] = (),
    guess_with: str = "",
    right: str = "",
    why: str = "",
    id: str = "",
) -> Stop:
    """Return a stop of a teacher's lesson, or raise a ValueError that says what is wrong."""
    if not question.strip():
        raise ValueError("A stop needs a question.")
    if link.page not in PAGES or not PAGES[link.page].listed:
        raise ValueError("A stop is on a page that this app does not have.")
    if len(set(choices)) < len(choices) or len(choices) > MAX_CHOICES:
        raise ValueError(f"A stop offers at most {MAX_CHOICES} choices, which must all differ.")
    if guess_with not in ("", "k", "query") or (guess_with and choices):
        raise ValueError("A guess is one of the choices, a k or a tap.")
    if choices and right and right not in choices:
        raise ValueError("The right answer must be one of the choices.")
    parts = [("question", question), ("explanation", why)]
    for part, text in parts + [("choice", choice) for choice in (*choices, right, id)]:
        if len(text) > LONGEST[part]:
            raise ValueError(f"Each {part} has at most {LONGEST[part]} characters.")
    id = id if id.startswith("my-") else f"my-{secrets.token_hex(4)}"
    return Stop(id, CHAPTER, question.strip(), link, choices, guess_with, right, why.strip())


def keep(lesson: Lesson) -> None:
    """Make this the teacher's lesson, or raise a ValueError if it is too large."""
    if len(lesson) > MAX_STOPS:
        raise ValueError(f"A lesson holds at most {MAX_STOPS} stops.")
    if len(as_file(lesson).encode()) > MAX_FILE:
        raise ValueError(f"A lesson holds at most {MAX_FILE // 1000} kB, edited points included.")
    LESSON.set(lesson)


def as_file(lesson: Lesson) -> str:
    """Return the text of a lesson file."""
    content = {"format": FILE_FORMAT, "version": VERSION, "stops": _as_data(lesson)}
    return json.dumps(content, indent=1) + "\n"


def read_file(data: bytes) -> Lesson:
    """Return the lesson in a file, or raise a ValueError."""
    match links.read_json(data, "lesson", MAX_FILE):
        case {"format": kind, "version": version, "stops": list(stops)} if kind == FILE_FORMAT:
            if version != VERSION:
                raise ValueError("This lesson was saved by a later release of kNN Explorer.")
            return _from_data(stops)
    raise ValueError("This file is not a lesson saved by kNN Explorer.")


def _as_data(lesson: Lesson) -> list[dict[str, object]]:
    return [
        {
            "id": stop.id,
            "question": stop.question,
            "page": stop.link.page,
            "settings": stop.link.params,
            "choices": stop.choices,
            "guess_with": stop.guess_with,
            "right": stop.right,
            "explanation": stop.why,
        }
        for stop in lesson
    ]


def _from_data(stops: list[Any]) -> Lesson:
    lesson: dict[str, Stop] = {}
    for number, data in enumerate(stops, 1):
        try:
            stop = _read_stop(data, taken=lesson)
        except ValueError as error:
            raise ValueError(f"Stop {number}: {error}") from None
        lesson[stop.id] = stop
    return tuple(lesson.values())


def _read_stop(data: Any, taken: dict[str, Stop]) -> Stop:
    match data:
        case {"question": str(question), "page": str(page), "settings": dict(settings)}:
            choices, id = data.get("choices", []), str(data.get("id", ""))
            if not isinstance(choices, list):
                raise ValueError("Its choices are not a list.")
            return make_stop(
                question,
                Link(page, {key: str(value) for key, value in settings.items()}),
                tuple(map(str, choices)),
                str(data.get("guess_with", "")),
                str(data.get("right", "")),
                str(data.get("explanation", "")),
                "" if id in taken else id,
            )
    raise ValueError("It lacks a question, a page or settings.")


LESSON = Kept[Lesson]("course", "lesson", "My lesson", (), _from_data, _as_data)
