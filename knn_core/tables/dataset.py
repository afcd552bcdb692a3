"""A table made ready for kNN: its target, its features as numbers, and the rows that count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knn_core.arrays import Array, Floats, Ints
from knn_core.tables.columns import Column
from knn_core.tables.labels import as_label
from knn_core.tables.measures import propose_positive
from knn_core.tables.notes import Note, TableError, count, name_rows, quote, some
from knn_core.tables.reading.limits import MAX_CLASSES, check_size
from knn_core.tables.reading.table import Table

FOLDS = 5
_LARGEST = 1e100  # Squares of such numbers, and their sums, are still finite.


@dataclass(frozen=True)
class Feature:
    """A column of numbers, or one of text with its `categories` in sorted order."""

    name: str
    categories: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        """How many columns the model sees: one for a number or a yes/no, else one a category."""
        return len(self.categories) if len(self.categories) > 2 else 1

    def encode(self, cells: pd.Series | Array) -> Floats:
        """Return numbers as they are, and text as category numbers. The rest is NaN."""
        if not self.categories:
            values: Floats = np.asarray(cells, dtype=np.float64)
            if (np.abs(values) > _LARGEST).any():
                raise TableError(
                    f"Column {quote(self.name)} holds a number above {_LARGEST:g}, which is too "
                    "large to measure distances with."
                )
            return values
        code_of = {name: code for code, name in enumerate(self.categories)}
        positions, found = pd.factorize(cells)
        codes = [code_of.get(as_label(cell), np.nan) for cell in found]
        return np.take([*codes, np.nan], np.asarray(positions, dtype=np.intp))


@dataclass(frozen=True, eq=False)
class Dataset:
    """What to predict, and from what.

    Attributes:
        features: The numbers first, then the text.
        rows: The rows of the table that have a target and a feature. Only these are neighbors.
        y: For each of `rows`, its target, or in a classification its place in `classes`.
        classes: The labels, sorted. Empty in a regression. With no target, one blank label.
        positive: Of two classes, the one that precision, recall and F1 are about.
    """

    table: Table
    target: str | None
    features: list[Feature]
    rows: Ints
    y: Array
    classes: Array
    notes: list[Note]
    positive: int = 0

    @property
    def regression(self) -> bool:
        """Whether the target is an amount, and not a class."""
        return not len(self.classes)

    @property
    def width(self) -> int:
        """How many columns the model sees."""
        return sum(feature.width for feature in self.features)

    @property
    def class_names(self) -> list[str]:
        """The labels as text."""
        return [as_label(label) for label in self.classes.tolist()]

    @property
    def blank_rows(self) -> Ints:
        """The rows of the table whose target is blank."""
        if self.target is None:
            return np.array([], dtype=np.intp)
        return np.flatnonzero(self.table.frame[self.target].isna())

    def labels(self, y: Array) -> Array:
        """Return the labels that class numbers stand for. Amounts stay as they are."""
        return y if self.regression else self.classes[y]

    def x(self, among: Ints | slice = slice(None)) -> pd.DataFrame:
        """Return the encoded features of some of `rows`, given by their places in it."""
        return self.encoded(self.rows[among])

    def encoded(self, rows: Ints) -> pd.DataFrame:
        """Return the features of any rows of the table as numbers, with NaN for a blank."""
        block = np.empty((len(self.features), len(rows)))  # One block is passed on with no copy.
        for line, feature in zip(block, self.features, strict=True):
            line[:] = feature.encode(self._cells[feature.name].take(rows))
        return pd.DataFrame(block.T, columns=[f.name for f in self.features], copy=False)

    def known_values(self, name: str) -> Floats:
        """Return the numbers that a column holds in `rows`."""
        values = self.table.frame[name].to_numpy(np.float64)[self.rows]
        return np.asarray(values[~np.isnan(values)])

    @cached_property
    def _cells(self) -> dict[str, Any]:
        """The table's own arrays, not copied. Going through pandas each time is slow."""
        columns = {f.name: self.table.frame[f.name] for f in self.features}
        return {
            name: cells.to_numpy() if pd.api.types.is_numeric_dtype(cells) else cells.array
            for name, cells in columns.items()
        }


def encode(frame: pd.DataFrame, features: Sequence[Feature]) -> pd.DataFrame:
    """Return the features of any rows as numbers. Columns of floats are not copied."""
    return pd.DataFrame({f.name: f.encode(frame[f.name]) for f in features}, copy=False)


