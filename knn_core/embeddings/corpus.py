"""Sentences with or without labels: the sample, pasted lines, and the columns of a table."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from io import BytesIO, StringIO
from itertools import islice
from statistics import median

import pandas as pd

from knn_core.arrays import Progress
from knn_core.tables.labels import as_label, label_key, tidy
from knn_core.tables.notes import count, quote
from knn_core.tables.reading.encodings import find_encoding
from knn_core.tables.reading.table import Format, load_table

# At these limits the embeddings take 38 MB, and about a minute of one core.
MAX_SENTENCES = 25_000
MAX_CHARACTERS = 2_000_000
MAX_LABELS = 200
MAX_FILE_MEGABYTES = 5

_WORKBOOK_ENDINGS = (".xlsx", ".xls", ".ods")
_ROWS_SAMPLED = 1000  # Enough to tell what a column holds.
_MOST_PASTED_COLUMNS = 50  # One odd line must not widen every row.
_LONGEST_LABEL = 40  # Characters. What is longer is taken for a part of the sentence.
_LABEL_HEADINGS = {"label", "labels", "class", "category", "topic", "intent", "sentiment", "target"}
_TEXT_HEADINGS = {"text", "texts", "sentence", "sentences", "review", "message", "comment"}


@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentences, each with a label or all without. `notes` say what reading them took."""

    texts: tuple[str, ...]
    labels: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()


def sample_corpus() -> Corpus:
    """Return 240 sentences on six topics. A language model wrote and labelled them."""
    return read_lines(files(__package__).joinpath("sample_sentences.tsv").read_text("utf-8"))


def read_lines(text: str) -> Corpus:
    """Read a sentence a line. A label may stand before or after it, past a tab or a "|".

    A comma, semicolon or colon sets a label off too, if every line has one and labels repeat.

    >>> read_lines("Hot soup | food\\nHeavy rain | weather").labels
    ('food', 'weather')
    >>> read_lines("Well, yes\\nNo, never").labels is None
    True
    """
    _check_size(0, len(text))
    lines = [line for line in text.splitlines() if tidy(line)]
    _check_size(len(lines) - 1, 0)  # One may be a heading.
    for mark in "\t|":
        trimmed = [line.strip(f"{mark} ") for line in lines]
        typical_marks = median(line.count(mark) for line in trimmed) if lines else 0
        if typical_marks > 1:
            return _from_pasted_table([line.split(mark) for line in lines])
        if typical_marks > 0:
            label_last = [_cut(line, mark, label_first=False) for line in trimmed]
            label_first = [_cut(line, mark, label_first=True) for line in trimmed]
            return _from_pairs(min(label_last, label_first, key=_unlike_labels))
    for mark in ",;:":
        for is_first in (False, True):
            pairs = [_cut(line, mark, is_first) for line in lines]
            if _are_labelled(pairs):
                corpus = _from_pairs(pairs)
                place = "before each line’s first" if is_first else "after each line’s last"
                return replace(
                    corpus, notes=(f"The label is what stands {place} “{mark}”.", *corpus.notes)
                )
    return _corpus(lines, None)


def read_file(name: str, data: bytes, progress: Progress | None = None) -> pd.DataFrame:
    """Return a file's columns as text, with notes in `attrs`. A .txt is read as pasted lines."""
    if name.lower().endswith(_WORKBOOK_ENDINGS):
        return _read_table(data, progress)
    encoding = find_encoding(data)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise ValueError("The file is not text. Save it as “CSV UTF-8”.") from error
    if name.lower().endswith(".txt"):
        frame = as_frame(read_lines(text))
    elif _has_columns(text):
        frame = _read_table(text.encode(), progress)
    else:  # A comma in such a file is part of a sentence, whether or not it is in quotes.
        frame = _one_column([",".join(cells) for cells in _rows(text, ",")])
    if not encoding.startswith("utf"):
        guess = f"Read as {encoding} text. If letters look wrong, save the file as UTF-8."
        frame.attrs["notes"] = (guess, *frame.attrs["notes"])
    return frame


