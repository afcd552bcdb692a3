"""The one way to take a file. It is counted in the budget, kept once, and never put on disk."""

import asyncio
import sys
import uuid
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import starlette.requests
import streamlit as st
from starlette.datastructures import FormData, Headers, UploadFile
from starlette.formparsers import MultiPartParser
from streamlit import runtime

from knn_explorer.server import users
from knn_explorer.server.budget import Claim, budget
from knn_explorer.server.cache import Cache
from knn_explorer.server.memory import MB
from knn_explorer.server.users import Upload
from knn_explorer.state.session import session_value
from knn_explorer.ui.text import as_sentence

__all__ = ["Upload", "guard_web_server", "uploader"]

ARRIVING = 2.2  # Times its size that a file takes on arrival: a buffer that grows, and one copy.
# Files that filled the memory could never be read, so each leaves room for that work.
ROOM_TO_READ, MOST_ROOM_TO_READ = 12, 100 * MB
LONGEST_WAIT = 120.0  # Seconds that a file waits for memory before it is refused.
LONGEST_STALL = 30.0  # Seconds that a silent connection may keep the memory that it claimed.

# No script runs while a file is on its way, so the browser shows this line by itself.
_WAITING_LINE = """<style>
[data-testid=stFileUploader]:has([data-testid=stFileChipIconSpinner])::after {
  content: "Still sending. While the server's memory is full, a file waits its turn.";
  display: block; font-size: 0.875rem; animation: knn-after-a-while 2s step-end;
}
@keyframes knn-after-a-while { from { opacity: 0; } }
</style>"""

_refusals = Cache(most=1 * MB)


@dataclass
class _Uploader:
    times_used: int = 0
    refusal: str = ""


def uploader(
    label: str,
    types: Sequence[str],
    *,
    key: str,
    max_megabytes: int,
    on_upload: Callable[[Upload], None],
    **options: Any,
) -> None:
    """Draw a file uploader, which hands each file to `on_upload` and is then empty again.

    `on_upload` runs before the page, as any callback does. The file stays in memory for as long
    as the caller keeps it. `options` go to `st.file_uploader`.
    """
    state = session_value(f"uploader {key}", _Uploader)
    widget_key = f"{key}-{state.times_used}"

    def take() -> None:
        value = st.session_state[widget_key]
        if not value:
            return
        state.times_used += 1  # A new key empties the widget.
        state.refusal = ""
        user = users.current()
        storage: Any = runtime.get_instance().uploaded_file_mgr
        for file in value if isinstance(value, list) else [value]:
            storage.remove_file(user.session_id, file.file_id)
            if reason := _refusals.get(file.type):
                state.refusal = f"{file.name} was not loaded. {reason}"
            else:
                upload = Upload(file.file_id, file.name, file.getvalue())
                user.uploads.add(upload)
                on_upload(upload)

    st.file_uploader(
        label, types, key=widget_key, on_change=take, max_upload_size=max_megabytes, **options
    )
    st.html(_WAITING_LINE)
    if state.refusal:
        st.error(as_sentence(state.refusal))


def guard_web_server() -> None:
    """Make every file that the web server receives go through the budget."""
    starlette.requests.MultiPartParser = _BudgetedParser  # type: ignore[attr-defined]


class _BudgetedParser(MultiPartParser):
    """Reads a request only when the budget has room. Until then the file stays with its sender."""

    spool_max_size = sys.maxsize  # Starlette would put a file of over 1 MB on disk.
    _refusal: str | None = None

    async def parse(self) -> FormData:
        self.stream = _until_stalled(self.stream)
        loop = asyncio.get_running_loop()
        answers: asyncio.Queue[str | None] = asyncio.Queue()

        def answer(refusal: str | None = None) -> None:
            loop.call_soon_threadsafe(answers.put_nowait, refusal)

        largest = st.get_option("server.maxUploadSize") * 2**20
        length = int(self.headers.get("content-length", largest))
        room = min(ROOM_TO_READ * length, MOST_ROOM_TO_READ)
        claim = Claim(None, int(ARRIVING * length), start=answer, refuse=answer, leaves=room)
        budget().request(claim)
        try:
            try:
                self._refusal = await asyncio.wait_for(answers.get(), LONGEST_WAIT)
            except TimeoutError:
                self._refusal = "The server's memory is full of other people's work. Try later."
                budget().release(claim)
            form = await super().parse()
        finally:
            loop.call_soon(budget().release, claim)  # By then Streamlit has made its copy.
        if self._refusal:
            _mark_refused(form, self._refusal)
        return form

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if not self._refusal:
            super().on_part_data(data, start, end)


async def _until_stalled(chunks: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
    while (chunk := await asyncio.wait_for(anext(chunks, None), LONGEST_STALL)) is not None:
        yield chunk


def _mark_refused(form: FormData, reason: str) -> None:
    """Let a refused file arrive empty, with a type by which `uploader` finds the reason.

    Of an HTTP error, Streamlit would show nothing but the status code.
    """
    file_type = f"refused/{uuid.uuid4().hex}"
    _refusals.put(file_type, reason, build_seconds=LONGEST_WAIT)
    for file in form.values():
        if isinstance(file, UploadFile):
            file.headers = Headers({"content-type": file_type})
