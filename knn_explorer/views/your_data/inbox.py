"""A place to upload a file to. It stays in its user's memory, and a refusal replaces nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

import streamlit as st

from knn_core.arrays import Progress
from knn_core.tables.notes import TableError, quote
from knn_core.tables.reading import limits
from knn_core.tables.reading.cells import Format
from knn_core.tables.reading.encodings import ENCODINGS
from knn_core.tables.reading.text_files import SEPARATORS
from knn_core.tables.reading.workbooks import is_workbook
from knn_explorer.server import jobs, uploads
from knn_explorer.server.memory import MB
from knn_explorer.server.uploads import Upload
from knn_explorer.ui.text import as_sentence, in_markdown

T = TypeVar("T")

_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "header": ("Column names", {True: "In the first row", False: "None"}),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "separator": ("Separator", {mark: name.title() for mark, name in SEPARATORS.items()}),
    "encoding": ("Encoding", ENCODINGS),
}
# The peak memory of reading, in bytes. Packed files are workbooks and .gz.
_FOR_A_BYTE, _FOR_A_CELL, _FOR_A_ROW, _FOR_A_PACKED_BYTE = 2, 15, 100, 40
_LOWEST_PEAK, _LOWEST_PACKED_PEAK, _HIGHEST_PEAK = 8 * MB, 24 * MB, 200 * MB
_SAMPLE_BYTES = 100_000


class File(NamedTuple):
    """An upload, and the options that its user has set for reading it."""

    upload: Upload
    form: Format


class _Refusal(NamedTuple):
    message: str
    sheets: tuple[str, ...]


@dataclass(eq=False)
class Inbox(Generic[T]):
    """One user's last usable file of a kind, and the one that is on its way to replace it.

    Attributes:
        content: What was read.
        name: The name of the file that it was read from.
        file: That file, for as long as it may have to be read another way.
        incoming: A file that is being read, or that was refused.
    """

    slot: str
    content: T | None = None
    name: str = ""
    file: File | None = None
    incoming: File | None = None
    refusal: _Refusal | None = field(default=None, repr=False)

    def expect(self, upload: Upload, form: Format | None = None) -> None:
        """Read this file in the next run."""
        self.incoming, self.refusal = File(upload, form or Format()), None

    def uploader(self, label: str, on_upload: Callable[[Upload], None] | None = None) -> None:
        """Draw the uploader. It takes any type of file, since the content decides, not the name."""
        megabytes = limits.MAX_BYTES // limits.MB
        take = on_upload or self.expect
        uploads.uploader(label, [], key=self.slot, max_megabytes=megabytes, on_upload=take)

    def collect(self, read: Callable[[File, Progress], T]) -> bool:
        """Read the incoming file, or say why it was refused. Return whether `content` is new."""
        file = self.incoming
        if file is None:
            return False
        if self.refusal is None:
            outcome = jobs.private(
                self.slot,
                (file.upload.id, file.form),
                "Reading the file",
                lambda progress: _attempt(read, file, progress),
                needs=_peak_bytes(file.upload.data),
            )
            if (
                outcome is None or self.incoming is not file
            ):  # An overlapping run may have taken it.
                return False
            jobs.forget(self.slot)
            if not isinstance(outcome, _Refusal):
                self.content, self.name = outcome, file.upload.name
                self.file, self.incoming = file, None
                return True
            self.refusal = outcome
        st.error(as_sentence(f"{quote(file.upload.name)} was not loaded. {self.refusal.message}"))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            self._options(file, list(self.refusal.sheets))
            st.button("Dismiss", key=f"{self.slot}-dismiss", on_click=self._dismiss)
        return False

    def reading_controls(self, used: Format, sheets: list[str], readings: dict[str, str]) -> None:
        """Draw the choice of sheet, or of encoding, where `used` had to pick one."""
        file = self.file
        if file is None:
            return
        if len(sheets) > 1:
            self._option(file, "sheet", "Sheet", {name: name for name in sheets}, used.sheet)
        if len(readings) > 1:
            key = f"{self.slot}-reading-{file.upload.id}-{used.encoding}"
            st.radio(
                "The file does not say how its letters are encoded. Which of these reads right?",
                readings,
                format_func=lambda code: f"{in_markdown(readings[code])} {ENCODINGS[code]}",
                key=key,
                on_change=self._change,
                args=("encoding", key),
            )

    def other_ways(self) -> None:
        """Draw the options for reading the loaded file that are seldom needed."""
        if self.file:
            with st.expander("Read the file another way"), st.container(horizontal=True):
                self._options(self.file, [])

    def clear(self) -> None:
        """Let go of everything."""
        self.content, self.name, self.file = None, "", None
        self._dismiss()

    def _options(self, file: File, sheets: list[str]) -> None:
        options = dict(_OPTIONS)
        if is_workbook(file.upload.data):
            del options["separator"], options["encoding"]
        if len(sheets) > 1:
            options = {"sheet": ("Sheet", {name: name for name in sheets}), **options}
        for option, (label, titles) in options.items():
            self._option(file, option, label, titles, getattr(file.form, option))

    def _option(
        self, file: File, option: str, label: str, titles: dict[Any, str], value: Any
    ) -> None:
        is_refused = file is self.incoming
        key = f"{self.slot}-{'refused' if is_refused else 'loaded'}-{option}"
        st.session_state[key] = value if value in titles else None
        st.selectbox(
            label,
            titles,
            index=None,
            format_func=titles.__getitem__,
            placeholder="Automatic",
            filter_mode=None,
            key=key,
            on_change=self._change,
            args=(option, key, is_refused),  # Not the file, which Streamlit would keep in memory.
            width=165,
        )

    def _change(self, option: str, key: str, is_refused: bool = False) -> None:
        if file := self.incoming if is_refused else self.file:
            self.expect(file.upload, replace(file.form, **{option: st.session_state[key]}))

    def _dismiss(self) -> None:
        self.incoming = self.refusal = None


def _attempt(read: Callable[[File, Progress], T], file: File, progress: Progress) -> T | _Refusal:
    try:
        return read(file, progress)
    except TableError as error:  # Not kept: its traceback holds all that was read so far.
        return _Refusal(str(error), tuple(error.sheets))


def _peak_bytes(data: bytes) -> int:
    if is_workbook(data) or data.startswith(b"\x1f\x8b"):
        return min(_LOWEST_PACKED_PEAK + _FOR_A_PACKED_BYTE * len(data), _HIGHEST_PEAK)
    sample = data[:_SAMPLE_BYTES]
    rows = len(sample.splitlines())
    cells = rows + max(map(sample.count, b",;\t| "))
    peak = _FOR_A_BYTE * len(sample) + _FOR_A_CELL * cells + _FOR_A_ROW * rows
    return min(_LOWEST_PEAK + peak * len(data) // max(len(sample), 1), _HIGHEST_PEAK)
