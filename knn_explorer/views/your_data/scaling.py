"""Which features decide the distance with and without scaling, and what that does to the score."""

from dataclasses import replace

import numpy as np
import streamlit as st

from knn_core.arrays import Floats
from knn_core.tables.notes import quote, short_names
from knn_core.tables.space import distance_shares
from knn_explorer.server import jobs
from knn_explorer.ui.components.bars import Shares, bars
from knn_explorer.ui.palette import COLORS
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import as_sentence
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
    titles, title = short_names(names, _NAME_LETTERS), "Share of the distance"
    if len(top) < len(names):
        title += f" (top {len(top)} of {len(names):,})"
    series = [
        Shares(name, color, share[top].tolist())
        for name, color, share in zip(("Unscaled", "Scaled"), _COLORS, shares, strict=True)
    ]
    bars("table-shares", title, [titles[names[feature]] for feature in top], series)
