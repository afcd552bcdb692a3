"""A view as a link or a scene file, and back. docs/links.md describes both formats."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from knn_explorer.state.pages import PAGES, Link, Page, Params
from knn_explorer.state.settings import Number, Setting
from knn_explorer.ui.text import in_markdown

VERSION = 2
FILE_FORMAT = "knn-explorer-scene"
MAX_LINK = 1200  # Characters. A longer link makes a QR code too fine to scan from a seat.
MAX_FILE = 200_000  # Bytes: room for the most edits that a scene can have.
_HIGHEST_K_OF_VERSION_1 = 5000


def params_of(settings: Iterable[Setting[Any]]) -> Params:
    """Return the parameters that bring back this user's values of these settings."""
    chosen = {setting.key: text for setting in settings if (text := setting.text) is not None}
    return {"v": str(VERSION), **chosen}


def as_query(params: Params) -> str:
    """Write parameters as the part of an address after the question mark."""
    return urlencode(params, safe="@")


def from_query(query: str) -> Params:
    """Read the part of an address after the question mark."""
    return dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))


def as_file(link: Link) -> str:
    """Return the text of a scene file."""
    settings = {key: text for key, text in link.params.items() if key != "v"}
    content = {"format": FILE_FORMAT, "version": VERSION, "page": link.page, "settings": settings}
    return json.dumps(content, indent=1) + "\n"


def read_json(data: bytes, kind: str, max_bytes: int) -> Any:
    """Return the content of a scene or lesson file, or raise a ValueError."""
    if len(data) > max_bytes:
        raise ValueError(f"A {kind} file holds at most {max_bytes // 1000} kB. This one is larger.")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise ValueError("This file is not JSON, or it was cut short.") from None


def read_file(data: bytes) -> Link:
    """Return the link in a scene file, or raise a ValueError."""
    match read_json(data, "scene", MAX_FILE):
        case {"format": kind, "version": version, "page": str(page), "settings": dict(settings)}:
            if kind == FILE_FORMAT and page in PAGES:
                params = {key: str(value) for key, value in settings.items()}
                return Link(page, {**params, "v": str(version)})
    raise ValueError("This file is not a scene saved by kNN Explorer.")


def upgraded(page: Page, params: Params) -> Link:
    """Return the link of today's version that shows what these parameters showed.

    It may lead to another page. A version that this release does not know raises a ValueError.
    """
    version = params.get("v", "1")
    if version == str(VERSION):
        return Link(page.name, params)
    if version != "1":
        found = _quoted(version)
        raise ValueError(f"It has format version {found}, and this app reads up to {VERSION}.")
    link = page.from_version_1(dict(params)) if page.from_version_1 else Link(page.name, params)
    return Link(link.page, {**link.params, "v": str(VERSION)})


def apply(settings: Iterable[Setting[Any]], params: Params) -> list[str]:
    """Set settings from parameters, and return a Markdown notice for each bad one.

    What the parameters leave out, or get wrong, takes its default.
    """
    notices = []
    for setting in settings:
        value = setting.default
        try:
            if setting.key in params:
                value = setting.parse(params[setting.key])
        except ValueError as error:
            notices.append(f"{_quoted(f'{setting.key}={params[setting.key]}')} {error}.")
        setting.set(value)
    return notices


def capped(params: Params, k: Number[int]) -> Params:
    """Bring a version 1 link's k within a page's limit. There, one k served all pages."""
    try:
        chosen = replace(k, high=_HIGHEST_K_OF_VERSION_1).parse(params.get(k.key, ""))
    except ValueError:
        return params
    return {**params, k.key: str(min(chosen, k.high))}


def _quoted(text: str) -> str:
    return in_markdown(text if len(text) <= 40 else text[:40] + "…")
