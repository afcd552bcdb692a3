"""What this user has chosen on the page. Each table keeps its own choices."""

from functools import cache
from typing import NamedTuple

import streamlit as st

from knn_core.metrics import Metric
from knn_core.tables import columns
from knn_core.tables.samples import SAMPLES, load_sample
from knn_core.tables.scoring import MAX_K
from knn_explorer.state.model import MetricSettings, VoteSettings
from knn_explorer.state.pages import Page
from knn_explorer.state.session import session_value
from knn_explorer.state.settings import Choice, Kept, Number
from knn_explorer.ui import controls
from knn_explorer.views.your_data.uploads import Source, inbox

OWNER = "your_data"
UPLOAD = "upload"
_SAMPLES = {name.lower().replace(" ", "-"): name for name in SAMPLES}

VIEW = Choice(
    OWNER,
    "view",
    "View",
    "neighbors",
    {name: name.title() for name in ("neighbors", "score", "scaling", "columns", "predict")},
    is_place=True,
)
METRIC = MetricSettings(OWNER)
WEIGHTS = VoteSettings(OWNER).weights
TABLE = Choice(OWNER, "table", "Table", "wine", {UPLOAD: "Your file", **_SAMPLES})
SPLIT = Number(OWNER, "split-seed", "Seed of the split", 0, 0, 999_999)
PAGE = Page(OWNER, (TABLE, SPLIT, *METRIC.all, WEIGHTS), VIEW)


def source() -> Source:
    """Return the table in use."""
    uploaded = inbox(UPLOAD).source
    return (
        uploaded
        if uploaded and TABLE.value == UPLOAD
        else _sample(controls.chosen(TABLE, list(_SAMPLES)))
    )


def _table() -> str:
    return source().key


def _question() -> str:
    return f"{_table()} {_target().value}"


# These start out unset, and `plan` fills in what suits the table.
SCALING = Choice(
    OWNER,
    "scaling",
    "Scaling",
    "",
    {"none": "None", "standard": "Standard", "min-max": "Min-max"},
    scope=_table,
)
TASK = Choice(
    OWNER,
    "task",
    "Task",
    "",
    {"classification": "Classification", "regression": "Regression"},
    scope=_question,
)
FEATURES = Kept[tuple[str, ...] | None](OWNER, "features", "Features", None, tuple, scope=_question)
K = Number(OWNER, "k", "k (neighbors)", 5, 1, MAX_K, scope=_table)
_PROPOSED_K = Number(OWNER, "proposed", "", K.default, 1, MAX_K, scope=_table)


class Plan(NamedTuple):
    """Everything that decides a score, but for the weights and k, which need no new search."""

    source: Source
    target: str
    features: tuple[str, ...]
    regression: bool
    seed: int
    scaling: str
    metric: Metric


def plan() -> Plan:
    """Return this user's plan, with proposals for what they have not chosen."""
    table, target = source(), _target().value
    frame = table.table.frame
    if FEATURES.value is None:
        FEATURES.set(tuple(columns.propose_features(table.columns, target)))
    features = FEATURES.value or ()
    if not TASK.value:
        amounts = columns.propose_regression(table.columns[target], len(frame))
        TASK.set("regression" if amounts else "classification")
    if not SCALING.value:
        SCALING.set(columns.propose_scaling(frame, list(features)))
    regression = TASK.value == "regression"
    return Plan(table, target, features, regression, SPLIT.value, SCALING.value, METRIC.value)


def main_controls() -> None:
    """Draw the choice of table, target and scaling."""
    controls.select(TABLE, None if inbox(UPLOAD).source else _SAMPLES)
    controls.select(_target())
    controls.select(SCALING, width=140)


def propose_k(best: int) -> None:
    """Move k to where cross-validation puts it, unless the user has put it elsewhere."""
    if K.value == _PROPOSED_K.value:
        K.set(best)
    _PROPOSED_K.set(best)


def more_controls() -> None:
    """Draw the "More" button."""
    controls.more(_more)


def feature_control(now: Plan) -> None:
    """Draw the choice of features."""
    options = [name for name in now.source.columns if name != now.target]
    key = f"features-{now.source.key}-{list(now.source.columns).index(now.target)}"

    def change() -> None:
        picked = set(st.session_state[key])
        FEATURES.set(tuple(name for name in options if name in picked))

    default = None if key in st.session_state else now.features
    st.multiselect(FEATURES.label, options, default, key=key, on_change=change)


def _more() -> None:
    controls.buttons(TASK)
    controls.metric(METRIC)
    controls.buttons(WEIGHTS)
    controls.number(SPLIT)


def _target() -> Choice:
    table = source()
    made: dict[str, Choice] = session_value("targets", dict)
    if table.key not in made:
        names = {name: name for name in table.columns}
        made[table.key] = Choice(
            OWNER, "target", "Target", columns.propose_target(table.columns), names
        )
    return made[table.key]


@cache
def _sample(key: str) -> Source:
    table = load_sample(_SAMPLES[key])
    return Source(_SAMPLES[key], table, columns.describe(table.frame), public=True, key=key)
