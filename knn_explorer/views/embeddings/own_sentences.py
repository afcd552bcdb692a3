"""A user's own sentences: pasting or uploading them, and choosing their columns."""

from dataclasses import dataclass
from uuid import uuid4

import pandas as pd
import streamlit as st

from knn_core.arrays import Progress
from knn_core.embeddings import corpus
from knn_core.embeddings.corpus import Corpus
from knn_core.tables.notes import count, quote
from knn_explorer.server import jobs, uploads
from knn_explorer.server.memory import MB
from knn_explorer.server.uploads import Upload
from knn_explorer.state.session import session_value
from knn_explorer.ui.text import as_sentence
from knn_explorer.views.embeddings.settings import SENTENCE_RECORD, SentenceRecord

_MOST_KEPT = 200_000  # Characters of JSON: this page's share of the browser's storage.
_MOST_IN_BOX = 20_000  # Characters. What stays in the box travels with every keystroke.
_READER_BYTES = 44 * MB  # The table reader's libraries, on their first use.
_READING_FACTOR = 16  # Reading a table takes up to this many times its file.


@dataclass(frozen=True, eq=False)
class Loaded:
    """A table, and the sentences that its chosen columns give."""

    id: str
    frame: pd.DataFrame
    corpus: Corpus
    record: SentenceRecord


@dataclass
class _Own:
    loaded: Loaded | None = None
    arriving: Upload | None = None
    refusal: str = ""


def own_sentences() -> Loaded | None:
    """Return what is loaded. Finish an upload first, and say what was refused or is gone."""
    own, record = _own(), SENTENCE_RECORD.value
    if own.loaded is None and record.pasted:
        _load_lines(record.pasted, record)
    with st.container(key="reading"):
        if own.arriving:
            _read_upload(own.arriving, record)
        if own.refusal:
            kept = " What was loaded before stays." if own.loaded else ""
            st.error(as_sentence(own.refusal + kept))
        elif own.loaded is None and record.name and not own.arriving:
            st.warning(as_sentence(f"{record.name} is no longer loaded. Add it again below."))
    return own.loaded


def input_panel(loaded: Loaded | None) -> None:
    """Draw the ways to bring sentences, and the choice of columns."""
    pasted = SENTENCE_RECORD.value.pasted
    if "pasted" not in st.session_state and len(pasted) <= _MOST_IN_BOX:
        st.session_state.pasted = pasted
    paste, upload = st.columns(2)
    with paste, st.form("paste", border=False):
        st.text_area(
            "Paste a sentence a line. For a label, add a tab or | and the label.",
            key="pasted",
            placeholder="The soup is cold | food\nIt will rain soon | weather",
            height=130,
        )
        st.form_submit_button(
            "Use these lines", on_click=lambda: _load_lines(st.session_state.pasted)
        )
    with upload:
        uploads.uploader(
            "Or upload a table, with labels or without",
            ["csv", "tsv", "txt", "xlsx", "xls", "ods"],
            key="sentences",
            max_megabytes=corpus.MAX_FILE_MEGABYTES,
            on_upload=_take,
        )
        if loaded:
            _column_choices(loaded)
        if SENTENCE_RECORD.value.name:
            st.button("Remove my sentences", icon=":material/delete:", on_click=_remove)
    st.caption(
        f"Up to {corpus.MAX_SENTENCES:,} sentences, {corpus.MAX_CHARACTERS:,} characters and "
        f"{corpus.MAX_LABELS} labels. They go to the server, and stay in its memory for you alone. "
        "This browser keeps a few thousand pasted lines until you remove them."
    )


def describe(loaded: Loaded) -> str:
    """Say what is loaded, and what reading it took."""
    texts, labels = loaded.corpus.texts, loaded.corpus.labels
    labelled = count(len(set(labels)), "label") if labels else "no labels"
    summary = f"{loaded.record.name}: {count(len(texts), 'sentence')}, {labelled}."
    return as_sentence(" ".join([summary, *loaded.corpus.notes]))


def _own() -> _Own:
    return session_value("own sentences", _Own)


def _take(upload: Upload) -> None:
    _own().arriving, _own().refusal = upload, ""


def _read_upload(upload: Upload, record: SentenceRecord) -> None:
    def read(progress: Progress) -> Loaded | str:
        try:
            frame = corpus.read_file(upload.name, upload.data, progress)
            columns = {record.text_column, record.label_column} - {""}
            if record.name == upload.name and columns <= set(frame):
                return _with_columns(frame, record)
            text, label = corpus.propose_columns(frame)
            return _with_columns(frame, SentenceRecord(upload.name, "", text, label or ""))
        except ValueError as error:
            return f"{quote(upload.name)} was not loaded. {error}"

    needs = _READER_BYTES + _READING_FACTOR * len(upload.data)
    outcome = jobs.private("sentence file", upload.id, "Reading the file", read, needs=needs)
    if outcome is None:
        return
    jobs.forget("sentence file")
    _own().arriving = None
    if isinstance(outcome, str):
        _own().refusal = outcome
    else:
        _keep(outcome)


def _load_lines(text: str, record: SentenceRecord | None = None) -> None:
    try:
        frame = corpus.as_frame(corpus.read_lines(text))
        if record is None:
            record = SentenceRecord(
                "The pasted text", text, "text", "label" if "label" in frame else ""
            )
        if len(SENTENCE_RECORD.format(record)) > _MOST_KEPT:
            record = record._replace(pasted="")
        _keep(_with_columns(frame, record))
    except (ValueError, KeyError) as error:
        _own().refusal = f"The lines were not loaded. {error}"
    st.session_state.pasted = text if len(text) <= _MOST_IN_BOX else ""


def _with_columns(frame: pd.DataFrame, record: SentenceRecord) -> Loaded:
    sentences = corpus.from_columns(frame, record.text_column, record.label_column or None)
    return Loaded(uuid4().hex, frame, sentences, record)


def _keep(loaded: Loaded) -> None:
    own = _own()
    own.loaded, own.arriving, own.refusal = loaded, None, ""
    SENTENCE_RECORD.set(loaded.record)


def _remove() -> None:
    own = _own()
    own.loaded, own.arriving, own.refusal = None, None, ""
    SENTENCE_RECORD.set(SentenceRecord())
    st.session_state.pasted = ""
    jobs.forget("sentence download")
    for side in ("words", "embedding"):
        for result in (side, f"{side} map", f"{side} folds"):
            jobs.forget(f"sentence {result}")


def _column_choices(loaded: Loaded) -> None:
    names = list(loaded.frame)
    if len(names) < 2:
        return
    record = loaded.record
    st.session_state.text_column = record.text_column
    st.session_state.label_column = record.label_column
    with st.container(horizontal=True):
        st.selectbox("Sentences are in", names, key="text_column", on_change=_change_columns)
        st.selectbox(
            "Labels are in",
            ["", *names],
            format_func=lambda name: name or "No labels",
            key="label_column",
            on_change=_change_columns,
        )


def _change_columns() -> None:
    loaded, state = _own().loaded, st.session_state
    if loaded is None:
        return
    record = loaded.record._replace(text_column=state.text_column, label_column=state.label_column)
    try:
        _keep(_with_columns(loaded.frame, record))
    except ValueError as error:
        _own().refusal = f"Those columns cannot be used. {error}"
