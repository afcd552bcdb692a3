"""All that is set up once for the whole process."""

import threading
import time
from functools import cache

import streamlit as st
from threadpoolctl import threadpool_limits

from knn_explorer.server import memory, updates, uploads, users
from knn_explorer.server.budget import budget

ALWAYS_ADMITTED = 10  # Users. If so few fill the server, waiting would not help.

_lock = threading.Lock()


def set_up() -> None:
    """Prepare the process, and count this user in. Call it first in every run."""
    with _lock:
        watcher = _set_up_process()
    if watcher:
        watcher.restart_if_changed()
    user = users.current()
    if not user.is_admitted:
        _wait_for_a_place()
        user.is_admitted = True


@cache
def _set_up_process() -> updates.Watcher | None:
    memory.tune_allocator()
    # After each product, BLAS's spare threads spin for longer than a whole answer takes.
    threadpool_limits(1, "blas")
    _hide_tracebacks()
    uploads.guard_web_server()
    budget()
    if not users.is_server():
        return None
    watcher = updates.Watcher()
    threading.Thread(target=watcher.run_forever, name="updates", daemon=True).start()
    return watcher


def _wait_for_a_place() -> None:
    """Hold a newcomer at the door of a full server. Those inside keep their work."""

    def must_wait() -> bool:
        inside = sum(user.is_admitted for user in users.everybody())
        return inside >= ALWAYS_ADMITTED and budget().is_full()

    if must_wait():
        line = st.empty()
        while must_wait():
            line.info("The server's memory is full. This page opens as soon as there is room.")
            time.sleep(1)
        line.empty()


def _hide_tracebacks() -> None:
    """Community Cloud sets this option to false, which hides a message but shows its traceback."""
    if str(st.get_option("client.showErrorDetails")).lower() == "false":
        st.set_option("client.showErrorDetails", "none")
