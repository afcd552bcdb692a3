"""All that is set up once for the whole process."""

import gc
import threading
import time
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.bidi_component import main as components
from threadpoolctl import threadpool_limits

from knn_explorer.server import memory, updates, uploads, users
from knn_explorer.server.budget import budget

ALWAYS_ADMITTED = 10  # Users. If so few fill the server, waiting would not help.

_lock = threading.Lock()


def set_up() -> None:
    """Prepare the process, and count this user in. Call it first in every run."""
    with _lock:
        _set_up_process()
    user = users.current()
    if not user.is_admitted:
        _wait_for_a_place()
        user.is_admitted = True


def before_running(script: Path) -> None:
    """Restart the server if this page's code is newer than the rest. Call it after `set_up`."""
    if watcher := _set_up_process():
        watcher.before_running(script)


@cache
def _set_up_process() -> updates.Watcher | None:
    memory.tune_allocator()
    # After each product, BLAS's spare threads spin for longer than a whole answer takes.
    threadpool_limits(1, "blas")
    _make_less_garbage()
    uploads.guard_web_server()
    budget()
    if not users.is_server():
        return None
    watcher = updates.Watcher()
    threading.Thread(target=watcher.run_forever, name="updates", daemon=True).start()
    return watcher


def _make_less_garbage() -> None:
    """Keep Python's collector, which stops every thread, from running every second in a class."""
    # Streamlit defines a new class at each look at a component's state, some thirty a run, so that
    # the state can be written to. No page does that.
    vars(components)["make_bidi_component_presenter"] = lambda *_: None
    gc.set_threshold(5000, 2, 10)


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
