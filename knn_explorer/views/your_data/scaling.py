"""Which features decide the distance with and without scaling, and what that does to the score."""

from dataclasses import replace

import numpy as np
import streamlit as st

from knn_core.arrays import Floats
from knn_core.tables.notes import quote, short_names
from knn_core.tables.space import distance_shares
from knn_explorer.server import jobs
from knn_explorer.ui import charts
from knn_explorer.ui.palette import COLORS
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import as_sentence, in_plotly
from knn_explorer.views.your_data import wording
from knn_explorer.views.your_data.study import Study, compute, scored, search_bytes

_MAX_BARS = 6  # More do not fit the chart's height.
_NAME_LETTERS = 22
_COLORS = COLORS[1], COLORS[0]


def show(study: Study) -> None:
    """Draw each feature's share of the distance, unscaled and scaled."""
    source, plan, trial = study.source, study.plan, study.trial
    scalings = "none", "standard" if plan.scaling == "none" else plan.scaling
    studies = jobs.in_turn(
        scalings, lambda name: scored(source, replace(plan, scaling=name), trial)
    )
    if len(studies) < 2:
        return
    shares = compute(
        source,
        "shares",
        studies[scalings[1]].key,
        "Measuring distances",
        lambda _: [distance_shares(trial.dataset, scaling, plan.metric) for scaling in scalings],
        search_bytes(trial.dataset),
        private=trial.second is not None,
    )
    if not shares:
        return
    names = [feature.name for feature in trial.dataset.features]
    _bars(names, shares)
    top, measure = int(shares[0].argmax()), study.result.measure
    before, after = (
        wording.score(measure, s.result.validation.mean.max()) for s in studies.values()
    )
    finding = (
        f"{quote(names[top])} makes up {percent(shares[0][top])} of the distance unscaled, and "
        f"{percent(shares[1][top])} scaled. Scaling takes the best {measure} from {before} to "
        f"{after}."
    )
    st.markdown(as_sentence(finding))


def _bars(names: list[str], shares: list[Floats]) -> None:
    top = np.argsort(-np.maximum(*shares), kind="stable")[:_MAX_BARS]
    top = top[np.argsort(-shares[0][top], kind="stable")]
    places, titles = np.arange(len(top)), short_names(names, _NAME_LETTERS)
    bars = [
        charts.trace("bar", title, share[top], places, orientation="h", marker={"color": color})
        for title, share, color in zip(("Unscaled", "Scaled"), shares, _COLORS, strict=True)
    ]
    ticks = [in_plotly(titles[names[feature]]) for feature in top]
    axis = "Share of the distance"
    if len(top) < len(names):
        axis += f" (top {len(top)} of {len(names):,})"
    charts.show(
        bars,
        axis,
        "",
        key="table-shares",
        alt="Each feature's share of the distance between two rows, unscaled and scaled.",
        height=240,
        x_axis={"tickformat": ".0%", "hoverformat": ".1%"},
        y_axis={"tickvals": places.tolist(), "ticktext": ticks, "autorange": "reversed"},
        hovermode="y unified",
    )
