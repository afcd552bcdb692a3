"""The frame around every page: navigation, the title row, notices and the "Try this" line."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, Literal, NamedTuple, ParamSpec

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_explorer import PACKAGE, SITE
from knn_explorer.server import startup
from knn_explorer.server.turns import turn
from knn_explorer.state import address, browser
from knn_explorer.state.pages import HOME, PAGES, Page
from knn_explorer.state.settings import Setting
from knn_explorer.ui import controls, unseen
from knn_explorer.ui.share import share_button

P = ParamSpec("P")

TITLE = "kNN Explorer"
# The browser fetches a Material icon for its tab from another host, so no page has one.
_ICON = (PACKAGE / "icon.svg").read_text("utf-8")
_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text('utf-8')}</style>"


class Layer(NamedTuple):
    """Something that runs across the pages, such as the course.

    Attributes:
        settings: What it adds to every page's address.
        above: Draws its part above the title, once the page's link has been opened.
        actions: Draws its buttons in the title row.
    """

    settings: tuple[Setting[Any], ...]
    above: Callable[[Page], None]
    actions: Callable[[Page], None]


class Header(NamedTuple):
    """The open tab, if the page has tabs, and the place for the page's own buttons."""

    view: str
    actions: DeltaGenerator


# Set by `run_app`, so a page that runs without app.py finds none.
_layers: ContextVar[Sequence[Layer] | None] = ContextVar("layers", default=None)


class _LeavingError(Exception):
    """Ends a page's script early, because the browser is about to go to another page."""


def page_file(name: str) -> Path:
    """Return the script of a page."""
    return SITE / "pages" / f"{name}.py"


def run_app(home: Callable[[], None], layers: Sequence[Layer] = ()) -> None:
    """Draw the navigation and the page that the address names."""
    startup.set_up()
    with turn():
        _draw_app(home, layers)


def _draw_app(home: Callable[[], None], layers: Sequence[Layer]) -> None:
    st.set_page_config(page_icon=_ICON, layout="wide")
    page = _navigation(home)
    startup.before_running(page_file(page.url_path) if page.url_path else SITE / "app.py")
    st.html(_STYLE)
    backstage = st.container(key="backstage")
    with backstage:
        browser.listen()
    _layers.set(layers)
    address.visit().common = tuple(setting for layer in layers for setting in layer.settings)
    with suppress(_LeavingError):
        page.run()
        unseen.name_settings()
    with backstage:
        browser.save("saver")


def start_page(page: Page) -> Header:
    """Open the link, if there is one, and draw the title row. Every page calls this first."""
    layers = _layers.get()
    if layers is None:
        # A fresh server runs a file in pages/ without app.py, until somebody declares the
        # navigation. Doing so here makes the second run, and all later ones, go through app.py.
        startup.set_up()
        _navigation(SITE / "app.py")
        st.rerun()
    above = st.container(key="above-title", gap="small")
    address.arrive(page)
    with above:
        for layer in layers:
            layer.above(page)
        _show_notices()
    if address.visit().wanted:
        raise _LeavingError

    unseen.start()
    with st.container(key="title-row", horizontal=True, vertical_alignment="center"):
        title = TITLE if page.name == HOME else PAGES[page.name].title
        st.title(title, anchor=False, width="content")
        with st.container(key="tabs", width="stretch"):
            view = controls.buttons(page.tabs, labelled=False) if page.tabs else ""
        with st.container(key="actions", horizontal=True, width="content", gap="xsmall"):
            unseen.offer_hidden(page)
            actions = st.container(horizontal=True, width="content", gap="xsmall")
            if page.name != HOME and PAGES[page.name].listed:
                share_button(page)
            for layer in layers:
                layer.actions(page)
    unseen.reserve_line()
    return Header(view, actions)


def live(draw: Callable[P, None]) -> Callable[P, None]:
    """Make a function a fragment: a control inside it runs only that function again.

    Use it in place of `st.fragment`, which would leave the address behind.
    """

    @wraps(draw)
    @turn()
    def draw_and_save(*args: P.args, **kwargs: P.kwargs) -> None:
        # Streamlit sends all changes of one moment as a run of the first one's fragment.
        if browser.is_fragment_run() and unseen.page_is_behind():
            st.rerun()
        unseen.sight().is_in_fragment = True
        draw(*args, **kwargs)
        unseen.sight().is_in_fragment = False
        browser.save_after_fragment(draw.__name__)

    return st.fragment(draw_and_save)


def picture_and_answer() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return the two columns that most views have. On a phone the picture comes first."""
    picture, answer = st.columns([3, 2], gap="medium")
    return picture, answer


def try_this(markdown: str) -> None:
    """Draw the line that suggests an experiment."""
    if "try" not in address.hidden():
        st.markdown(f":material/lightbulb: **Try this.** {markdown}")


def _show_notices() -> None:
    if notices := address.visit().notices:
        lines = "".join(f"\n- {notice}" for notice in notices)
        st.warning(f"Not all of this link or file could be used.{lines}")


def _navigation(home: Callable[[], None] | Path) -> st.Page:
    pages = [st.Page(home, title=TITLE, default=True)]
    for name, info in PAGES.items():
        visibility: Literal["visible", "hidden"] = "visible" if info.listed else "hidden"
        pages.append(st.Page(page_file(name), title=info.title, visibility=visibility))
    return st.navigation(pages, position="top")
