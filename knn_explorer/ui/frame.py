"""The frame around every page: navigation, the title row and the "Try this" line."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_explorer import PACKAGE, SITE
from knn_explorer.server import jobs, memory
from knn_explorer.state.session import session_value
from knn_explorer.state.setting_types import Choice
from knn_explorer.state.settings import BY_PAGE
from knn_explorer.ui import controls
from knn_explorer.ui.share import open_link, share_button

# The browser fetches a Material icon for its tab from another host, so no page has one.
_ICON = (PACKAGE / "icon.svg").read_text("utf-8")


class PageInfo(NamedTuple):
    """How the navigation and the home page present a page."""

    title: str
    icon: str
    blurb: str


PAGES = {
    "neighbors": PageInfo("Neighbors", "scatter_plot", "Drag a point and watch the vote change."),
    "mnist": PageInfo("MNIST", "grid_view", "Browse 10,000 digits, and see why some go wrong."),
    "choose_k": PageInfo("Choose k", "show_chart", "Find the k between too jumpy and too blunt."),
    "draw": PageInfo("Draw", "draw", "Write a digit and meet its nearest neighbors."),
    "limits": PageInfo("Limits", "broken_image", "Break pixel distance, then mend it."),
    "dimensions": PageInfo("Dimensions", "deployed_code", "See “near” fade as dimensions grow."),
    "your_data": PageInfo("Your data", "table", "Go from a spreadsheet to an honest score."),
}


class Header(NamedTuple):
    """The open tab, if the page has tabs, and the place for the page's own buttons."""

    view: str
    actions: DeltaGenerator


def page_file(name: str) -> Path:
    """Return the script of a page."""
    return SITE / "pages" / f"{name}.py"


def run_app(home: Callable[[], None]) -> None:
    """Draw the navigation and the page that the address names, then wait for its slow work."""
    st.set_page_config(page_icon=_ICON, layout="wide")
    memory.start_sweeping()
    jobs.forget_pending()
    _navigation(home).run()
    jobs.wait_for_pending()


def start_page(name: str, views: Choice | None = None) -> Header:
    """Open the link, if there is one, and draw the title row. Every page calls this first."""
    if not session_value("navigated", list):
        # A fresh server runs a file in pages/ without app.py, until somebody declares the
        # navigation. Doing so here makes the second run, and all later ones, go through app.py.
        _navigation(SITE / "app.py")
        st.rerun()
    open_link(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(PAGES[name].title, anchor=False, width="content")
        view = controls.buttons(views, labelled=False) if views else ""
        st.space("stretch")
        actions = st.container(horizontal=True, width="content")
        loaded = share_button(name) if name in BY_PAGE else None
    if loaded:
        st.switch_page(page_file(loaded))
    return Header(view, actions)


def picture_and_answer() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return the two columns that most views have. On a phone the picture comes first."""
    picture, answer = st.columns([3, 2], gap="medium")
    return picture, answer


def try_this(markdown: str) -> None:
    """Draw the line that suggests an experiment."""
    st.markdown(f":material/lightbulb: **Try this.** {markdown}")


def _navigation(home: Callable[[], None] | Path) -> st.Page:
    first = st.Page(home, title="kNN Explorer", default=True)
    pages = [st.Page(page_file(name), title=page.title) for name, page in PAGES.items()]
    navigated: list[bool] = session_value("navigated", list)
    navigated[:] = [True]
    return st.navigation([first, *pages], position="top")
