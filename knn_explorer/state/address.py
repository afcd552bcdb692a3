"""Keeps the address and the view in step, in both directions.

A link is opened when a session starts, when the page changes, and when the browser reports that
its address was changed from outside, as by Back. After every run, `browser.save` writes the
address of what is on screen.
"""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from knn_explorer.state import links
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Setting


@dataclass
class Visit:
    """Where one user is, and where they are about to go.

    Attributes:
        common: The settings that every page's address holds, such as the stop of the course.
        from_browser: An address that the browser has reported, and that is not yet open.
        wanted: A link that the app itself is about to open.
        is_detour: Whether `wanted` takes the place of the present entry in the history.
        withheld: The keys of what a lesson hides for now, besides what the link hides.
        class_taps: Where the students of a room have tapped the plane, once that is revealed.
        steps: How many links the app itself has opened. Each is a step that Back undoes.
    """

    page: Page | None = None
    common: tuple[Setting[Any], ...] = ()
    from_browser: Params | None = None
    wanted: Link | None = None
    is_detour: bool = False
    withheld: frozenset[str] = frozenset()
    class_taps: tuple[tuple[float, float], ...] = ()
    steps: int = 0
    links_opened: int = 0
    notices: list[str] = field(default_factory=list)


def visit() -> Visit:
    """Return this user's visit."""
    return session_value("visit", Visit)


def go(link: Link, is_step: bool = True) -> None:
    """Open a view of any page. If it `is_step`, Back undoes it. The common settings stay.

    Call it from a callback or before the page starts. Anywhere else, follow it with `st.rerun()`.
    """
    now = visit()
    now.wanted, now.is_detour = link, not is_step
    if is_step:
        now.steps += 1


def current_link() -> Link:
    """Return the link to the view on screen."""
    page = visit().page
    if page is None:
        raise RuntimeError("No page has started.")
    return Link(page.name, links.params_of(page.in_link))


def current_query() -> str:
    """Return the part of the address bar after the question mark."""
    now = visit()
    settings = (*now.page.in_link, *now.common) if now.page else ()
    params = links.params_of(settings)
    for setting in settings:
        if setting.key in params:
            params[setting.key] = setting.shorten(params[setting.key])
    return links.as_query(params)


def current_place() -> list[object]:
    """Return what tells one entry of the browser's history from the next."""
    now = visit()
    settings = (*now.page.in_link, *now.common) if now.page else ()
    return [now.steps, *(setting.text for setting in settings if setting.is_place)]


def hidden() -> set[str]:
    """Return the keys of what is hidden on the open page, by its link or by a lesson."""
    return hidden_by_link() | visit().withheld


def hidden_by_link() -> set[str]:
    """Return the keys of what a link has hidden on the open page."""
    page = visit().page
    return set(page.hide.value.split(".")) & page.hideable.keys() if page else set()


def times_opened() -> int:
    """Count the links and files that this user has opened, each of which starts a view afresh."""
    return visit().links_opened


def arrive(page: Page) -> None:
    """Open the link that leads to this page, if any. One to another page stays `wanted`."""
    now = visit()
    params, now.from_browser = now.from_browser, None
    if page is not now.page:
        now.notices = []
        if params is None:
            params = st.query_params.to_dict()
    now.page = page

    ours = {"v", *(setting.key for setting in (*page.in_link, *now.common))}
    if now.wanted is None and params and not ours.isdisjoint(params):
        _open(page, params, now.common)
    elif now.wanted and now.wanted.page == page.name:
        link, now.wanted = now.wanted, None
        _open(page, link.params, ())


def _open(page: Page, params: Params, common: tuple[Setting[Any], ...]) -> None:
    now = visit()
    try:
        link = links.upgraded(page, params)
    except ValueError as error:
        now.notices = [str(error)]
        return
    now.notices = links.apply(common, link.params)
    if link.page == page.name:
        now.notices += links.apply(page.in_link, link.params) + page.check()
        now.links_opened += 1
    else:
        now.wanted, now.is_detour = link, True
