"""A view as a link or a scene file, and back. docs/links.md describes both formats."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from knn_core.plane.scene import make_scene
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import BY_PAGE, EDITS, recipe
from knn_explorer.ui.text import in_markdown

VERSION = 1
FILE_FORMAT = "knn-explorer-scene"
MAX_LINK = 1200  # Characters. A longer link makes a QR code too fine to scan from a seat.
MAX_FILE = 200_000  # Bytes: room for the most edits that a scene can have.

_POINTED_AT = ("query", "x", "step", "page", "cell")  # Set by clicks, with no control to hide.

Params = dict[str, str]


def hidden() -> set[str]:
    """Return the keys of what this user's link has hidden."""
    return session_value("hidden", set)


def times_opened() -> int:
    """Count the links and files that this user has opened, each of which starts a view afresh."""
    return _opened()["times"]


def _opened() -> Counter[str]:
    return session_value("links opened", Counter)


def hideable(page: str) -> dict[str, str]:
    """Return the keys and titles of what a link to this page can hide."""
    titles = {s.key: s.label for s in BY_PAGE[page] if s.key not in _POINTED_AT}
    curve = {"test": "Test curve"} if page == "choose_k" else {}
    return {**curve, "more": "Everything under More", "code": "Show the code", **titles}


def current(page: str, hide: Iterable[str] = ()) -> Params:
    """Return the parameters that reopen this user's view of a page."""
    changed = {s.key: s.format(s.value) for s in BY_PAGE[page] if s.value != s.default}
    params = {"v": str(VERSION), **changed, "hide": ".".join(sorted(hide))}
    return {key: text for key, text in params.items() if text}


def as_link(url: str, params: Params) -> str:
    """Add the parameters to a page's address."""
    return f"{url}?{urlencode(params)}"


def as_file(page: str, params: Params) -> str:
    """Return the text of a scene file."""
    settings = {key: text for key, text in params.items() if key != "v"}
    content = {"format": FILE_FORMAT, "version": VERSION, "page": page, "settings": settings}
    return json.dumps(content, indent=1) + "\n"


def read_file(data: bytes) -> tuple[str, Params]:
    """Return the page and the parameters in a scene file, or raise a ValueError."""
    if len(data) > MAX_FILE:
        raise ValueError(f"A scene file holds at most {MAX_FILE // 1000} kB. This one is larger.")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        raise ValueError("This file is not JSON, or it was cut short.") from None
    match content:
        case {"format": kind, "version": version, "page": str(page), "settings": dict(settings)}:
            if kind == FILE_FORMAT and page in BY_PAGE:
                return page, {**{k: str(v) for k, v in settings.items()}, "v": str(version)}
    raise ValueError("This file is not a scene saved by kNN Explorer.")


def open_view(page: str, params: Mapping[str, str]) -> list[str]:
    """Set a page's settings from parameters, and return a Markdown notice for each bad one.

    What the parameters leave out, or get wrong, takes its default.
    """
    if params.get("v", str(VERSION)) != str(VERSION):
        found = _quoted(params["v"])
        return [f"It has format version {found}, and this app reads version {VERSION}."]
    _opened()["times"] += 1
    notices = []
    for setting in BY_PAGE[page]:
        value = setting.default
        try:
            if setting.key in params:
                value = setting.parse(params[setting.key])
        except ValueError as error:
            notices.append(f"{_quoted(f'{setting.key}={params[setting.key]}')} {error}.")
        setting.load(value)
    try:
        make_scene(recipe()).edited(EDITS.value)
    except ValueError as error:
        EDITS.set(())
        notices.append(f"Its edits do not fit its data. {error}")

    hide = set(filter(None, params.get("hide", "").split(".")))
    known = {key for other in BY_PAGE for key in hideable(other)}
    hidden().clear()
    hidden().update(hide & known)
    return notices + [f"There is no {_quoted(key)} to hide." for key in sorted(hide - known)[:3]]


def _quoted(text: str) -> str:
    return in_markdown(text if len(text) <= 40 else text[:40] + "…")
