"""All that is set up once for the whole process."""

import threading
from functools import cache

import streamlit as st

from knn_explorer.server import memory, updates, uploads, users
from knn_explorer.server.budget import budget

_lock = threading.Lock()


def set_up() -> None:
    """Prepare the process, and count this user in. Call it first in every run."""
    with _lock:
        watcher = _set_up_process()
    if watcher:
        watcher.restart_if_changed()
    users.current()


@cache
def _set_up_process() -> updates.Watcher | None:
    memory.tune_allocator()
    _hide_tracebacks()
    uploads.guard_web_server()
    budget()
    if not users.is_server():
        return None
    watcher = updates.Watcher()
    threading.Thread(target=watcher.run_forever, name="updates", daemon=True).start()
    return watcher


def _hide_tracebacks() -> None:
    """Community Cloud sets this option to false, which hides a message but shows its traceback."""
    if str(st.get_option("client.showErrorDetails")).lower() == "false":
        st.set_option("client.showErrorDetails", "none")