def prepare(
    table: Table,
    target: str | None,
    features: Sequence[str],
    regression: bool,
    positive: str | None = None,
) -> Dataset:
    """Choose the rows and encode the target. Nothing is filled or scaled until a model is fitted.

    With no target, the rows can only be searched. `positive` names one of two classes.
    """
    frame = table.frame
    for name in (target, *features):
        if name is not None and name not in frame.columns:
            raise TableError(f"The table has no column {quote(name)}.")
    if target in features:
        raise TableError(f"{quote(target)} is the target, so it cannot be a feature too.")
    if not features:
        raise TableError("Choose at least one feature, in a column other than the target.")
    chosen = [_feature(name, frame[name]) for name in dict.fromkeys(features)]
    chosen.sort(key=lambda feature: bool(feature.categories))
    subject = "With a column for each category of the text features, the table"
    check_size(len(frame), sum(feature.width for feature in chosen), subject)
    notes = []
    answers = pd.Series("", index=frame.index) if target is None else frame[target]
    labelled, described = answers.notna().to_numpy(), np.zeros(len(frame), dtype=bool)
    for feature in chosen:
        described |= ~np.isnan(feature.encode(frame[feature.name]))
    for left, why in ((~labelled, "no target"), (labelled & ~described, "no features")):
        if left.any():
            where = name_rows(table.row_numbers[left].tolist())
            notes.append(Note(f"Left out {count(left.sum(), 'row')} with {why} ({where})."))
    rows = np.flatnonzero(labelled & described)
    if len(rows) < FOLDS:
        needed = "a feature" if target is None else f"{quote(target)} and in a feature"
        raise TableError(
            f"It takes at least {FOLDS} rows with a value in {needed}. This table has {len(rows)}."
        )
    if target is None:
        return Dataset(
            table, None, chosen, rows, np.zeros(len(rows), np.intp), np.array([""]), notes
        )
    y, classes = _amounts(answers.iloc[rows]) if regression else _classes(answers.iloc[rows], notes)
    dataset = Dataset(table, target, chosen, rows, y, classes, notes)
    if len(classes) != 2:
        return dataset
    names = dataset.class_names
    code = names.index(positive) if positive in names else propose_positive(y)
    return replace(dataset, positive=code)


def check_usable(table: Table) -> None:
    """Refuse a table that no choice of target and features could use."""
    rows, columns = table.frame.shape
    if columns < 2:
        raise TableError(
            "It reads as one column, and kNN needs two or more. If it has more, choose the "
            "separator."
        )
    if rows < FOLDS:
        raise TableError(f"It has {count(rows, 'row')} of data, and it takes at least {FOLDS}.")


def treatment(dataset: Dataset, column: Column, left_out: Mapping[str, str]) -> str:
    """Say what becomes of a column. `left_out` has the reasons that a proposal gave."""
    if column.name == dataset.target:
        kind = "an amount" if dataset.regression else f"one of {len(dataset.classes)} classes"
        return f"The target: {kind}."
    feature = next((f for f in dataset.features if f.name == column.name), None)
    if feature is None:
        return f"Left out: {left_out.get(column.name, 'not chosen')}."
    if not feature.categories:
        used = "Used as a number."
    elif len(feature.categories) == 2:
        used = "Encoded {} as 0 and {} as 1.".format(*map(quote, feature.categories))
    else:
        used = f"Encoded as {count(feature.width, '0/1 column')}, one a category."
    if not column.missing:
        return used
    filler = "most common value" if feature.categories else "mean"
    return f"{used} Filled {count(column.missing, 'blank')} with the training rows’ {filler}."


def _feature(name: str, cells: pd.Series) -> Feature:
    if pd.api.types.is_numeric_dtype(cells):
        return Feature(name)
    return Feature(name, tuple(sorted(map(as_label, cells.dropna().unique()))))


def _amounts(answers: pd.Series) -> tuple[Array, Array]:
    if not pd.api.types.is_numeric_dtype(answers):
        raise TableError(
            f"Regression needs numbers, but {quote(answers.name)} holds text such as "
            f"{quote(answers.iloc[0])}. Choose classification, or another target."
        )
    return Feature(answers.name).encode(answers), np.array([])


def _classes(answers: pd.Series, notes: list[Note]) -> tuple[Array, Array]:
    codes, found = pd.factorize(answers, sort=True)
    if len(found) > MAX_CLASSES:
        raise TableError(
            f"{quote(answers.name)} has {len(found):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Choose another target, or regression if these are amounts."
        )
    classes, sizes = found.to_numpy(), np.bincount(codes)
    rare = [f"{quote(as_label(classes[c]))} ({sizes[c]})" for c in np.flatnonzero(sizes < FOLDS)]
    if len(classes) == 1:
        text = "There is one class only, so every prediction is right and the score means nothing."
        notes.append(Note(text, answers.name, caution=True))
    elif rare:
        text = f"Some classes have too few rows to be in every fold: {some(rare)}."
        notes.append(Note(text, answers.name, caution=True))
    return codes, classes
