"""Reads the course from course.toml, which also drives docs/teaching.md and the tests."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from knn_explorer.course import facts
from knn_explorer.course.stop import Stop
from knn_explorer.state import links
from knn_explorer.state.pages import Link


@cache
def source() -> list[dict[str, Any]]:
    """Return the chapters as they are written."""
    text = Path(__file__).with_name("course.toml").read_text("utf-8")
    return list(tomllib.loads(text)["chapter"])


@cache
def course() -> tuple[Stop, ...]:
    """Return every stop, in order. Their answers still have gaps for `with_numbers` to fill."""
    return tuple(_read(stop, chapter["title"]) for chapter in source() for stop in chapter["stop"])


def with_numbers(stop: Stop) -> Stop:
    """Compute the numbers of a stop of the course, and put them in its answer."""
    numbers = facts.of(stop)
    return replace(stop, right=stop.right.format(**numbers), why=stop.why.format(**numbers))


def _read(stop: dict[str, Any], chapter: str) -> Stop:
    page, _, query = stop["link"].partition("?")
    return Stop(
        stop["id"],
        chapter,
        _one_line(stop["question"]),
        Link(page, {"v": str(links.VERSION), **links.from_query(query)}),
        tuple(stop.get("choices", ())),
        stop.get("guess_with", ""),
        stop.get("right", ""),
        _one_line(stop["why"]),
        frozenset(stop.get("hide", "").split()),
        links.from_query(stop.get("reveal", "")),
        stop.get("facts", ""),
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())
