"""What a user chooses on Your data. Each table keeps its own choices.

A setting whose default is blank or 0 follows what the page proposes. Columns and cells are named
by tokens, which for an upload are short hashes, so that its address holds none of its text.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from knn_core.tables import measures
from knn_core.tables.dataset import FOLDS
from knn_core.tables.reading.limits import MAX_ROWS
from knn_core.tables.samples import SAMPLES
from knn_core.tables.splits import MAX_FOLDS, MAX_K
from knn_explorer.state import links
from knn_explorer.state.model import MetricSettings, VoteSettings, k_setting
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Flag, Number, Setting, Text, tabs

S = TypeVar("S", bound=Setting[Any])

OWNER = "your_data"
SAMPLE_TITLES = {name.lower().replace(" ", "-"): name for name in SAMPLES}
NO_TARGET = "none"
MEASURES = {
    "accuracy": measures.ACCURACY,
    "balanced": measures.BALANCED,
    "f1": measures.F1,
    "mae": measures.MAE,
    "rmse": measures.RMSE,
}
_LONGEST_LIST = 60_000  # Letters: a token and a number for each column that a table can have.


class _TableChoice(Choice):
    """A sample, or "file-" and a hash of an upload's column names."""

    def parse(self, text: str) -> str:
        return text if re.fullmatch("file-[0-9a-f]{8}", text) else super().parse(text)

    def describe(self, value: str) -> str:
        return f"{self.label}: {self.options.get(value, 'your file')}"


def _table() -> str:
    return TABLE.value


def _question() -> str:
    return f"{TABLE.value}/{TARGET.value}"


def _tokens(key: str, label: str, scope: Callable[[], str] = _table) -> Text:
    """Return a setting that names columns or cells. The page itself says which."""
    return Text(OWNER, key, label, "", _LONGEST_LIST, scope=scope, has_control=False)


TABS = tabs(OWNER, neighbors="Neighbors", score="Score", predict="Predict")
TABLE = _TableChoice(OWNER, "table", "Table", "wine", SAMPLE_TITLES)
COLUMNS_OPEN = Flag(OWNER, "columns", "Columns", False, has_control=False)

TARGET = _tokens("target", "Column to predict")
FEATURES = _tokens("features", "Features", _question)
_TASKS = {"classification": "Classes", "regression": "An amount"}
TASK = Choice(OWNER, "task", "The target holds", "", _TASKS, scope=_question)

K = replace(k_setting(OWNER, MAX_K, default=0), scope=_question)
_SCALINGS = {"none": "None", "standard": "Standardize", "min-max": "Min-max"}
SCALING = Choice(OWNER, "scaling", "Scaling", "", _SCALINGS, scope=_table)
METRIC = MetricSettings(OWNER)
WEIGHTS = VoteSettings(OWNER).weights
SEED = Number(OWNER, "seed", "Seed of the split", 0, 0, 999_999)
_ORDERS = {"random": "Random order", "file": "File order"}
TIE_ORDER = Choice(OWNER, "order", "Equally distant rows", "random", _ORDERS)

_HOLDOUTS = {
    "random": "A random share",
    "value": "By a column’s value",
    "first": "The first rows",
    "last": "The last rows",
    "file": "A second file",
}
TEST = Choice(OWNER, "test", "Test rows", "random", _HOLDOUTS, scope=_table)
TEST_PERCENT = Number(OWNER, "percent", "Percent to test on", 20, 5, 90, scope=_table)
TEST_COUNT = Number(OWNER, "count", "Rows to test on", 0, 1, MAX_ROWS, scope=_table)
TEST_COLUMN = _tokens("by", "Column")
TEST_VALUE = _tokens("value", "Value")
TEST_OR_MORE = Flag(OWNER, "or-more", "Or more", False, scope=_table)
FOLD_COUNT = Number(OWNER, "folds", "Folds", FOLDS, 2, MAX_FOLDS)
_MEASURE_TITLES = {key: name[0].upper() + name[1:] for key, name in MEASURES.items()}
MEASURE = Choice(OWNER, "score", "Score", "", _MEASURE_TITLES, scope=_question)
POSITIVE = _tokens("positive", "Class to look for", _question)
THRESHOLD = Choice(
    OWNER,
    "threshold",
    "Vote threshold",
    str(measures.MAJORITY),
    {str(percent): f"{percent}%" for percent in measures.THRESHOLDS},
    help="The class is predicted where its share of the vote is above this.",
    scope=_question,
)
_CHARTS = {"k": "By k", "scaling": "Scaling", "roc": "ROC"}
CHART = Choice(OWNER, "chart", "Chart", "k", _CHARTS)

ROW = Number(OWNER, "row", "Row", 0, 1, 2**21, scope=_table, has_control=False)
SAMPLE_CELLS = _tokens("cells", "Changed cells")
UPLOAD_CELLS = _tokens("own-cells", "Changed cells")  # Private, so in no link.
ACROSS, UP = _tokens("across", "Across"), _tokens("up", "Up")

_ROW_SETS = {"blank": "Blank targets", "test": "Test rows", "file": "Second file"}
ROWS = Choice(OWNER, "rows", "Rows to predict", "blank", _ROW_SETS, scope=_table)

# What goes along to another sheet: always, and if that sheet has the same target.
TABLE_CHOICES: tuple[Setting[Any], ...] = (
    *(SCALING, ACROSS, UP, ROWS),
    *(TEST, TEST_PERCENT, TEST_COUNT, TEST_COLUMN, TEST_VALUE, TEST_OR_MORE),
)
QUESTION_CHOICES: tuple[Setting[Any], ...] = (
    TARGET,
    FEATURES,
    TASK,
    K,
    MEASURE,
    POSITIVE,
    THRESHOLD,
)


@lru_cache(maxsize=256)
def proposing(setting: S, default: object) -> S:
    """Return the same setting with the page's proposal for its default, to draw its control."""
    return replace(setting, default=default)


def _from_version_1(params: Params) -> Link:
    view = params.get("view")
    if view == "scaling":
        params |= {"view": "score", "chart": "scaling"}
    elif view == "columns":
        params |= {"view": "neighbors", "columns": "1"}
    params.pop("seed", None)  # It seeded the plane's data, and never this page's split.
    return Link(OWNER, links.capped(params, K))


PAGE = Page(
    OWNER,
    (
        *(TABLE, COLUMNS_OPEN, TARGET, FEATURES, TASK),
        *(K, SCALING, *METRIC.all, WEIGHTS, SEED, TIE_ORDER),
        *(TEST, TEST_PERCENT, TEST_COUNT, TEST_COLUMN, TEST_VALUE, TEST_OR_MORE, FOLD_COUNT),
        *(MEASURE, POSITIVE, THRESHOLD, CHART, ROW, SAMPLE_CELLS, ACROSS, UP, ROWS),
    ),
    TABS,
    parts={"columns": "Columns"},
    from_version_1=_from_version_1,
)
