"""One user's memory. Nothing in it is visible to anybody else."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_thread = threading.local()


def own(name: str, make: Callable[[], T]) -> T:
    """Return this user's object of that name, making it on first use."""
    # Streamlit may stop a run at any use of `st.session_state`. A script thread serves one
    # user, so it goes there once, and an edit is then never left half applied.
    if not hasattr(_thread, "store"):
        _thread.store = st.session_state.setdefault("store", {})
    store: dict[str, T] = _thread.store
    if name not in store:
        store[name] = make()
    return store[name]


def remembered(name: str, key: Hashable, make: Callable[[], T]) -> T:
    """Return `make()`, kept for this user until the same name is asked for with another key."""
    slots: dict[str, tuple[Hashable, Any]] = own("remembered", dict)
    if name not in slots or slots[name][0] != key:
        slots[name] = (key, make())
    value: T = slots[name][1]
    return value
