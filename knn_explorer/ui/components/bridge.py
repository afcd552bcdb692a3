"""Mounts components and receives their numbered messages. `bridge.js` is the other end."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from knn_explorer.state.session import session_id, session_value

Message = dict[str, Any]

_FOLDER = Path(__file__).parent


class Ahead(NamedTuple):
    """What a component shows at other values of a slider, so that it need not wait for a run.

    Attributes:
        setting_key: The key of the slider's setting.
        answers: By value, the entries of the payload that differ there.
    """

    setting_key: str
    answers: Mapping[Any, Mapping[str, Any]]


def control_key(setting_key: str) -> str:
    """Return the key of the widget or component that controls a setting."""
    return f"control-{setting_key}"


def receive(key: str) -> Message | None:
    """Return the component's message if it is new. Call it before mounting."""
    # It travels as one string, since Streamlit deep-copies a component's state at every look.
    message: Message | None = json.loads(st.session_state.get(key, {}).get("message") or "null")
    if message is None or _answered().get(key) == message["id"]:
        return None
    # Streamlit hands a new session the last message to the old one. If that was not answered,
    # the browser sends it again once it has restored the session.
    if message.get("session", session_id()) != session_id():
        return None
    _answered()[key] = message["id"]
    return message


def mount(
    name: str,
    key: str,
    data: dict[str, Any],
    ahead: Ahead | None = None,
    *,
    also_ahead: Ahead | None = None,
    on_message: Callable[[], None] = lambda: None,
) -> None:
    """Draw the component whose files are `name`.js and `name`.css.

    `also_ahead` is for a second slider. `on_message` is called before a message's run.
    """
    for entry, sent in ("ahead", ahead), ("alsoAhead", also_ahead):
        if sent:
            control = control_key(sent.setting_key)
            data = {**data, entry: {"control": control, "answers": sent.answers}}
    _component(name)(key=key, data=_payload(key, data), on_message_change=on_message)


def mount_with_trigger(name: str, key: str, data: dict[str, Any]) -> str | None:
    """Draw a component, and return what it has just sent.

    Unlike a message, which the browser repeats with every later run, this travels once.
    """
    result = _component(name)(key=key, data=_payload(key, data), on_sent_change=lambda: None)
    sent: str | None = result.get("sent")
    return sent


def _payload(key: str, data: dict[str, Any]) -> bytes:
    # Streamlit would send a dict that is not valid JSON as one string, without a word.
    content = {**data, "answered": _answered().get(key)}
    return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def _answered() -> dict[str, str]:
    return session_value("answered", dict)


@cache
def _component(name: str) -> Any:
    """Streamlit sends a component's source with every payload, unless the two are as before.

    The keeper starts every page and its payload never changes, so it brings everybody's source.
    """
    js = _library() if name == "keeper" else _read("stand_in.js")
    return st.components.v2.component(f"knn_{name}", js=js)


def _library() -> str:
    """Join all scripts and styles into one module: it runs as a blob and cannot import."""
    styles = {path.stem: _read(path.name) for path in sorted(_FOLDER.glob("*.css"))}
    parts = [f"const STYLES = {json.dumps(styles)};", _read("bridge.js")]
    for path in sorted(_FOLDER.glob("*.js")):
        if f'component("{path.stem}"' in _read(path.name):
            files = [path, *sorted(_FOLDER.glob(f"{path.stem}_*.js"))]
            parts += ["{", *(_read(file.name) for file in files), "}"]
    return "\n".join(parts)


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")
