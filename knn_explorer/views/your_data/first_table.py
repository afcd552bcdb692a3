"""The table in use: a sample or an upload, and what is remembered of uploads that are gone."""

import io
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Progress
from knn_core.tables.dataset import check_usable
from knn_core.tables.notes import TableError, shorten
from knn_core.tables.reading import limits
from knn_core.tables.reading.cells import Format
from knn_core.tables.reading.table import compact, load_table
from knn_explorer.server.uploads import Upload
from knn_explorer.state.address import hidden
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Kept
from knn_explorer.ui import unseen
from knn_explorer.ui.text import in_markdown
from knn_explorer.views.your_data import settings, widgets
from knn_explorer.views.your_data.inbox import File, Inbox
from knn_explorer.views.your_data.settings import OWNER, SAMPLE_TITLES, TABLE
from knn_explorer.views.your_data.source import Source, digest, sample_source, source_of
from knn_explorer.views.your_data.study import forget_work

_STYLE = f"<style>{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"
_REMEMBERED_FILES = 10
_LIMITS = (
    f"Up to {limits.MAX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns. The file stays in "
    "memory, for you alone."
)


@dataclass(frozen=True)
class _Record:
    """What the browser keeps of an upload, so that it is known when it comes back."""

    id: str
    name: str
    digest: str
    form: Format
    confirmed: bool


def _read_records(data: Any) -> tuple[_Record, ...]:
    return tuple(
        _Record(str(r["id"]), str(r["name"]), str(r["digest"]), Format(**r["form"]), r["confirmed"])
        for r in data
    )


_RECORDS = Kept[tuple[_Record, ...]](
    OWNER, "files", "Uploads", (), _read_records, lambda records: list(map(asdict, records))
)


@dataclass
class _State:
    """`digest` is that of the loaded file. No score shows until its target is `confirmed`."""

    panel_open: bool = False
    digest: str = ""
    confirmed: bool = False


def inbox() -> Inbox[Source]:
    """Return this user's inbox for a table."""
    return session_value("table inbox", lambda: Inbox("upload"))


def current() -> Source | None:
    """Return the table in use, or None if it is an upload that is not loaded."""
    if TABLE.value in SAMPLE_TITLES:
        return sample_source(TABLE.value)
    loaded = inbox().content
    return loaded if loaded and loaded.id == TABLE.value else None


def is_confirmed(source: Source) -> bool:
    """Whether the user has agreed on what to predict."""
    return bool(source.sample) or _state().confirmed


def confirm(source: Source) -> None:
    """Accept the target."""
    _state().confirmed = True
    settings.COLUMNS_OPEN.set(False)
    _RECORDS.set(
        tuple(replace(r, confirmed=True) if r.id == source.id else r for r in _RECORDS.value)
    )
    _drop_file(source)


def upload_panel(actions: DeltaGenerator) -> None:
    """Draw the uploader in a panel that a button among `actions` opens, and take in its file."""
    state = _state()
    st.html(_STYLE)
    with st.container(key="upload-panel", gap="xsmall"):
        notice = st.container()
        inbox().uploader("CSV, TSV or other text, ARFF, Orange, Excel or ODS; also as .gz", _expect)
        st.caption(_LIMITS)
    with st.container(key="upload-status"):
        before = current()
        if inbox().collect(_read):
            _arrive(before)
    is_lost = current() is None
    if is_lost:
        notice.warning(_lost_notice())
    icon = ":material/close:" if state.panel_open else ":material/upload:"
    actions.button("Upload a table", icon=icon, type="primary", on_click=_toggle_panel)
    if not (state.panel_open or is_lost):
        # Hidden and not removed, as in a popover: that would drop a file that is still on its way.
        st.html("<style>div:has(> .st-key-upload-panel) { display: none }</style>")


def table_control() -> None:
    """Draw the choice among the samples and the user's own file."""
    titles = dict(SAMPLE_TITLES)
    if loaded := inbox().content:
        titles = {loaded.id: shorten(loaded.name, 40), **titles}
    if TABLE.value not in titles:
        titles = {TABLE.value: shorten(_lost_name() or "Your file", 40), **titles}
    if TABLE.key not in hidden():
        unseen.note_control(TABLE)
        widgets.token_select(TABLE, titles, TABLE.value, width=None)


def _state() -> _State:
    return session_value("table state", _State)


def _toggle_panel() -> None:
    _state().panel_open = not _state().panel_open


def _lost_name() -> str:
    return next((record.name for record in _RECORDS.value if record.id == TABLE.value), "")


def _lost_notice() -> str:
    if name := _lost_name():
        return (
            f"{in_markdown(shorten(name, 60))} is no longer loaded. Upload it again, and your "
            "choices return with it."
        )
    return "This link holds the settings for a file, but not the file. Upload it to see them."


def _record_of(file_digest: str) -> _Record | None:
    return next((record for record in _RECORDS.value if record.digest == file_digest), None)


def _expect(upload: Upload) -> None:
    known = _record_of(digest(upload.data))
    inbox().expect(upload, known.form if known else None)


def _read(file: File, progress: Progress) -> Source:
    table = load_table(io.BytesIO(file.upload.data), file.form, progress)
    try:
        check_usable(table)
    except TableError as error:
        error.sheets = table.sheets
        raise
    compact(table)
    return source_of(file.upload.name, table)


def _arrive(before: Source | None) -> None:
    """Switch to the table that was just read. `before` is the one that was on screen."""
    source, file, state = inbox().content, inbox().file, _state()
    assert source and file
    forget_work()
    file_digest = digest(file.upload.data)
    known = _record_of(file_digest)
    has_returned = bool(known and before is None and TABLE.value == known.id == source.id)
    if before and not before.sample and state.digest == file_digest:
        _switch_keeping_choices(source)
    TABLE.set(source.id)
    state.panel_open, state.digest = False, file_digest
    state.confirmed = bool(known and has_returned and known.confirmed)
    record = _Record(source.id, source.name, file_digest, file.form, state.confirmed)
    others = (r for r in _RECORDS.value if r.id != source.id and r.digest != file_digest)
    _RECORDS.set((record, *others)[:_REMEMBERED_FILES])
    if state.confirmed:
        _drop_file(source)


def _switch_keeping_choices(source: Source) -> None:
    """Take what still applies along to another sheet, or another reading, of the same file."""
    target = settings.TARGET.value
    target_stays = not target or target == settings.NO_TARGET or target in source.tokens
    carried = settings.TABLE_CHOICES
    if target_stays:
        carried += settings.QUESTION_CHOICES
    chosen = [(setting, setting.value) for setting in carried if setting.text is not None]
    TABLE.set(source.id)
    for setting, value in chosen:
        setting.set(value)


def _drop_file(source: Source) -> None:
    """Keep the table alone, unless the file has other sheets to choose from."""
    if len(source.table.sheets) < 2:
        inbox().file = None