def as_frame(corpus: Corpus) -> pd.DataFrame:
    """Return sentences in the form that `read_file` gives."""
    frame = pd.DataFrame({"text": corpus.texts}, dtype=object)
    if corpus.labels:
        frame["label"] = corpus.labels
    frame.attrs["notes"] = corpus.notes
    return frame


def propose_columns(frame: pd.DataFrame) -> tuple[str, str | None]:
    """Return the column with the most text, and the likeliest labels if there are any."""
    letters = {name: _count_letters(frame[name]) for name in frame}
    text = max(letters, key=letters.__getitem__)
    if not letters[text]:
        raise ValueError("The table has no column of text.")
    others = [name for name in frame if name != text and frame[name].nunique() <= MAX_LABELS]
    named = [name for name in others if label_key(name) in _LABEL_HEADINGS]
    repeating = [name for name in others if 1 < frame[name].nunique() < len(frame)]
    repeating.sort(key=lambda name: (frame[name] != "").sum())  # The fullest, and then the last.
    return text, next(iter(named + repeating[::-1]), None)


def from_columns(frame: pd.DataFrame, text: str, label: str | None) -> Corpus:
    """Take the sentences and labels from a table that `read_file` returned."""
    corpus = _corpus(frame[text].tolist(), None if label is None else frame[label].tolist())
    return replace(corpus, notes=(*frame.attrs.get("notes", ()), *corpus.notes))


def _read_table(data: bytes, progress: Progress | None) -> pd.DataFrame:
    table = load_table(BytesIO(data), Format(), progress)
    _check_size(len(table.frame), 0)
    is_one_column = table.frame.shape[1] == 1
    if is_one_column:
        table = load_table(BytesIO(data), Format(header=False))
    frame = table.frame.map(as_label, na_action="ignore").astype(object).fillna("")
    if is_one_column:
        return _one_column(frame.iloc[:, 0].tolist())
    frame.attrs["notes"] = tuple(str(note) for note in table.notes if note.caution)
    return frame


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    """Yield the rows that are not blank."""
    try:
        yield from filter(any, csv.reader(StringIO(text, newline=""), delimiter=separator))
    except csv.Error as error:
        raise ValueError("A quotation mark is never closed, or a cell is too long.") from error


def _has_columns(text: str) -> bool:
    """Whether most of the first rows hold a separator, and no heading says otherwise."""
    if label_key(text.lstrip().partition("\n")[0]) in _TEXT_HEADINGS:
        return False
    for separator in ",;\t|":
        widths = [len(row) for row in islice(_rows(text, separator), _ROWS_SAMPLED)]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            return True
    return False


def _one_column(cells: list[str]) -> pd.DataFrame:
    """Take a first cell of a single word, above sentences, for a heading."""
    word_counts = [len(cell.split()) for cell in cells[:_ROWS_SAMPLED]]
    if len(cells) > 1 and word_counts[0] == 1 and median(word_counts[1:]) > 1:
        corpus = _corpus(cells[1:], None)
        return as_frame(replace(corpus, notes=(f"{quote(cells[0])} is a heading.", *corpus.notes)))
    return as_frame(_corpus(cells, None))


def _count_letters(cells: pd.Series) -> int:
    """Count the letters in a column's distinct cells, among the first rows."""
    return sum(char.isalpha() for cell in set(cells[:_ROWS_SAMPLED]) for char in cell)


def _cut(line: str, mark: str, label_first: bool) -> tuple[str, str]:
    """Return a line's sentence and its label, which is empty if the line has no `mark`."""
    if mark not in line:
        return line, ""
    if label_first:
        label, _, text = line.partition(mark)
    else:
        text, _, label = line.rpartition(mark)
    return _unquoted(text), _unquoted(label)


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _unlike_labels(pairs: list[tuple[str, str]]) -> tuple[int, int]:
    """Rank a way to cut lines: labels are fewer than sentences, and then shorter."""
    return len({label for _, label in pairs}), sum(len(label) for _, label in pairs)


