"""The one way to take a file. It is counted in the budget, kept once, and never put on disk."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime

from knn_explorer.server import users
from knn_explorer.server.users import Upload
from knn_explorer.state.session import session_value

__all__ = ["Upload", "guard_web_server", "uploader"]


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
    taken: dict[str, int] = session_value("uploads taken", dict)
    widget_key = f"{key}-{taken.get(key, 0)}"

    def take() -> None:
        file = st.session_state[widget_key]
        if file is None:
            return
        taken[key] = taken.get(key, 0) + 1  # A new key empties the widget.
        upload, user = Upload(file.file_id, file.name, file.getvalue()), users.current()
        user.uploads.add(upload)
        storage: Any = runtime.get_instance().uploaded_file_mgr
        storage.remove_file(user.session_id, upload.id)
        on_upload(upload)

    st.file_uploader(
        label, types, key=widget_key, on_change=take, max_upload_size=max_megabytes, **options
    )


def guard_web_server() -> None:
    """Keep files in memory as they arrive. Starlette would put those over 1 MB on disk."""
    MultiPartParser.spool_max_size = sys.maxsize
