"""What each column looks like, and what speaks against using it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.arrays import Floats
from knn_core.tables.reading.table import UNUSED

_MAX_CATEGORIES = 50  # Each is a column to the model. The states of the USA still fit.
_FEW_VALUES = 10  # Digits are classes. Whole numbers with more values are taken for amounts.
_MOSTLY_DIFFERENT = 0.7  # Text that seldom repeats names its rows, and does not group them.
_NEARLY_ALL_DIFFERENT = 0.85  # The IDs of UCI's Wisconsin breast cancer data are 92% different.
# A first column of such long numbers is seldom a measurement. One that has a name needs more proof.
_UNNAMED_ID_DIGITS, _NAMED_ID_DIGITS = 5, 7
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|row|no\.?|#|번호)$)|[a-z](Id|ID)$")
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(code|number|num|nr|no|key|serial|ref)\.?$")
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|\d+")
_DATE = r"\d{1,4}([-/. ]+)(\d{1,2}|[A-Za-z]{3,9})\1\d{2,4}([ T].*)?"


@dataclass(frozen=True)
class Column:
    """One column in brief.

    Attributes:
        whole: Whether it holds whole numbers only.
        like_classes: Whether it holds text or a few whole numbers, and not amounts.
        objection: Why it is left out unless it is asked for.
    """

    name: str
    numeric: bool
    whole: bool
    distinct: int
    missing: int
    like_classes: bool
    objection: str | None


def describe(frame: pd.DataFrame) -> dict[str, Column]:
    """Describe each column of a table from `read_table`."""
    unused = frame.attrs.get(UNUSED, ())
    return {
        name: _describe(name, cells, first=place == 0, unused=name in unused)
        for place, (name, cells) in enumerate(frame.items())
    }


def is_unnamed(name: object) -> bool:
    """Whether a column only has a number for a name, from this package or from pandas."""
    return bool(_UNNAMED.fullmatch(str(name)))


def _describe(name: str, cells: pd.Series, first: bool, unused: bool) -> Column:
    present = cells.dropna()
    numeric = pd.api.types.is_numeric_dtype(cells)
    whole = numeric and not (present.to_numpy(np.float64) % 1).any()
    distinct = present.nunique()
    few = distinct <= min(_FEW_VALUES, max(2, len(cells) // 2))
    objection: str | None
    if unused:
        objection = "the file marks it as no feature"
    elif distinct < 2:
        objection = "it has one value only" if distinct else "it is empty"
    elif distinct > len(present) / 2 and (whole or not numeric) and _ID_NAME.search(str(name)):
        objection = "it looks like an ID"
    elif numeric:
        numbers = present.to_numpy(np.float64)
        objection = _against_numbers(str(name), numbers, distinct, first) if whole else None
    else:
        objection = _against_text(present, distinct)
    missing = len(cells) - len(present)
    return Column(
        name, numeric, whole, distinct, missing, not numeric or (whole and few), objection
    )


def _against_numbers(name: str, numbers: Floats, distinct: int, first: bool) -> str | None:
    """Tell row numbers and IDs from whole amounts. Either may repeat a few times."""
    if distinct < 5 or distinct < _NEARLY_ALL_DIFFERENT * len(numbers):
        return None
    all_different = distinct == len(numbers)
    if np.ptp(numbers) == distinct - 1 and (all_different or distinct > _MAX_CATEGORIES):
        return "it looks like a row number"
    if _SERIAL_NAME.search(name):
        return "it looks like an ID"
    if not first or np.mean(numbers % 10 == 0) > 0.5:  # Prices are round, and IDs are not.
        return None
    shortest, usual, longest = (len(f"{n:.0f}") for n in np.quantile(numbers, [0, 0.5, 1]))
    if is_unnamed(name):
        looks_like_id = usual >= _UNNAMED_ID_DIGITS or (
            all_different and distinct > _MAX_CATEGORIES
        )
    else:
        looks_like_id = shortest == longest >= _NAMED_ID_DIGITS
    return "it looks like an ID" if looks_like_id else None


def _against_text(present: pd.Series, distinct: int) -> str | None:
    if all(re.fullmatch(_DATE, str(cell)) for cell in present.iloc[:20]):
        return "it holds dates"
    if distinct > _MAX_CATEGORIES or (distinct > 5 and distinct > _MOSTLY_DIFFERENT * len(present)):
        return f"it has {distinct:,} different texts, like names or IDs"
    return None
