"""A table made ready for kNN: its target, its features as numbers, and the rows that count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.arrays import Array, Floats, Ints
from knn_core.tables.columns import Column
from knn_core.tables.labels import as_label, label_key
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

    def encode(self, cells: pd.Series) -> Floats:
        """Return numbers as they are, and text as category numbers. The rest is NaN."""
        if not self.categories:
            values: Floats = cells.to_numpy(dtype=np.float64)
            if (np.abs(values) > _LARGEST).any():
                raise TableError(
                    f"Column {quote(self.name)} holds a number above {_LARGEST:g}, which is too "
                    "large to measure distances with."
                )
            return values
        loosely = {label_key(name): code for code, name in enumerate(self.categories)}
        exactly = {name: code for code, name in enumerate(self.categories)}
        positions, found = pd.factorize(cells)
        labels = map(as_label, found)
        codes = [exactly.get(name, loosely.get(label_key(name), np.nan)) for name in labels]
        return np.take([*codes, np.nan], np.asarray(positions, dtype=np.intp))

    def decode(self, value: float) -> float | str | None:
        """Return the cell that `encode` turns into `value`."""
        if not self.categories:
            return float(value)
        return None if np.isnan(value) else self.categories[int(value)]


@dataclass(frozen=True, eq=False)
class Dataset:
    """What to predict, and from what.

    Attributes:
        features: The numbers first, then the text.
        values: The encoded features of every row of the table, with NaN where one is missing.
        rows: The rows of the table that have a target and a feature. Only these are neighbors.
        y: For each of `rows`, its target, or in a classification its place in `classes`.
        classes: The labels, sorted. Empty in a regression.
    """

    table: Table
    target: str
    features: list[Feature]
    values: pd.DataFrame
    rows: Ints
    y: Array
    classes: Array
    notes: list[Note]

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
        return np.flatnonzero(self.table.frame[self.target].isna())

    def labels(self, y: Array) -> Array:
        """Return the labels that class numbers stand for. Amounts stay as they are."""
        return y if self.regression else self.classes[y]

    def x(self, among: Ints | slice = slice(None)) -> pd.DataFrame:
        """Return the encoded features of some of `rows`, given by their places in it."""
        rows = self.rows[among]
        block = np.empty((len(self.features), len(rows)))  # One block is passed on with no copy.
        for line, (_, column) in zip(block, self.values.items(), strict=True):
            column.to_numpy().take(rows, out=line)
        return pd.DataFrame(block.T, columns=self.values.columns, copy=False)


def encode(frame: pd.DataFrame, features: Sequence[Feature]) -> pd.DataFrame:
    """Return the features of any rows as numbers. Columns of floats are not copied."""
    return pd.DataFrame({f.name: f.encode(frame[f.name]) for f in features}, copy=False)


def prepare(table: Table, target: str, features: Sequence[str], regression: bool) -> Dataset:
    """Encode the features and the target. Nothing is filled or scaled until a model is fitted."""
    frame = table.frame
    for name in (target, *features):
        if name not in frame.columns:
            raise TableError(f"The table has no column {quote(name)}.")
    if target in features:
        raise TableError(f"{quote(target)} is the target, so it cannot be a feature too.")
    if not features:
        raise TableError("Choose at least one feature, in a column other than the target.")
    chosen = [_feature(name, frame[name]) for name in dict.fromkeys(features)]
    chosen.sort(key=lambda feature: bool(feature.categories))
    subject = "With a column for each category of the text features, the table"
    check_size(len(frame), sum(feature.width for feature in chosen), subject)
    values, notes = encode(frame, chosen), []
    labelled = frame[target].notna().to_numpy()
    described = values.notna().any(axis=1).to_numpy()
    for left, why in ((~labelled, "no target"), (labelled & ~described, "no features")):
        if left.any():
            where = name_rows(table.row_numbers[left].tolist())
            notes.append(Note(f"Left out {count(left.sum(), 'row')} with {why} ({where})."))
    rows = np.flatnonzero(labelled & described)
    if len(rows) < FOLDS:
        raise TableError(
            f"An honest score takes at least {FOLDS} rows with a value in {quote(target)} and "
            f"in a feature. This table has {len(rows)}."
        )
    answers = frame[target].iloc[rows]
    y, classes = _amounts(answers) if regression else _classes(answers, notes)
    return Dataset(table, target, chosen, values, rows, y, classes, notes)


def treatment(dataset: Dataset, column: Column) -> str:
    """Say what becomes of a column."""
    if column.name == dataset.target:
        kind = "an amount" if dataset.regression else f"one of {len(dataset.classes)} classes"
        return f"The target: {kind}."
    feature = next((f for f in dataset.features if f.name == column.name), None)
    if feature is None:
        return f"Left out: {column.objection or 'not chosen'}."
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
    return Feature(name, tuple(sorted(cells.dropna().unique().tolist())))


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
        text = f"Some classes have too few rows to be in all {FOLDS} folds: {some(rare)}."
        notes.append(Note(text, answers.name, caution=True))
    return codes, classes
