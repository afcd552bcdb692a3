"""Controls whose options or default depend on the table, and the page's "More"."""

from collections.abc import Mapping

import streamlit as st

from knn_core.tables.proposal import Proposal
from knn_explorer.state.address import hidden
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Setting
from knn_explorer.ui import controls, unseen
from knn_explorer.views.your_data import settings
from knn_explorer.views.your_data.settings import S
from knn_explorer.views.your_data.study import Study

_SEARCHED_PAST = 20  # Options. A shorter list takes no typing, so a phone's keyboard stays closed.


def token_select(
    setting: Setting[str],
    titles: Mapping[str, str],
    value: str,
    default: str = "",
    width: int | None = 165,
) -> None:
    """Draw a list of tables, columns or cells, whose `titles` are given by token."""
    key = controls.widget_key(setting, value)
    # The browser knows the choice by its title, so it must also be told when only that changes.
    shown: dict[str, str] = session_value("titles shown", dict)
    if st.session_state.get(key) != value or shown.get(key) != titles[value]:
        st.session_state[key], shown[key] = value, titles[value]

    def change() -> None:
        chosen = st.session_state[key]
        setting.set("" if chosen == default else chosen)

    st.selectbox(
        setting.label,
        titles,
        format_func=titles.__getitem__,
        filter_mode="contains" if len(titles) > _SEARCHED_PAST else None,
        key=key,
        on_change=change,
        width=width or "stretch",
    )


def proposed(setting: S, default: object) -> S:
    """Return a setting with a proposal for its default, whose control is about to be drawn."""
    if setting.key not in hidden():
        unseen.note_control(setting)
    variant: S = settings.proposing(setting, default)
    return variant


def k_slider(study: Study) -> int:
    """Draw k, which rests where cross-validation puts it until the user moves it."""
    return controls.slider(proposed(settings.K, study.result.k), study.trial.split.max_k)


def k_of(study: Study) -> int:
    """Return the k that is on the slider."""
    return min(settings.K.value or study.result.k, study.trial.split.max_k)


def more(proposal: Proposal) -> None:
    """Draw the "More" button, with what decides who the neighbors are and how they count."""

    def draw() -> None:
        controls.buttons(proposed(settings.SCALING, proposal.scaling))
        controls.metric(settings.METRIC)
        if proposal.target is not None:
            controls.buttons(settings.WEIGHTS)
        controls.buttons(settings.TIE_ORDER)
        controls.number(settings.SEED)

    controls.more(draw)
