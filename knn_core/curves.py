"""Training, validation and test accuracy against k, for any vote rule from the same searches."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints
from knn_core.evaluation import Validation, score_table, stratified_folds
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """Queries whose neighbors are known: the table, the training rows' labels and the truth."""

    found: Neighbors
    labels: Array
    truth: Array

    def accuracy(self, rule: VoteRule) -> Floats:
        """Return the accuracy at each k."""
        return score_table(self.found, self.labels, self.truth, rule)


class Curves(NamedTuple):
    """Accuracy at k = 1, 2, 3, ... Only `validation` may be used to choose k."""

    training: Floats
    validation: Validation
    test: Floats


@dataclass(frozen=True, eq=False)
class Trials:
    """All the searches behind one set of curves."""

    training: Trial
    folds: list[Trial]
    test: Trial

    def curves(self, rule: VoteRule) -> Curves:
        """Hold the votes, with no new search."""
        validation = validate(self.folds, rule)
        return Curves(self.training.accuracy(rule), validation, self.test.accuracy(rule))


def validate(folds: list[Trial], rule: VoteRule) -> Validation:
    """Score each fold at every k."""
    return Validation(np.array([fold.accuracy(rule) for fold in folds]))


def leave_one_out(found: Neighbors, rows: Ints, labels: Array) -> list[Trial]:
    """Cross-validate from a search for some training `rows`, by taking each out of its own list.

    The rows are scored in `FOLDS` parts, to show the spread.
    """
    others = found.without(rows)
    parts = [held_out for _, held_out in stratified_folds(labels[rows], FOLDS)]
    return [Trial(others.of(part), labels, labels[rows[part]]) for part in parts]
