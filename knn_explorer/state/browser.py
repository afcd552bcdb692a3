"""The server's end of browser storage and the address bar. `keeper.js` is the other end.

A session is short-lived: a reload, a long sleep or a restart of the server each start a new one.
The browser outlives it, so it holds a copy of the user's settings and hands them to each new one.
"""

import hashlib
import json
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx

from knn_explorer.state import address, links
from knn_explorer.state.pages import PAGES
from knn_explorer.state.session import session_id, session_value
from knn_explorer.state.settings import texts
from knn_explorer.ui.components import bridge

MAX_STORED = 1_500_000  # Characters. Browsers allow about 2.5 million, for names and values.
_LONG = 200  # A longer text is sent once, and then only named by its digest.


class _Keeper:
    """What the server knows of one browser tab."""

    def __init__(self) -> None:
        self.answered: str | None = None
        self.sent: set[str] = set()
        self.saves = 0


def listen() -> None:
    """Take what the browser has sent: its storage for a new session, or a new address."""
    keeper = session_value("keeper", _Keeper)
    sent = bridge.mount_with_trigger("keeper", "keeper", {"session": session_id()})
    message = json.loads(sent) if sent and len(sent) < 2 * MAX_STORED else None
    if message is None or message["id"] == keeper.answered:
        return
    keeper.answered = message["id"]
    keeper.sent.clear()
    # After a mere break in the connection, this session still knows best.
    is_new = "stored" in message and message["session"] != session_id()
    if is_new:
        texts().clear()
        texts().update({str(name): str(text) for name, text in message["stored"].items()})
    if is_new or message.get("moved"):
        address.visit().from_browser = links.from_query(message["query"])


def save(key: str) -> None:
    """Send the address and the settings as they are now. Every run ends with this."""
    keeper, visit = session_value("keeper", _Keeper), address.visit()
    keeper.saves += 1
    stored: dict[str, Any] = {}
    for name, text in texts().copy().items():
        if len(text) <= _LONG:
            stored[name] = {"text": text}
            continue
        digest = hashlib.blake2b(
            f"{name} {text}".encode(errors="replace"), digest_size=8
        ).hexdigest()
        stored[name] = {"digest": digest}
        if digest not in keeper.sent:
            stored[name]["text"] = text
    keeper.sent = {entry["digest"] for entry in stored.values() if "digest" in entry}
    data = {
        "session": session_id(),
        "heard": keeper.answered,
        "count": keeper.saves,  # So that the browser looks at its address after every run.
        "pages": list(PAGES),
        "page": visit.page and visit.page.name,
        "query": address.current_query(),
        "place": address.current_place(),
        "go": visit.wanted and {"page": visit.wanted.page, "replace": visit.is_detour},
        "stored": stored,
    }
    bridge.mount("saver", key, data)


def save_after_fragment(name: str) -> None:
    """Save at the end of a fragment, if only the fragment is running."""
    if is_fragment_run():
        save(f"saver-{name}")


def is_fragment_run() -> bool:
    """Return whether this run draws only a fragment, and so will not reach the page's end."""
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)
