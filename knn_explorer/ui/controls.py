"""Widgets for settings. Each returns the value in force, also when a link has hidden it.

A view may offer less than a setting allows, such as k up to the number of points. It then shows
the nearest value that it has, and leaves the user's choice as it is for the other views.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_explorer.state.address import hidden
from knn_explorer.state.model import MetricSettings, VoteSettings
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Choice, Flag, N, Number, Setting
from knn_explorer.ui import unseen
from knn_explorer.ui.components import slider as live_slider
from knn_explorer.ui.components.bridge import control_key
from knn_explorer.ui.components.slider import Stop

_STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text('utf-8')}</style>"
_MAX_EVEN_STEPS = 200  # More would each be under a pixel wide on a phone.
_ROUND_NUMBERS = (
    *range(1, 50),
    *range(50, 100, 5),
    *range(100, 200, 10),
    *range(200, 500, 25),
    *range(500, 1000, 50),
    *range(1000, 10_000, 250),
)
# The scale is log(value + 2). A pure logarithm would give an eighth of the track to "1 or 2".
_LOG_OFFSET = 2
_STEPS_AHEAD = 5  # A held stepper makes about as many steps while a slow network answers one.


def bar(key: str | None = None) -> DeltaGenerator:
    """Return a row for controls, which wraps on a narrow screen."""
    st.html(_STYLE)
    return st.container(horizontal=True, vertical_alignment="bottom", key=key)


def more(*groups: Callable[[], object]) -> None:
    """Put the controls that these functions draw behind the "More" button."""
    if "more" in hidden():
        return
    popover = st.popover("More", icon=":material/tune:", key="more", on_change="rerun")
    if popover.open:
        with popover, st.container(key="more-panel", horizontal=True, vertical_alignment="bottom"):
            unseen.sight().is_under_more = True
            for draw in groups:
                draw()
            unseen.sight().is_under_more = False


def slider(setting: Number[N], high: N | None = None, stepper: bool = False) -> N:
    """Draw a slider that ends at `high`, or at the setting's own limit, and reports a drag.

    With a `stepper`, which k always has, it gives most room to small values and has buttons that
    go by one.
    """
    _take_move(setting)
    high = setting.high if high is None else min(high, setting.high)
    value, is_k = min(setting.value, high), setting.key == "k"
    stepper = stepper or is_k
    stops = _number_stops(setting.low, max(high, setting.low), setting.step, stepper)
    _draw_slider(setting, stops, value, stepper, is_k)
    return value


def reachable(setting: Number[int], high: int | None = None) -> list[int]:
    """Return the values that k's slider can come to before the server answers, in order.

    These are its stops, which include every value up to 50, and a few steps from where it is.
    """
    high = setting.high if high is None else min(high, setting.high)
    value = min(setting.value, high)
    near = range(max(setting.low, value - _STEPS_AHEAD), min(high, value + _STEPS_AHEAD) + 1)
    return sorted({*_round_numbers(setting.low, high), *near})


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
    _take_move(setting)
    last = max(len(setting.options) - 1, 1)
    titles = enumerate(setting.options.items())
    stops = [Stop(option, number / last, title) for number, (option, title) in titles]
    _draw_slider(setting, stops, setting.value)
    return setting.value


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


def _draw_slider(
    setting: Setting[Any],
    stops: Sequence[Stop],
    value: float | str,
    stepper: bool = False,
    is_k: bool = False,
) -> None:
    if setting.key in hidden():
        return
    unseen.note_control(setting)
    live_slider.slider(
        control_key(setting.key),
        setting.label,
        stops,
        value,
        lambda: _take_move(setting),
        stepper=stepper,
        test_id="knn-k" if is_k else None,
        help=setting.help,
    )


def _take_move(setting: Setting[Any]) -> None:
    """Set what the slider has reported, if it is new."""
    if (text := live_slider.moved_to(control_key(setting.key))) is not None:
        with suppress(ValueError):  # Only a damaged message holds a value that was not offered.
            setting.set(setting.parse(text))


@lru_cache(maxsize=64)
def _number_stops(low: float, high: float, step: float, favors_small: bool) -> list[Stop]:
    count = round((high - low) / step)
    values: Sequence[float]
    if favors_small or count > _MAX_EVEN_STEPS:
        values = _round_numbers(low, high)
        places = [math.log(value - low + 1 + _LOG_OFFSET) for value in values]
    else:
        values = places = [round(low + number * step, 9) for number in range(count + 1)]
    length = places[-1] - places[0] or 1
    return [
        Stop(value, round((place - places[0]) / length, 4), f"{value:,g}")
        for value, place in zip(values, places, strict=True)
    ]


def _round_numbers(low: N, high: N) -> list[N]:
    return sorted({low, high, *(number for number in _ROUND_NUMBERS if low < number < high)})


def widget_key(setting: Setting[Any], value: object) -> str:
    """Return the key for a setting's widget, which is about to be drawn with `value`.

    If a link or Back has changed the value, this is a new widget. Requests that are under way still
    hold the old widget's value, and would otherwise be taken for the user's choice.
    """
    unseen.note_control(setting)
    name = control_key(setting.key)
    keys: dict[str, str] = session_value("widget keys", dict)
    key = keys.get(name, name)
    if st.session_state.get(key, value) != value:
        # A trailing space makes another key, with the same CSS class.
        key = keys[name] = f"{name} " if key == name else name
        st.session_state[key] = value
    return key


def _wiring(setting: Setting[Any], value: object, label: str | None = None) -> dict[str, Any]:
    """Return the arguments that make a widget follow its setting and write back to it."""
    key = widget_key(setting, value)
    return {
        "label": label or setting.label,
        "help": setting.help,
        "key": key,
        "on_change": lambda: setting.set(st.session_state[key]),
    }
