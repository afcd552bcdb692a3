"""The second file: rows to predict or, with their targets, to test on."""

import io
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from knn_core.arrays import Progress
from knn_core.tables.notes import TableError, count, shorten
from knn_core.tables.reading.second_file import SecondFile, load_second
from knn_core.tables.reading.table import Table
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Text
from knn_explorer.ui.text import in_markdown
from knn_explorer.views.your_data.inbox import File, Inbox
from knn_explorer.views.your_data.settings import OWNER, ROWS, TABLE, TEST

_LAST_NAME = Text(OWNER, "second-name", "Second file", "", scope=lambda: TABLE.value)


@dataclass(frozen=True, eq=False)
class Second:
    """A second file that has been read. `key` tells it from every other."""

    name: str
    rows: SecondFile
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


def current() -> Second | None:
    """Return the second file that goes with the table in use, if it is loaded."""
    second = _inbox().content
    return second if second and shorten(second.name, 60) == _LAST_NAME.value else None


def missing_notice() -> str:
    """Say why there is no second file, where one is needed."""
    if name := _LAST_NAME.value:
        return f"{in_markdown(name)} is no longer loaded. Upload it again."
    return "Upload the second file."


def was_loaded() -> bool:
    """Whether the table in use has had a second file, which was not removed."""
    return bool(_LAST_NAME.value)


def collect(first: Table, check: Callable[[SecondFile], object]) -> bool:
    """Read an incoming file, which `check` may refuse. Return whether it has arrived."""

    def read(file: File, progress: Progress) -> Second:
        rows = load_second(io.BytesIO(file.upload.data), first, file.form, progress)
        try:
            check(rows)
        except TableError as error:
            error.sheets = rows.sheets
            raise
        return Second(file.upload.name, rows)

    inbox = _inbox()
    if not inbox.collect(read) or inbox.content is None:
        return False
    _LAST_NAME.set(shorten(inbox.name, 60))
    rows = inbox.content.rows
    if len(rows.sheets) < 2 and not rows.readings:
        inbox.file = None  # Its cells are kept as they were written, so nothing more is in it.
    return True


def controls(label: str) -> None:
    """Draw the file's name with a way to remove it, and the uploader."""
    if second := current():
        with st.container(horizontal=True, vertical_alignment="center"):
            size = count(len(second.rows.row_numbers), "row")
            st.markdown(f"Second file: {in_markdown(_LAST_NAME.value)}, {size}", width="content")
            st.button("Remove", icon=":material/delete:", type="tertiary", on_click=_remove)
    with st.container(key="second-upload"):
        _inbox().uploader(label)
    if second:
        _inbox().reading_controls(second.rows.form, second.rows.sheets, second.rows.readings)
        _inbox().other_ways()


def _inbox() -> Inbox[Second]:
    return session_value("second inbox", lambda: Inbox("second"))


def _remove() -> None:
    _inbox().clear()
    _LAST_NAME.set("")
    for setting in (ROWS, TEST):
        if setting.value == "file":
            setting.set(setting.default)
