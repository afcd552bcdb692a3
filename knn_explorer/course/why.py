"""The "Why?" of each view. Its prose is in why/, one Markdown file a view."""

import re
from functools import cache
from pathlib import Path

import streamlit as st

from knn_explorer.state import address
from knn_explorer.state.pages import Page
from knn_explorer.ui.components.unroll import unroll

FOLDER = Path(__file__).with_suffix("")
_INCLUDE = re.compile(r"^<!-- include (\S+) -->$", re.MULTILINE)
_UNROLL = "<!-- unroll -->"


def file_of(page: Page, tab: str | None) -> Path:
    """Return the file that explains a view."""
    return FOLDER / (f"{page.name}.{tab}.md" if tab else f"{page.name}.md")


def why_button(page: Page) -> None:
    """Draw the closed "Why?" of the view on screen, unless a question about it is still open."""
    prose = _prose(file_of(page, page.tabs.value if page.tabs else None))
    if not prose or "answer" in address.hidden():
        return
    popover = st.popover("Why?", icon=":material/help:", key="why", on_change="rerun")
    if popover.open:
        with popover, st.container(width=560, key="why-prose"):
            before, has_picture, after = prose.partition(_UNROLL)
            st.markdown(before, anchors=False)
            if has_picture:
                unroll("why-unroll")
                st.markdown(after, anchors=False)


@cache
def _prose(path: Path) -> str:
    if not path.exists():
        return ""
    return _INCLUDE.sub(lambda found: _prose(FOLDER / found[1]), path.read_text("utf-8"))
