"""What each column looks like, and so what to predict and what to predict it from."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.tables.labels import label_key

_MAX_CATEGORIES = 50
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|row|no\.?|#|번호)$)|[a-z](Id|ID)$")
_DATE = r"\d{1,4}([-/. ]+)(\d{1,2}|[A-Za-z]{3,9})\1\d{2,4}([ T].*)?"
_TARGET_NAMES = ("target", "label", "class", "outcome", "species", "diagnosis", "survived")


@dataclass(frozen=True)
class Column:
    """One column in brief. `objection` says why it is left out unless it is asked for."""

    name: str
    numeric: bool
    whole: bool
    distinct: int
    missing: int
    objection: str | None


def describe(frame: pd.DataFrame) -> dict[str, Column]:
    """Describe each column of a table from `read_table`."""
    return {name: _describe(name, frame[name]) for name in frame.columns}


def propose_target(columns: dict[str, Column]) -> str:
    """Return a column named like a target, or else the last one that is of use."""
    useful = [name for name, column in columns.items() if column.objection is None]
    named = [name for name in useful if label_key(name) in _TARGET_NAMES]
    return (named or useful or list(columns))[-1]


def propose_features(columns: dict[str, Column], target: str) -> list[str]:
    """Return the other columns that nothing speaks against, or failing that any numbers."""
    others = [column for column in columns.values() if column.name != target]
    useful = [column.name for column in others if column.objection is None]
    return useful or [column.name for column in others if column.numeric and column.distinct]


def propose_regression(target: Column, rows: int) -> bool:
    """Whether a target looks like an amount. Text and a few whole numbers look like classes."""
    few = target.distinct <= min(10, max(2, rows // 2))
    return target.numeric and not (target.whole and few)


def propose_scaling(frame: pd.DataFrame, features: list[str]) -> str:
    """Standardize, unless the features are pixels, where that magnifies nearly blank corners."""
    columns = [frame[name] for name in features]
    if len(columns) < 49 or not all(map(pd.api.types.is_numeric_dtype, columns)):
        return "standard"
    named = all(re.match(r"(?i)pixel|px|\d+x\d+$", name) for name in features)
    shades = (not (c.min() < 0 or c.max() > 255 or (c % 1).any()) for c in columns)
    square = round(len(columns) ** 0.5) ** 2 == len(columns)
    return "none" if named or ((square or len(columns) > 200) and all(shades)) else "standard"


def _describe(name: str, values: pd.Series) -> Column:
    present = values.dropna()
    numeric = pd.api.types.is_numeric_dtype(values)
    whole = numeric and not (present.to_numpy() % 1).any()
    distinct = present.nunique()
    objection = _objection(name, present, distinct, numeric, whole)
    return Column(name, numeric, whole, distinct, len(values) - len(present), objection)


def _objection(
    name: str, present: pd.Series, distinct: int, numeric: bool, whole: bool
) -> str | None:
    if distinct < 2:
        return "it has one value only" if distinct else "it is empty"
    varied = distinct > len(present) / 2
    if varied and (whole or not numeric) and _ID_NAME.search(name):
        return "it looks like an ID"
    if numeric:
        if not (whole and distinct == len(present) >= 5):
            return None
        numbers = present.to_numpy()
        counts = np.ptp(numbers) == distinct - 1
        unnamed = name == "column 1" or name.startswith("Unnamed: ")
        return "it looks like a row number" if counts or (unnamed and distinct > 50) else None
    if all(re.fullmatch(_DATE, cell) for cell in present.iloc[:20]):
        return "it holds dates"
    if distinct > _MAX_CATEGORIES or (distinct > 5 and distinct > 0.7 * len(present)):
        return f"it has {distinct:,} different texts, like names or IDs"
    return None
