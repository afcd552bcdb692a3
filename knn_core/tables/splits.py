"""Which rows test a model, and how the rest are dealt into folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.arrays import Bools, Ints
from knn_core.evaluation import stratified_folds
from knn_core.tables.dataset import FOLDS, Dataset
from knn_core.tables.labels import as_label
from knn_core.tables.notes import TableError, count, quote

MAX_K = 50
MAX_FOLDS = 20
SEARCH_BUDGET = 3_000_000_000
"""The most that one of five folds may search, in scored rows × training rows × columns."""

_FEWEST_SCORED = 200  # In a fold. Fewer would make the curve mostly noise.


@dataclass(frozen=True)
class RandomShare:
    """Test on a share of the rows, shuffled and stratified."""

    percent: int = 20

    def __str__(self) -> str:
        return f"a random {self.percent}%"


@dataclass(frozen=True)
class EndRows:
    """Test on the table's last rows, or on its first."""

    rows: int
    first: bool = False

    def __str__(self) -> str:
        return f"the {'first' if self.first else 'last'} {count(self.rows, 'row')}"

    def marks(self, frame: pd.DataFrame) -> Bools:
        """Return which rows of the table are test rows."""
        places = np.arange(len(frame))
        return places < self.rows if self.first else places >= len(frame) - self.rows


@dataclass(frozen=True)
class ByValue:
    """Test on the rows that have a value in a column or, with `or_more`, at least that number."""

    column: str
    value: str | float
    or_more: bool = False

    def __str__(self) -> str:
        value = quote(self.value) if isinstance(self.value, str) else as_label(self.value)
        return f"rows whose {quote(self.column)} is {value}{' or more' if self.or_more else ''}"

    def marks(self, frame: pd.DataFrame) -> Bools:
        """Return which rows of the table are test rows."""
        if self.column not in frame.columns:
            raise TableError(f"The table has no column {quote(self.column)}.")
        cells = frame[self.column]
        if not self.or_more:
            return np.asarray(cells == self.value)
        if isinstance(self.value, str) or not pd.api.types.is_numeric_dtype(cells):
            raise TableError(f"“Or more” needs numbers, but {quote(self.column)} holds text.")
        return np.asarray(cells >= self.value)


Holdout = RandomShare | EndRows | ByValue


@dataclass(frozen=True, eq=False)
class Split:
    """Which of a dataset's rows do what. Neighbors are listed in `tie_order`.

    Attributes:
        train: The rows that choose k, and that are the neighbors of the test rows.
        test: The rows that only report.
        fold_of: The fold that each of `train` is in.
        scored_rows: For each fold, the rows that it scores: all, or a sample of a large table.
    """

    train: Ints
    test: Ints
    fold_of: Ints
    scored_rows: list[Ints]

    @property
    def folds(self) -> list[tuple[Ints, Ints]]:
        """The neighbors and the scored rows of each fold."""
        return [(self.train[self.fold_of != n], held) for n, held in enumerate(self.scored_rows)]

    @property
    def scored(self) -> int:
        """How many rows cross-validation scores."""
        return sum(map(len, self.scored_rows))

    @property
    def max_k(self) -> int:
        """The largest k that every fold is scored at."""
        return min(MAX_K, len(self.train) - int(np.bincount(self.fold_of).max()))


def tie_order(rows: int, seed: int | None) -> Ints:
    """Return the order in which equally distant rows are taken.

    It is random, since in a table that is sorted by class the file's own order would give every
    tie to the class that comes first. It has a stream of its own, apart from that of the folds.
    With no seed it is the file's order after all, which a textbook's answers may rest on.
    """
    if seed is None:
        return np.arange(rows)
    return np.random.default_rng([seed, 1]).permutation(rows)


def split_rows(
    dataset: Dataset,
    seed: int = 0,
    budget: int = SEARCH_BUDGET,
    *,
    test: Holdout | None = None,
    folds: int = FOLDS,
    shuffle_ties: bool = True,
) -> Split:
    """Hold back the `test` rows, by default a random fifth, and deal the rest into folds.

    Past the budget a random sample is scored, but every other row can still be a neighbor.
    Test rows that were chosen by place or by value are all scored.
    """
    if not 2 <= folds <= MAX_FOLDS:
        raise TableError(f"folds must be from 2 to {MAX_FOLDS}, got {folds!r}.")
    test = test or RandomShare()
    strata = np.zeros(len(dataset.y), np.intp) if dataset.regression else dataset.y
    most = FOLDS * max(_FEWEST_SCORED, budget // (len(strata) * dataset.width))
    random = np.random.default_rng(seed)

    def sample(rows: Ints, size: int) -> Ints:
        return rows if len(rows) <= size else np.sort(random.choice(rows, size, replace=False))

    if isinstance(test, RandomShare):
        test_rows = sample(_stratified_share(strata, test.percent, seed), most)
    else:
        test_rows = np.flatnonzero(test.marks(dataset.table.frame)[dataset.rows])
    train = np.setdiff1d(np.arange(len(strata)), test_rows)
    if not len(test_rows) or len(train) < 2:
        raise TableError(
            f"Testing on {test} leaves {count(len(test_rows), 'test row')} and "
            f"{count(len(train), 'training row')}. Choose other test rows."
        )
    fold_of, scored_rows = np.full(len(strata), -1), []
    for number, (_, held) in enumerate(stratified_folds(strata[train], folds, seed)):
        fold_of[train[held]] = number
        scored_rows.append(sample(train[held], most // folds))
    order = tie_order(len(strata), seed if shuffle_ties else None)
    train = order[fold_of[order] >= 0]
    return Split(train, test_rows, fold_of[train], scored_rows)


def _stratified_share(strata: Ints, percent: int, seed: int) -> Ints:
    """Line the rows up by class, shuffled within each, and take them at even steps."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    lined_up = shuffled[np.argsort(strata[shuffled], kind="stable")]
    taken_so_far = np.arange(len(strata) + 1) * percent // 100
    return np.sort(lined_up[np.diff(taken_so_far) > 0])
