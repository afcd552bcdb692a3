"""Tells the user about what is out of sight: changed settings, and controls that a link hid."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_explorer.state import address
from knn_explorer.state.pages import Page
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Choice, Flag, Number, Setting, used
from knn_explorer.ui.text import as_sentence, listed


@dataclass
class Sight:
    """What this run has drawn.

    Attributes:
        controls: The settings whose controls are in plain sight.
        outside_fragments: The settings whose controls only a whole run redraws, with their texts.
        line: The place that names the settings out of sight.
    """

    controls: set[Setting[Any]] = field(default_factory=set)
    outside_fragments: dict[Setting[Any], str | None] = field(default_factory=dict)
    is_under_more: bool = False
    is_in_fragment: bool = False
    line: DeltaGenerator | None = None


def sight() -> Sight:
    """Return what this user has in sight."""
    return session_value("sight", Sight)


def note_control(setting: Setting[Any]) -> None:
    """Record that a setting's control has been drawn."""
    if not sight().is_under_more:
        sight().controls.add(setting)
    if not sight().is_in_fragment and isinstance(setting, Choice | Flag | Number):
        sight().outside_fragments[setting] = setting.text


def page_is_behind() -> bool:
    """Return whether a control outside the fragments has changed since the page was drawn."""
    return any(setting.text != text for setting, text in sight().outside_fragments.items())


def start() -> None:
    """Begin a run with no setting read, and no control drawn."""
    used().clear()
    sight().controls.clear()
    sight().outside_fragments.clear()
    sight().is_under_more = sight().is_in_fragment = False


def reserve_line() -> None:
    """Keep a place for `name_settings`, which can only be known at the end of the run."""
    sight().line = st.container(key="also-set")


def name_settings() -> None:
    """Name each setting that the page has read, is not at its default, and is not in sight."""
    page, line = address.visit().page, sight().line
    if page is None or line is None:
        return
    out_of_sight = used() - sight().controls
    names = [
        as_sentence(setting.describe(setting.value))
        for setting in page.settings
        if setting in out_of_sight and setting.has_control and setting.text is not None
    ]
    if names:
        line.caption(":material/tune: " + " · ".join(names))


def offer_hidden(page: Page) -> None:
    """Draw the one control that says what the link hides, and offers it back."""
    hidden = address.hidden_by_link()
    with st.container(key="hidden-note", width="content"):
        if not hidden:
            return
        titles = [title for key, title in page.hideable.items() if key in hidden]
        with st.popover("Hidden", icon=":material/visibility_off:", type="tertiary"):
            st.markdown(f"This link hides {listed([f'“{title}”' for title in titles])}.")
            if page.lock.value:
                st.caption("Whoever made the link chose to keep it that way.")
            else:
                st.button("Show everything", on_click=page.hide.set, args=("",))
