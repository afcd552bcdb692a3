"""Takes in a file. It stays in this user's memory, and a refused one replaces nothing."""

import io
import uuid
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Progress
from knn_core.tables.columns import Column, describe
from knn_core.tables.notes import TableError, quote
from knn_core.tables.reading import limits
from knn_core.tables.reading.table import Format, Table, load_table
from knn_core.tables.reading.text_files import ENCODINGS, SEPARATORS
from knn_core.tables.reading.workbooks import is_workbook
from knn_explorer.server import jobs
from knn_explorer.state.session import session_value
from knn_explorer.ui.text import as_sentence

# Streamlit's web server would pass an upload of more than 1 MB through a temporary file.
MultiPartParser.spool_max_size = 2 * limits.MAX_BYTES

_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "header": ("Column names", {True: "In the first row", False: "None"}),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "separator": ("Separator", {mark: name.title() for mark, name in SEPARATORS.items()}),
    "encoding": (
        "Encoding",
        ENCODINGS
        | {"cp1250": "Central European", "cp1251": "Cyrillic", "cp1254": "Turkish"}
        | {"cp932": "Japanese", "gb18030": "Chinese, simplified", "cp950": "Chinese, traditional"},
    ),
}
_LIMITS = (
    f"Up to {limits.MAX_ROWS:,} rows, {limits.MAX_COLUMNS:,} columns and {limits.MAX_CELLS:,} "
    f"cells ({limits.MAX_WORKBOOK_CELLS:,} in a workbook). The file stays in memory, for you alone."
)


@dataclass(frozen=True, eq=False)
class Source:
    """A table that has been read. `key` tells it from every other."""

    name: str
    table: Table
    columns: dict[str, Column]
    public: bool = False
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


class _File(NamedTuple):
    id: str
    name: str
    data: bytes
    form: Format


@dataclass(eq=False)
class Inbox:
    """One place to upload to. `source` is the last file that could be read."""

    slot: str
    source: Source | None = None
    _open: bool = False
    _file: _File | None = None
    _waiting: bool = False
    _refusal: str = ""
    _sheets: tuple[str, ...] = ()

    def panel(self, actions: DeltaGenerator) -> bool:
        """Draw `controls` in a panel that a button among `actions` opens, and `collect`."""
        with st.container(key="upload-panel", gap=None):
            frame = st.container(border=True)
            st.space("small")
        with st.container(gap=None):
            arrived = self.collect()
        if arrived and len(self._sheets) < 2:
            self._open = False
        with frame:
            self.controls("CSV, TSV or XLSX")
        icon = ":material/close:" if self._open else ":material/upload:"
        actions.button("Upload a table", icon=icon, type="primary", on_click=self._toggle)
        # Hidden and not removed, as in a popover: that would drop a file that is still on its way.
        st.html(
            f"<style>.st-key-upload-panel {{ {'' if self._open else 'display: none'} }}</style>"
        )
        return arrived

    def collect(self) -> bool:
        """Read a waiting file, or show why it was refused. Return whether `source` is new."""
        file, arrived = self._file, False
        if file and self._waiting:
            key, label = (file.id, file.form), "Reading the file"
            outcome = jobs.private(self.slot, key, label, lambda report: _read(file, report))
            self._waiting = outcome is None
            if isinstance(outcome, Source):
                self.source, self._sheets, arrived = outcome, tuple(outcome.table.sheets), True
            elif outcome:
                self._refusal = f"{quote(file.name)} was not loaded. {outcome}"
                self._sheets = tuple(outcome.sheets)
        if self._refusal:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.error(as_sentence(self._refusal), width=720)
                st.button("Dismiss", key=f"{self.slot}-dismiss", on_click=self._dismiss)
        return arrived

    def controls(self, label: str) -> None:
        """Draw the uploader, and the options for reading its last file."""
        st.file_uploader(
            label,
            ["csv", "tsv", "txt", "data", "xlsx"],
            key=self.slot,
            on_change=self._take,
            max_upload_size=limits.MAX_BYTES // limits.MB,
        )
        st.caption(_LIMITS)
        if self._file is None:
            return
        options = dict(_OPTIONS)
        if is_workbook(self._file.data):
            del options["separator"], options["encoding"]
            options = {"sheet": ("Sheet", {name: name for name in self._sheets}), **options}
        with st.container(horizontal=True):
            for option, (title, choices) in options.items():
                self._option(self._file, option, title, choices)

    def _option(self, file: _File, option: str, title: str, choices: dict[Any, str]) -> None:
        key, value = f"{self.slot}-{option}-{file.id}", getattr(file.form, option)

        def change() -> None:
            if self._file:
                form = replace(self._file.form, **{option: st.session_state[key]})
                self._expect(self._file._replace(form=form))

        st.selectbox(
            title,
            choices,
            index=list(choices).index(value) if value in choices else None,
            format_func=choices.__getitem__,
            placeholder="Automatic",
            filter_mode=None,
            key=key,
            on_change=change,
            width=165,
        )

    def _take(self) -> None:
        self._dismiss()
        if upload := st.session_state[self.slot]:
            self._sheets = ()
            self._expect(_File(upload.file_id, upload.name, upload.getvalue(), Format()))

    def _toggle(self) -> None:
        self._open = not self._open

    def _dismiss(self) -> None:
        self._refusal = ""

    def _expect(self, file: _File) -> None:
        self._file, self._waiting, self._refusal = file, True, ""


def inbox(slot: str) -> Inbox:
    """Return this user's inbox of that name."""
    return session_value(f"inbox {slot}", lambda: Inbox(slot))


def _read(file: _File, progress: Progress) -> Source | TableError:
    try:
        table = load_table(io.BytesIO(file.data), file.form, progress)
    except TableError as error:
        # A copy, since the original's traceback would keep all that was read so far in memory.
        refusal = TableError(str(error))
        refusal.sheets = error.sheets
        return refusal
    return Source(file.name, table, describe(table.frame))
