"""From a user's settings, and the proposals for what they left open, to what is computed."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from knn_core.metrics import Metric
from knn_core.tables.labels import as_label
from knn_core.tables.proposal import Proposal
from knn_core.tables.splits import ByValue, EndRows, Holdout, RandomShare
from knn_explorer.state.session import remembered
from knn_explorer.views.your_data import settings
from knn_explorer.views.your_data.settings import FEATURES, NO_TARGET, TARGET
from knn_explorer.views.your_data.source import Source

_ALL_BUT = "-"  # As the first token of a list of features, it turns the list into its opposite.
_JOINER = "~"
_MOST_VALUES = 400  # In a list to pick from. A year of days still fits.


@dataclass(frozen=True)
class Question:
    """What to predict, and from what. `table` is the key of a `Source`."""

    table: str
    target: str | None
    features: tuple[str, ...]
    regression: bool
    positive: str | None


@dataclass(frozen=True)
class Testing:
    """How rows are split. `test` is None where a second file holds the test rows."""

    test: Holdout | None
    folds: int
    seed: int
    shuffle_ties: bool

    @property
    def tie_seed(self) -> int | None:
        """The seed for `tie_order`."""
        return self.seed if self.shuffle_ties else None


@dataclass(frozen=True)
class Plan:
    """All that takes a new search when it changes. k, weights and the threshold do not."""

    question: Question
    testing: Testing
    scaling: str
    metric: Metric


def target_of(source: Source) -> str | None:
    """Return the column to predict."""
    if TARGET.value == NO_TARGET:
        return None
    return source.tokens.get(TARGET.value, source.proposed_target)


def features_of(source: Source, proposal: Proposal) -> list[str]:
    """Return the chosen features, in the table's order."""
    if not FEATURES.value:
        return proposal.features
    tokens = FEATURES.value.split(_JOINER)
    listed, is_opposite = set(tokens), tokens[0] == _ALL_BUT
    named = (name for token, name in source.tokens.items() if (token in listed) != is_opposite)
    chosen = [name for name in named if name != proposal.target]
    from_another_sheet = not chosen and not is_opposite and any(tokens)
    return proposal.features if from_another_sheet else chosen


def set_features(source: Source, proposal: Proposal, names: Iterable[str]) -> None:
    """Choose features, as the shorter list: those that are used, or those that are not."""
    chosen = set(names)
    others = [name for name in source.columns if name != proposal.target]
    used = [source.token(name) for name in others if name in chosen]
    unused = [_ALL_BUT, *(source.token(name) for name in others if name not in chosen)]
    if chosen == set(proposal.features):
        FEATURES.set("")
    else:
        shorter = used if len(used) <= len(unused) else unused
        FEATURES.set(_JOINER.join(shorter) or _JOINER)


def proposed_task(proposal: Proposal) -> str:
    """Return the option of `TASK` that a proposal stands for."""
    return "regression" if proposal.regression else "classification"


def plan_of(source: Source, proposal: Proposal) -> Plan:
    """Return this user's plan."""
    target = proposal.target
    regression = (settings.TASK.value or proposed_task(proposal)) == "regression"
    positive = None
    if target is not None and settings.POSITIVE.value:
        chosen = values_of(source, target).get(settings.POSITIVE.value)
        positive = None if chosen is None else as_label(chosen)
    question = Question(
        source.key, target, tuple(features_of(source, proposal)), regression, positive
    )
    shuffle_ties = settings.TIE_ORDER.value == "random"
    testing = Testing(
        holdout_of(source), settings.FOLD_COUNT.value, settings.SEED.value, shuffle_ties
    )
    return Plan(
        question, testing, settings.SCALING.value or proposal.scaling, settings.METRIC.value
    )


def holdout_of(source: Source) -> Holdout | None:
    """Return the choice of test rows, or None if they are those of a second file."""
    kind = settings.TEST.value
    if kind == "file":
        return None
    if kind in ("first", "last"):
        return EndRows(settings.TEST_COUNT.value or proposed_count(source), kind == "first")
    if kind == "value" and (names := split_columns(source)):
        chosen = source.tokens.get(settings.TEST_COLUMN.value)
        column = chosen if chosen in names else names[0]
        values = values_of(source, column)
        value = values.get(settings.TEST_VALUE.value, next(reversed(values.values())))
        return ByValue(
            column, value, source.columns[column].numeric and settings.TEST_OR_MORE.value
        )
    return RandomShare(settings.TEST_PERCENT.value)


def proposed_count(source: Source) -> int:
    """Return how many of the first or last rows are tested on at first: a fifth."""
    return max(1, len(source.table.frame) // 5)


def split_columns(source: Source) -> list[str]:
    """Return the columns whose value can pick the test rows, those with few values first."""
    target = target_of(source)
    fit = (c for c in source.columns.values() if 2 <= c.distinct <= _MOST_VALUES)
    ranked = sorted(fit, key=lambda c: (c.name == target, not c.like_classes))
    return [column.name for column in ranked]


def values_of(source: Source, column: str) -> dict[str, str | float]:
    """Return a column's different values in order, by token."""

    def find() -> dict[str, str | float]:
        values = sorted(pd.unique(source.table.frame[column].dropna()).tolist())[:_MOST_VALUES]
        return {source.token(as_label(value)): value for value in values}

    slot = "target values" if column == target_of(source) else "column values"
    return remembered(slot, (source.key, column), find)
