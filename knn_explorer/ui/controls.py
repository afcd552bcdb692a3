"""Widgets for settings. Each returns the value in force, also when a link has hidden it.

A view may offer less than a setting allows, such as k up to the number of points. It then shows
the nearest value that it has, and leaves the user's choice as it is for the other views.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_explorer.state.address import hidden
from knn_explorer.state.model import MetricSettings, VoteSettings
from knn_explorer.state.settings import Choice, Flag, N, Number, Setting
from knn_explorer.ui import unseen

_EVEN_STEPS = 200  # A slider with more values than this takes longer steps as it goes up.
_ROUND_NUMBERS = (*range(1, 50), *range(50, 100, 5), *range(100, 500, 25), *range(500, 9999, 250))


def bar() -> DeltaGenerator:
    """Return a row for controls, which wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def more(*groups: Callable[[], object]) -> None:
    """Put the controls that these functions draw behind the "More" button."""
    if "more" in hidden():
        return
    popover = st.popover("More", icon=":material/tune:", key="more", on_change="rerun")
    if popover.open:
        with popover, st.container(width=320):
            unseen.sight().is_under_more = True
            for draw in groups:
                draw()
            unseen.sight().is_under_more = False


def slider(setting: Number[N], high: N | None = None) -> N:
    """Draw a slider that ends at `high`, or at the setting's own limit."""
    low: N = setting.low
    high = setting.high if high is None else min(high, setting.high)
    value = min(setting.value, high)
    if setting.key in hidden():
        return value
    if (high - low) / setting.step > _EVEN_STEPS:
        steps = sorted({value, high, *(step for step in _ROUND_NUMBERS if low <= step < high)})
        st.select_slider(options=steps, value=value, **_wiring(setting, value))
    else:
        step, fixed = type(low)(setting.step), high <= low
        st.slider(
            min_value=low,
            max_value=low + step if fixed else high,
            value=value,
            step=step,
            format="%g",
            disabled=fixed,
            **_wiring(setting, value),
        )
    return value


def number(setting: Number[int], high: int | None = None, labelled: bool = True) -> int:
    """Draw a box for a whole number."""
    high = setting.high if high is None else high
    value = min(setting.value, high)
    if setting.key not in hidden():
        st.number_input(
            min_value=setting.low,
            max_value=high,
            value=value,
            width=150,
            icon=None if labelled else ":material/tag:",
            label_visibility="visible" if labelled else "collapsed",
            **_wiring(setting, value),
        )
    return value


def chosen(setting: Choice, only: Sequence[str] | None = None) -> str:
    """Return the option in force where a page offers `only` some."""
    return setting.value if only is None or setting.value in only else only[0]


def select(
    setting: Choice,
    titles: Mapping[str, str] | None = None,
    width: int | None = 165,
    label: str | None = None,
) -> str:
    """Draw a drop-down list, with other `titles` or `label` if given. A width of `None` fills."""
    titles = titles or setting.options
    options = list(titles)
    value = chosen(setting, options)
    if setting.key not in hidden():
        st.selectbox(
            options=options,
            index=options.index(value),
            format_func=titles.__getitem__,
            filter_mode=None,  # No typing, so that a phone keeps its keyboard closed.
            width=width or "stretch",
            **_wiring(setting, value, label),
        )
    return value


def scale(setting: Choice) -> str:
    """Draw a slider over options that come in an order."""
    if setting.key not in hidden():
        st.select_slider(
            options=list(setting.options),
            value=setting.value,
            format_func=setting.options.__getitem__,
            **_wiring(setting, setting.value),
        )
    return setting.value


def pager(setting: Number[int], pages: int) -> int:
    """Draw page numbers from 1 to `pages`."""
    value = min(setting.value, pages)
    wiring = _wiring(setting, value)
    st.pagination(pages, default=value, key=wiring["key"], on_change=wiring["on_change"])
    return value


def buttons(setting: Choice, only: Iterable[str] | None = None, labelled: bool = True) -> str:
    """Draw a few options side by side."""
    options = list(only or setting.options)
    value = chosen(setting, options)
    if setting.key not in hidden():
        st.segmented_control(
            options=options,
            default=value,
            required=True,
            wrap=True,
            size="large",
            format_func=setting.options.__getitem__,
            label_visibility="visible" if labelled else "collapsed",
            **_wiring(setting, value),
        )
    return value


def toggle(setting: Flag) -> bool:
    """Draw a switch."""
    if setting.key not in hidden():
        st.toggle(value=setting.value, **_wiring(setting, setting.value))
    return setting.value


def metric(settings: MetricSettings) -> None:
    """Draw the choice of metric, with p where it matters."""
    if select(settings.name) == "minkowski":
        slider(settings.power)


def vote(settings: VoteSettings) -> None:
    """Draw the choice of weights and tie rule."""
    buttons(settings.weights)
    select(settings.ties, width=None)


def _wiring(setting: Setting[Any], value: object, label: str | None = None) -> dict[str, Any]:
    """Return the arguments that make a widget follow its setting and write back to it."""
    unseen.note_control(setting)
    key = f"control-{setting.key}"
    if st.session_state.get(key, value) != value:
        st.session_state[key] = value
    return {
        "label": label or setting.label,
        "help": setting.help,
        "key": key,
        "on_change": lambda: setting.set(st.session_state[key]),
    }
