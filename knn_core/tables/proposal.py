"""What a table most likely asks: which column to predict, from which, and how."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.tables.columns import Column, describe, is_unnamed
from knn_core.tables.dataset import prepare
from knn_core.tables.leaks import find_leaks
from knn_core.tables.notes import TableError, quote
from knn_core.tables.reading.table import TARGET, Table
from knn_core.tables.scoring import assess, baseline, split_rows

# Words that end the name of a target wherever it stands, surest first.
_TARGET_WORDS = (
    {"target", "label", "labels", "outcome", "survived", "diagnosis"},
    {"class", "species", "cultivar", "variety", "churn"},
)
# These name features just as often, so they count only if the last column is no set of classes.
_LIKELY_WORDS = {
    *("price", "charges", "cost", "sales", "revenue", "profit", "salary", "wage", "mpg", "medv"),
    *("quality", "default", "purchase", "purchased", "admit", "admitted", "result", "response"),
}
_KIND_WORDS = {"type", "kind", "category"}
_NEVER_TARGETS = {"sex", "gender", "year", "season", "month", "day"}
_FEWEST_PIXELS = 49  # 7 × 7
_TRIAL_ROWS = 1_000
# kNN removes over 80% of a blind guess's mistakes on the cultivar of wines, 75% on UCI's letters,
# and under 30% on the sex of abalones, which stands first and is not the target.
_PREDICTABLE = 0.55


@dataclass(frozen=True)
class Proposal:
    """A question to put to a table.

    Attributes:
        target: The column to predict, if any.
        features: The columns to predict it from.
        left_out: Why each other column is no feature.
        leaks: Those of them that give the target away.
        regression: Whether the target is an amount, and not a class.
        scaling: "standard", or "none" for pixels.
    """

    target: str | None
    features: list[str]
    left_out: dict[str, str]
    leaks: list[str]
    regression: bool
    scaling: str


def propose(frame: pd.DataFrame, target: str | None = None) -> Proposal:
    """Propose a target, unless one is given, and the features to predict it from.

    >>> frame = pd.DataFrame({"id": [7, 8, 9], "label": ["a", "b", "a"], "size": [1.5, 3, 2]})
    >>> proposal = propose(frame)
    >>> proposal.target, proposal.features, proposal.left_out
    ('label', ['size'], {'id': 'it looks like an ID'})
    """
    columns = describe(frame)
    if not columns:
        raise TableError("The table has no columns.")
    if target is not None and target not in columns:
        raise TableError(f"The table has no column {quote(target)}.")
    return propose_for(frame, columns, propose_target(frame, columns) if target is None else target)


def propose_for(frame: pd.DataFrame, columns: dict[str, Column], target: str | None) -> Proposal:
    """Propose the rest, given the described columns and a target or none."""
    others = [column for column in columns.values() if column.name != target]
    useful = [column for column in others if column.objection is None]
    useful = useful or [column for column in others if column.numeric and column.distinct]
    leaks = [] if target is None else find_leaks(frame, columns[target], useful)
    if len(leaks) == len(useful):
        leaks = []  # Nothing else is there to predict from.
    features = [column.name for column in useful if column.name not in leaks]
    used = set(features)
    left_out = {
        column.name: column.objection or f"alone, it all but gives {quote(target)} away"
        for column in others
        if column.name not in used
    }
    regression = target is not None and not columns[target].like_classes
    scaling = "none" if _are_pixels(frame, [column.name for column in others]) else "standard"
    return Proposal(target, features, left_out, leaks, regression, scaling)


def propose_target(frame: pd.DataFrame, columns: dict[str, Column]) -> str:
    """Return the column that the file marks, or one named like a target, or the first or last."""
    if frame.attrs.get(TARGET) in columns:
        return str(frame.attrs[TARGET])
    names = list(columns)
    useful = [column for column in columns.values() if column.objection is None]
    if not useful:
        return names[-1]
    candidates = [c for c in useful if _last_word(c.name) not in _NEVER_TARGETS] or useful
    first, last = useful[0], candidates[-1]
    for words in _TARGET_WORDS:
        # "Hotel class" in the middle is a feature. "Class" alone is a target anywhere.
        for column in reversed(useful):
            first_word, last_word = _words(column.name)[0], _last_word(column.name)
            if last_word in words and (column in (first, last) or first_word in words):
                return column.name
    if _are_pixels(frame, names[1:]) or _are_pixels(frame, names[:-1]):
        return _beside_pixels(frame, columns)
    if "y" in columns and "x" not in columns and columns["y"].objection is None:
        return "y"
    named_kind = first.like_classes and _last_word(first.name) in _KIND_WORDS
    last_is_yes_or_no = last.distinct == 2 and not _is_like_the_rest(frame, last, useful)
    if named_kind and not (_is_likely(last) or last_is_yes_or_no):
        return first.name
    likely = [column for column in useful if _is_likely(column)]
    if likely and (likely[0] is first or likely[-1] is last or not last.like_classes):
        return (last if last in likely else likely[0]).name
    if first in candidates and _first_is_better(frame, first, last, useful):
        return first.name
    # UCI's files put a row's name at one end, and its target at the other.
    final = columns[names[-1]]
    named_last = is_unnamed(final.name) and not final.numeric and final.distinct > len(frame) / 2
    return first.name if named_last and final.objection else last.name


def _words(name: str) -> list[str]:
    """Cut "SalePrice (USD)" into sale and price."""
    bare = re.sub(r"\(.*\)|\[.*\]", "", str(name))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).casefold()) or [""]


def _last_word(name: str) -> str:
    return _words(name)[-1]


def _is_likely(column: Column) -> bool:
    return _last_word(column.name) in _LIKELY_WORDS


def _are_pixels(frame: pd.DataFrame, names: list[str]) -> bool:
    """Whether columns are the shades of an image, where scaling magnifies the blank corners."""
    if len(names) < _FEWEST_PIXELS:
        return False
    head = frame.iloc[:_TRIAL_ROWS][names]
    if not all(map(pd.api.types.is_numeric_dtype, head.dtypes)):
        return False
    if all(re.match(r"(?i)pixel|px|\d+x\d+$", str(name)) for name in names):
        return True
    values = head.to_numpy(np.float64)
    shades = not ((values < 0) | (values > 255) | (values % 1 > 0)).any()
    return shades and (math.isqrt(len(names)) ** 2 == len(names) or len(names) > 200)


def _beside_pixels(frame: pd.DataFrame, columns: dict[str, Column]) -> str:
    """Return the end column whose values are most evenly spread: a corner is mostly blank."""

    def evenness(column: Column) -> float:
        usable = column.like_classes or column.distinct < len(frame) / 4
        commonest = frame[column.name].value_counts(normalize=True).max()
        return float(1 - commonest) if usable and column.distinct > 1 else -1

    first, *_, last = columns.values()
    return max((last, first), key=evenness).name


def _first_is_better(
    frame: pd.DataFrame, first: Column, last: Column, useful: list[Column]
) -> bool:
    """Whether the first column holds classes that the rest predict, and the last does not."""
    if first is last or not first.like_classes or _is_like_the_rest(frame, first, useful):
        return False
    last_stands_out = last.like_classes and not _is_like_the_rest(frame, last, useful)
    if last_stands_out and (last.distinct == 2 or _is_predictable(frame, last, useful)):
        return False
    return _is_predictable(frame, first, useful)


def _is_like_the_rest(frame: pd.DataFrame, column: Column, useful: list[Column]) -> bool:
    """Whether most other columns hold the same values, as the questions of one survey do."""
    values = set(frame[column.name].dropna().unique())
    same_size = (c for c in useful if c is not column and c.distinct == column.distinct)
    alike = sum(set(frame[c.name].dropna().unique()) == values for c in same_size)
    return alike >= 2 and 2 * alike >= len(useful) - 1


def _is_predictable(frame: pd.DataFrame, target: Column, useful: list[Column]) -> bool:
    rows = np.random.default_rng(0).permutation(len(frame))[:_TRIAL_ROWS]
    features = [column.name for column in useful if column is not target]
    try:
        dataset = prepare(Table(frame.iloc[rows], rows), target.name, features, regression=False)
        split = split_rows(dataset)
        best = assess(dataset, split)["uniform"].validation.mean.max()
    except TableError:
        return False
    blind = baseline(dataset, split).validation.mean[0]
    return bool(best - blind > _PREDICTABLE * (1 - blind))
