"""Who is connected, and the ending of sessions whose tab has gone."""

import math
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from weakref import WeakSet

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from knn_explorer.server.cache import Cache
from knn_explorer.server.memory import MB
from knn_explorer.state.session import session_value

SESSION_BYTES = 1 * MB  # A generous guess at what a session holds besides uploads.
KEPT_OF_A_FILE = 5  # A generous guess at what a page keeps of an upload, in times its size.


@dataclass(frozen=True, eq=False)
class Upload:
    """A file from a user. `data` is the only copy, and `id` tells it from every other upload."""

    id: str
    name: str
    data: bytes = field(repr=False)


@dataclass(eq=False)
class User:
    """What the server keeps for one session. Only the session holds it, so both end together."""

    session_id: str
    last_seen: float = field(default_factory=time.monotonic)
    is_admitted: bool = False
    waiting_since: float = -math.inf
    """When the present run of waits, one job after another, began."""
    last_waited: float = -math.inf
    results: Cache = field(default_factory=Cache)
    uploads: WeakSet[Upload] = field(default_factory=WeakSet)
    slots: dict[str, tuple[Hashable, object]] = field(default_factory=dict)
    """For each slot of private work: the key last asked for, and a token that stands for it."""


_users: WeakSet[User] = WeakSet()
_lock = threading.Lock()


def is_server() -> bool:
    """Return whether this process serves browsers. A test that draws pages does not."""
    return runtime.exists() and not st.get_option("global.appTest")


def current() -> User:
    """Return the user whose page is being drawn."""
    return session_value("user", _arrive)


def _arrive() -> User:
    context = get_script_run_ctx(suppress_warning=True)
    user = User(context.session_id if context else "")
    with _lock:
        _users.add(user)
    return user


def everybody() -> list[User]:
    """Return all users, connected or not."""
    with _lock:
        return list(_users)


def departed() -> list[User]:
    """Return the users whose tab is not connected, those who left first at the front."""
    try:
        server = runtime.get_instance()
    except RuntimeError:  # There is no server, as in a test.
        return []
    gone = []
    for user in everybody():
        if server.is_active_session(user.session_id):
            user.last_seen = time.monotonic()
        else:
            gone.append(user)
    return sorted(gone, key=lambda user: user.last_seen)


def end_departed(away_seconds: float, most: float = math.inf) -> int:
    """End up to `most` sessions that have been away for so long, and return how many."""
    ended = 0
    for user in departed():
        if ended < most and time.monotonic() - user.last_seen >= away_seconds:
            # Of Streamlit's ways to close a session, only this one may be called on any thread.
            runtime.get_instance().clear_user_info_for_session(user.session_id)
            with _lock:
                _users.discard(user)
            ended += 1
    return ended


def held_by(users: list[User]) -> int:
    """Return about how many bytes would be freed if these users' sessions ended."""
    uploads = sum(len(upload.data) for user in users for upload in user.uploads.copy())
    return SESSION_BYTES * len(users) + KEPT_OF_A_FILE * uploads
