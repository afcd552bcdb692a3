"""Writes the parts of the docs that come from the course and from the pages' settings.

python -m scripts.write_docs
"""

import re
from importlib import import_module
from itertools import groupby
from typing import Any

from knn_explorer import SITE
from knn_explorer.course import chapters
from knn_explorer.state import links
from knn_explorer.state.pages import PAGES
from knn_explorer.state.settings import Choice, Flag, Number, Setting

_BETWEEN_MARKS = re.compile(r"(?<=write_docs -->\n).*(?=<!-- end -->)", re.DOTALL)
_GUESSES = {"k": "A value of k", "query": "A tap on the plane"}


def course() -> str:
    """Return each chapter as a table of its stops, with their computed answers."""
    lines = []
    by_chapter = groupby(chapters.course(), lambda stop: stop.chapter)
    for number, (title, stops) in enumerate(by_chapter, 1):
        lines += [f"### {number}. {title}", "", "| Ask | Guess | Reveal |", "| --- | --- | --- |"]
        for stop in map(chapters.with_numbers, stops):
            query = links.as_query({**stop.link.params, "stop": stop.id})
            link = f"[{stop.question}](http://localhost:8501/{stop.link.page}?{query})"
            choices = [f"**{each}**" if each == stop.right else each for each in stop.choices]
            guess = " / ".join(choices) or _GUESSES[stop.guess_with]
            lines.append(f"| {link} | {guess} | {stop.why} |")
        lines.append("")
    return "\n".join(lines)


def parameters() -> str:
    """Return a table of each page's parameters."""
    lines = []
    for name in (name for name, info in PAGES.items() if info.listed):
        page = import_module(f"knn_explorer.views.{name}.settings").PAGE
        lines += [f"### /{name}", "", "| Parameter | Sets | Default | Values |"]
        lines.append("| --- | --- | --- | --- |")
        for setting in page.in_link:
            if setting not in (page.hide, page.lock):
                lines.append(_row(setting))
        lines.append("")
    return "\n".join(lines)


def _row(setting: Setting[Any]) -> str:
    default = setting.format(setting.default)
    try:
        setting.parse(default)
    except ValueError:  # It stands for a choice that the page makes.
        default = ""
    values = ""
    if isinstance(setting, Choice):
        values = ", ".join(f"`{option}`" for option in setting.options)
    elif isinstance(setting, Number):
        values = f"{setting.low} to {setting.high}"
    elif isinstance(setting, Flag):
        values = "`0`, `1`"
    return f"| `{setting.key}` | {setting.label} | {default and f'`{default}`'} | {values} |"


PARTS = {"teaching.md": course, "parameters.md": parameters}


def updated(name: str) -> str:
    """Return the text that a page of the docs should have."""
    text = (SITE / "docs" / name).read_text("utf-8")
    return _BETWEEN_MARKS.sub(lambda _: PARTS[name](), text)


if __name__ == "__main__":
    for name in PARTS:
        (SITE / "docs" / name).write_text(updated(name), "utf-8")
