"""One browser tab, without the browser: it sends widget states and reads the elements back."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

_PATIENCE = 600  # Seconds.
_CACHED_FOR = 2  # Runs: the default of `global.maxCachedMessageAge`.


class Widget(NamedTuple):
    """A widget or a component on the page, and the fragment that drew it."""

    id: str
    kind: str
    label: str
    fragment: str


class Tab:
    """A session. An action returns when its slow work is done.

    `texts`, `payloads` and `widgets` hold what has been drawn since the last whole run.
    """

    def __init__(self, url: str, socket: ClientConnection) -> None:
        self.texts: list[str] = []
        self.payloads: dict[str, Any] = {}
        self.widgets: dict[str, Widget] = {}
        self.bars: set[str] = set()
        """The text of every progress bar that this tab has seen."""
        self._url, self._socket = url, socket
        self._page = self._page_hash = self._query = self._session = ""
        self._messages = 0
        self._states: dict[str, WidgetState] = {}
        self._timers: dict[str, float] = {}
        self._working: list[str] = []
        self._cached: dict[str, tuple[ForwardMsg, int]] = {}  # With the run that last used each.
        self._runs = 0
        self._fragments_run: list[str] = []

    def says(self) -> str:
        """Return the page's text, with what its components show now."""
        shown = [value for data in self.payloads.values() for value in data.values()]
        return " ".join([*self.texts, *(value for value in shown if isinstance(value, str))])

    async def open(self, address: str) -> None:
        """Go to a page, as in "mnist?v=2&k=3". It must not be the page that is open."""
        self._page, _, self._query = address.partition("?")
        self._page_hash = ""
        self._states.clear()
        await self._act("")

    async def set(self, key: str, **value: Any) -> None:
        """Change the widget with this key. `value` names a field of `WidgetState`."""
        widget = self.widgets[key]
        self._states[key] = WidgetState(id=widget.id, **value)
        await self._act(widget.fragment)

    async def slide(self, key: str, value: float) -> None:
        """Move a slider, whether it is Streamlit's or a component."""
        if self.widgets[key].kind == "slider":
            await self.set(key, double_array_value={"data": [value]})
        else:
            await self.tell(key, value=value)

    async def press(self, label: str) -> None:
        """Click the button whose label starts so."""
        keys = [key for key, widget in self.widgets.items() if widget.label.startswith(label)]
        if not keys:
            raise ValueError(f"/{self._page} has no button {label!r}")
        await self.set(keys[0], trigger_value=True)

    async def tell(self, key: str, **message: Any) -> None:
        """Send a component's message, and wait for the answer to this very message."""
        self._messages += 1
        message["id"] = f"{id(self)}.{self._messages}"
        await self.set(key, json_value=json.dumps({"message": json.dumps(message)}))
        while self.payloads[key]["answered"] != message["id"]:
            await asyncio.wait_for(self.hear(), _PATIENCE)

    async def upload(self, name: str, data: bytes) -> None:
        """Send a file to the page's first uploader."""
        key = next(key for key, widget in self.widgets.items() if widget.kind == "file_uploader")
        file_id = uuid.uuid4().hex
        await asyncio.to_thread(_put, self._url, f"{self._session}/{file_id}", name, data)
        file = {"file_id": file_id, "name": name, "size": len(data)}
        await self.set(key, file_uploader_state_value={"uploaded_file_info": [file]})

    async def _act(self, fragment: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        await asyncio.wait_for(self._run(fragment), _PATIENCE)
        while self._working:
            if time.monotonic() > deadline:
                raise TimeoutError(f"/{self._page}?{self._query} is still at {self.bars}")
            await asyncio.sleep(self._timers[self._working[0]])
            for bar in list(self._working):
                if bar in self._working:
                    await asyncio.wait_for(self._run(bar, is_poll=True), _PATIENCE)

    async def _run(self, fragment: str, is_poll: bool = False) -> None:
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.query_string = self._page, self._query
        state.page_script_hash = self._page_hash
        state.fragment_id, state.is_auto_rerun = fragment, is_poll
        state.context_info.url = f"{self._url}/{self._page}"
        state.widget_states.widgets.extend(self._states.values())
        state.cached_message_hashes.extend(self._cached)
        self._states = {key: kept for key, kept in self._states.items() if not kept.trigger_value}
        await self._socket.send(request.SerializeToString())
        await self.hear()

    async def hear(self) -> None:
        """Read one run to its end. In a room, the server starts runs of its own."""
        while True:
            reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
            if reply.ref_hash:
                reply, _ = self._cached[reply.ref_hash]
            if reply.metadata.cacheable:
                self._cached[reply.hash] = reply, self._runs
            kind = reply.WhichOneof("type")
            if kind == "new_session":
                self._begin(reply)
            elif kind == "navigation":
                self._page_hash = reply.navigation.page_script_hash
            elif kind == "auto_rerun":
                self._timers[reply.auto_rerun.fragment_id] = reply.auto_rerun.interval
            elif kind == "delta" and reply.delta.HasField("new_element"):
                self._read(reply.delta.new_element, reply.delta.fragment_id)
            elif kind == "script_finished" and (
                reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                break
        self._forget()

    def _forget(self) -> None:
        """As a browser does, drop widgets that are gone, and large messages that runs left out."""
        self._states = {key: kept for key, kept in self._states.items() if key in self.widgets}
        self._runs += 1
        for name, (message, used) in list(self._cached.items()):
            was_due = not self._fragments_run or message.delta.fragment_id in self._fragments_run
            if was_due and self._runs - used > _CACHED_FOR:
                del self._cached[name]

    def _begin(self, run: ForwardMsg) -> None:
        self._session = run.new_session.initialize.session_id or self._session
        self._fragments_run = list(run.metadata.run.fragment_ids)
        if not self._fragments_run:
            self.texts, self.payloads, self.widgets, self._working = [], {}, {}, []

    def _read(self, element: Any, fragment: str) -> None:
        kind = element.WhichOneof("type")
        content = getattr(element, kind)
        if kind == "exception" or (kind == "alert" and content.format == content.ERROR):
            raise ValueError(f"/{self._page}?{self._query} showed an error: {content}")
        if kind == "progress" and fragment:
            self.bars.add(content.text)
            if fragment not in self._working:
                self._working.append(fragment)
        if kind in ("markdown", "text"):
            self.texts.append(content.body)
        if widget := getattr(content, "id", ""):
            key = widget.split("-", 2)[-1].strip()
            key = widget if key == "None" else key
            self.widgets[key] = Widget(widget, kind, getattr(content, "label", ""), fragment)
            if kind == "bidi_component":
                self.payloads[key] = json.loads(content.bytes)


def _put(url: str, path: str, name: str, data: bytes) -> None:
    """Upload a file as the browser does, with the token that the server hands out."""
    connection = HTTPConnection(urlsplit(url).netloc, timeout=_PATIENCE)
    connection.request("GET", "/_stcore/health")
    health = connection.getresponse()
    health.read()
    token = SimpleCookie(health.headers["Set-Cookie"])["_streamlit_xsrf"].value
    boundary = uuid.uuid4().hex
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'
    parts = [head.encode(), data, f"\r\n--{boundary}--\r\n".encode()]
    headers = {
        "Content-Type": f"multipart/form-data; boundary={boundary}",
        "Content-Length": str(sum(map(len, parts))),
        "Cookie": f"_streamlit_xsrf={token}",
        "X-Xsrftoken": token,
    }
    connection.request("PUT", f"/_stcore/upload_file/{path}", parts, headers)
    status = connection.getresponse().status
    connection.close()
    if status != 204:
        raise ValueError(f"The upload of {name} got the status {status}")


@asynccontextmanager
async def new_tab(url: str) -> AsyncIterator[Tab]:
    """Connect to a server, and leave afterwards."""
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    async with connect(
        address, max_size=None, ping_interval=None, open_timeout=_PATIENCE, proxy=None
    ) as socket:
        yield Tab(url, socket)


async def visit(url: str, *addresses: str) -> bool:
    """Open each address in a tab of its own, wait for its work, and say if progress was shown."""
    saw_progress = False
    for address in addresses:
        async with new_tab(url) as tab:
            await tab.open(address)
            saw_progress |= bool(tab.bars)
    return saw_progress
