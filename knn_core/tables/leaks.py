"""Finds columns that give the target away, such as a second spelling of it."""

import numpy as np
import pandas as pd

from knn_core.arrays import Floats, Ints
from knn_core.tables.columns import Column

_SAMPLE_ROWS = 5_000
_FEWEST_ROWS = 20
# Rows that are next to each other in a column disagree on their class this often, compared with
# chance. It is 0.00 for Smarket's Today, 0.06 for the mushrooms' odor and 0.09 for Iris's petals.
_MOST_DISAGREEMENT = 0.04
_FEWEST_BY_CHANCE = 8  # With fewer disagreements to expect, a column could avoid them by luck.
_LEAST_CORRELATION = 0.995  # Of ranks: 99% of their variance.
_CLEAR_GAP = 0.1  # Between two classes, as a share of the column's range.


def find_leaks(frame: pd.DataFrame, target: Column, features: list[Column]) -> list[str]:
    """Return the features that alone all but determine the target."""
    labelled = np.flatnonzero(frame[target.name].notna())
    if len(labelled) < _FEWEST_ROWS:
        return []
    # In random order, so that equal cells of a table that is sorted by class prove nothing.
    rows = np.random.default_rng(0).permutation(labelled)[:_SAMPLE_ROWS]
    answers = frame[target.name].iloc[rows]
    if not target.like_classes:
        amounts = (c.name for c in features if c.numeric)
        return [name for name in amounts if _same_ranks(frame[name].iloc[rows], answers)]
    classes = pd.factorize(answers)[0]
    leaks, measurements = [], []
    for column in features:
        cells = frame[column.name].iloc[rows]
        values = cells.to_numpy(np.float64) if column.numeric else pd.factorize(cells)[0] * 1.0
        if _sorts_classes(values, classes, column.like_classes):
            leaks.append(column.name)
            if not column.like_classes and _has_clear_gaps(values, classes):
                measurements.append(column.name)
    # Where several measurements each keep the classes well apart, the problem is just easy.
    return [name for name in leaks if len(measurements) < 2 or name not in measurements]


def _same_ranks(cells: pd.Series, answers: pd.Series) -> bool:
    present = cells.notna()
    if present.mean() < 0.5 or min(cells.nunique(), answers[present].nunique()) < 2:
        return False
    return bool(abs(cells[present].rank().corr(answers[present].rank())) >= _LEAST_CORRELATION)


def _sorts_classes(values: Floats, classes: Ints, categories: bool) -> bool:
    """Whether sorting by `values` puts each row beside rows of its own class."""
    values = np.nan_to_num(values, nan=-np.inf)  # Being blank can give the answer away too.
    order = np.argsort(values, kind="stable")
    changes = np.diff(classes[order]) != 0
    equal = values[order][1:] == values[order][:-1]
    shares = np.bincount(classes) / len(classes)
    if categories:
        pairs, disagreements = equal.sum(), changes[equal].sum()
    else:  # Each class but the first has to start somewhere.
        pairs, disagreements = len(changes), changes.sum() - min(len(shares) - 1, (~equal).sum())
    by_chance = pairs * (1 - np.sum(shares**2))
    enough = by_chance >= _FEWEST_BY_CHANCE and 2 * pairs >= len(classes)
    return bool(enough and disagreements <= _MOST_DISAGREEMENT * by_chance)


def _has_clear_gaps(values: Floats, classes: Ints) -> bool:
    ranges = pd.Series(values).groupby(classes).agg(["min", "max"]).sort_values("min").to_numpy()
    gaps = ranges[1:, 0] - ranges[:-1, 1]
    return bool((gaps >= _CLEAR_GAP * np.ptp(ranges) / len(gaps)).all())
