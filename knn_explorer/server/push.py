"""Lets the server redraw a fragment in other users' tabs, so that nobody has to poll.

Streamlit has no public way to do this, so this leans on its runtime. requirements.txt caps the
version for that reason.
"""

import asyncio
import threading
from typing import NamedTuple, cast

from streamlit import runtime
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx

_BUSY_RETRY_SECONDS = 0.05


class _Listener(NamedTuple):
    session_id: str
    fragment_id: str


_topics: dict[_Listener, str] = {}
_due: set[_Listener] = set()
_lock = threading.Lock()


def listen(topic: str | None) -> None:
    """Have the fragment that is being drawn run again whenever `topic` is woken."""
    context, fragment_id = get_script_run_ctx(), ThreadState.get().fragment_id
    if context is None or fragment_id is None:
        raise RuntimeError("Only a fragment can listen.")
    listener = _Listener(context.session_id, fragment_id)
    with _lock:
        if topic is None:
            _topics.pop(listener, None)
            return
        is_new = listener not in _topics
        _topics[listener] = topic
    if is_new:
        _forget_departed()


def audience(topic: str) -> int:
    """Count the connected tabs that listen to a topic."""
    return len({listener.session_id for listener in _listeners(topic)})


def wake(topic: str, after_seconds: float = 0.0) -> None:
    """Redraw the topic's fragments. Calls that come before that happens are merged into it."""
    for listener in _listeners(topic):
        with _lock:
            if listener in _due:
                continue
            _due.add(listener)
        _loop().call_soon_threadsafe(_loop().call_later, after_seconds, _redraw, listener)


def _listeners(topic: str) -> list[_Listener]:
    _forget_departed()
    with _lock:
        return [listener for listener, heard in _topics.items() if heard == topic]


def _forget_departed() -> None:
    """Drop tabs that are not connected. One that comes back runs its page, and listens anew."""
    with _lock:
        for listener in list(_topics):
            session = runtime.exists() and runtime.get_instance().get_app_session(listener[0])
            if not session:
                del _topics[listener]


def _loop() -> asyncio.AbstractEventLoop:
    return cast("asyncio.Future[None]", runtime.get_instance().stopped).get_loop()


def _redraw(listener: _Listener) -> None:
    session = runtime.get_instance().get_app_session(listener.session_id)
    if session and session._scriptrunner is not None:
        # Merged with a request from the browser, this one would erase what the user has just done.
        _loop().call_later(_BUSY_RETRY_SECONDS, _redraw, listener)
        return
    with _lock:
        _due.discard(listener)
        if not session or not session.has_fragment(listener.fragment_id):
            _topics.pop(listener, None)
            return
    request = ClientState(
        fragment_id=listener.fragment_id,
        page_script_hash=session.page_script_hash,
        is_auto_rerun=True,
    )
    request.context_info.CopyFrom(session._client_state.context_info)
    session.request_rerun(request)
