"""One browser tab, without the browser: it sends widget states and reads the elements back."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

_PATIENCE = 300  # Seconds.


class Tab:
    """A session. After each action, `texts` and `payloads` hold what its last run drew."""

    def __init__(self, socket: ClientConnection) -> None:
        self.texts: list[str] = []
        self.payloads: dict[str, Any] = {}
        self.saw_progress = False
        self._socket = socket
        self._page = self._query = ""
        self._messages = 0
        self._widgets: dict[str, tuple[str, str]] = {}
        self._states: dict[str, WidgetState] = {}

    async def open(self, address: str) -> None:
        """Go to a page, as in "mnist?k=3"."""
        self._page, _, self._query = address.partition("?")
        self._states.clear()
        await self._run("")

    async def set(self, key: str, **value: Any) -> None:
        """Change the widget with this key. `value` names a field of `WidgetState`."""
        widget, fragment = self._widgets[key]
        self._states[key] = WidgetState(id=widget, **value)
        await self._run(fragment)

    async def slide(self, key: str, value: float) -> None:
        """Move a slider."""
        await self.set(key, double_array_value={"data": [value]})

    async def tell(self, key: str, **message: Any) -> None:
        """Send a component's message, and check that the answer is to this very message."""
        self._messages += 1
        message["id"] = f"{id(self)}.{self._messages}"
        await self.set(key, json_value=json.dumps({"message": json.dumps(message)}))
        if self.payloads[key]["answered"] != message["id"]:
            raise ValueError(f"{key} answered another message")

    async def _run(self, fragment: str) -> None:
        request = BackMsg()
        request.rerun_script.page_name = self._page
        request.rerun_script.query_string = self._query
        request.rerun_script.fragment_id = fragment
        request.rerun_script.widget_states.widgets.extend(self._states.values())
        await self._socket.send(request.SerializeToString())
        async with asyncio.timeout(_PATIENCE):
            while True:
                reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
                kind = reply.WhichOneof("type")
                if kind == "new_session":
                    self.texts, self.payloads = [], {}
                elif kind == "delta" and reply.delta.HasField("new_element"):
                    self._read(reply.delta.new_element, reply.delta.fragment_id)
                elif kind == "script_finished" and (
                    reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
                ):
                    return

    def _read(self, element: Any, fragment: str) -> None:
        kind = element.WhichOneof("type")
        content = getattr(element, kind)
        if kind == "exception" or (kind == "alert" and content.format == content.ERROR):
            raise ValueError(f"/{self._page} showed an error: {content}")
        self.saw_progress |= kind == "progress"
        if kind in ("markdown", "text"):
            self.texts.append(content.body)
        if widget := getattr(content, "id", ""):
            key = widget.split("-", 2)[-1]
            self._widgets[key] = (widget, fragment)
            if kind == "bidi_component":
                self.payloads[key] = json.loads(content.bytes)


@asynccontextmanager
async def new_tab(url: str) -> AsyncIterator[Tab]:
    """Connect to a server, and leave afterwards."""
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    async with connect(
        address, max_size=None, ping_interval=None, open_timeout=_PATIENCE, proxy=None
    ) as socket:
        yield Tab(socket)