def _are_labelled(pairs: list[tuple[str, str]]) -> bool:
    has_heading = bool(pairs) and label_key(pairs[0][1]) in _LABEL_HEADINGS
    labels = {label_key(label) for _, label in pairs}
    short = all(0 < len(label) <= _LONGEST_LABEL for label in labels)
    return short and (has_heading or 2 <= len(labels) <= len(pairs) / 2)


def _from_pasted_table(rows: list[list[str]]) -> Corpus:
    """Choose the sentences and the labels among three columns or more."""
    cells = [[_unquoted(cell) for cell in row[:_MOST_PASTED_COLUMNS]] for row in rows]
    frame = pd.DataFrame(cells, dtype=object).fillna("")
    if {label_key(cell) for cell in cells[0]} & (_LABEL_HEADINGS | _TEXT_HEADINGS):
        names = pd.Index(frame.iloc[0])
        frame = frame[1:].set_axis(names, axis=1).loc[:, ~names.duplicated()]
    else:
        frame.columns = [f"column {number + 1}" for number in frame.columns]
    text, label = propose_columns(frame)
    labels = f"the labels in {quote(label)}" if label else "no column looks like labels"
    frame.attrs["notes"] = (f"The sentences are in {quote(text)}, and {labels}.",)
    return from_columns(frame, text, label)


def _from_pairs(pairs: list[tuple[str, str]]) -> Corpus:
    first_text, first_label = map(label_key, pairs[0])
    if first_label in _LABEL_HEADINGS or first_text in _TEXT_HEADINGS:
        corpus = _from_pairs_below_heading(pairs[1:])
        return replace(corpus, notes=("The first line is a heading.", *corpus.notes))
    return _from_pairs_below_heading(pairs)


def _from_pairs_below_heading(pairs: list[tuple[str, str]]) -> Corpus:
    return _corpus([text for text, _ in pairs], [label for _, label in pairs])


def _corpus(texts: Sequence[str], labels: Sequence[str] | None) -> Corpus:
    texts = [tidy(text) for text in texts]
    rows = [row for row, text in enumerate(texts) if text]
    notes = []
    if len(rows) < len(texts):
        notes.append(f"Left out {count(len(texts) - len(rows), 'row')} with no sentence.")
    if labels is not None:
        labels = _usual_spellings(labels)
        if unlabelled := [row for row in rows if not labels[row]]:
            first = quote(texts[unlabelled[0]])
            notes.append(
                f"Left out {count(len(unlabelled), 'sentence')} with no label, such as {first}."
            )
        rows = [row for row in rows if labels[row]]
        labels = tuple(labels[row] for row in rows)
        if len(set(labels)) > MAX_LABELS:
            raise ValueError(
                f"There are {len(set(labels)):,} labels, and the limit is {MAX_LABELS}."
            )
    if not rows:
        raise ValueError("There are no sentences.")
    kept = tuple(texts[row] for row in rows)
    _check_size(len(kept), sum(map(len, kept)))
    return Corpus(kept, labels, tuple(notes))


def _usual_spellings(labels: Sequence[str]) -> list[str]:
    """Write labels that differ only in case or spaces in their most common way."""
    usual: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        usual.setdefault(label_key(tidy(label)), tidy(label))
    return [usual[label_key(tidy(label))] for label in labels]


def _check_size(sentences: int, characters: int) -> None:
    if sentences > MAX_SENTENCES:
        raise ValueError(f"There are more than {MAX_SENTENCES:,} sentences, which is the limit.")
    if characters > MAX_CHARACTERS:
        raise ValueError(f"There are more than {MAX_CHARACTERS:,} characters, which is the limit.")
