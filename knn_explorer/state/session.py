"""One user's memory. Nothing in it is visible to anybody else."""

import secrets
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

T = TypeVar("T")

# Streamlit may stop a run at any use of `st.session_state`, which could leave an edit half
# applied. So a run goes there once for the store, and later finds it here, by its session's state.
_stores: WeakKeyDictionary[object, dict[str, Any]] = WeakKeyDictionary()


def session_value(name: str, make: Callable[[], T]) -> T:
    """Return this user's object of that name, making it on first use."""
    store: dict[str, T] = _store()
    if name not in store:
        store[name] = make()
    return store[name]


def remembered(name: str, key: Hashable, make: Callable[[], T]) -> T:
    """Return `make()`, kept for this user until the same name is asked for with another key."""
    slots: dict[str, tuple[Hashable, Any]] = session_value("remembered", dict)
    if name not in slots or slots[name][0] != key:
        slots[name] = (key, make())
    value: T = slots[name][1]
    return value


def session_id() -> str:
    """Return a name that tells this session from the one before it. It grants nothing."""
    return session_value("session id", lambda: secrets.token_hex(6))


def _store() -> dict[str, Any]:
    context = get_script_run_ctx()
    if context is None:
        raise RuntimeError("A user's values can be read only while their page is being drawn.")
    if context.session_state not in _stores:
        _stores[context.session_state] = st.session_state.setdefault("store", {})
    return _stores[context.session_state]
