"""Scaling: who decides the distance with and without it, and what that does to the score."""

import numpy as np

from knn_core.arrays import Floats
from knn_core.tables.notes import quote, shorten
from knn_core.tables.space import distance_shares
from knn_explorer.server import jobs
from knn_explorer.ui import charts
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS
from knn_explorer.ui.text import in_plotly
from knn_explorer.views.your_data import wording
from knn_explorer.views.your_data.choices import SCALING
from knn_explorer.views.your_data.study import Study, compute, identity, scored

_MAX_BARS = 14
_COLORS = COLORS[1], COLORS[0]


def show(study: Study) -> None:
    plan, dataset = study.plan, study.dataset
    scalings = "none", "standard" if plan.scaling == "none" else plan.scaling
    plans = [plan._replace(scaling=scaling) for scaling in scalings]
    studies = jobs.in_turn(range(2), lambda n: scored(plans[n], dataset, study.split))
    if len(studies) < 2:
        return
    shares = compute(
        plan,
        "shares",
        identity(plans[1]),
        "Measuring distances",
        lambda _: [distance_shares(dataset, scaling, plan.metric) for scaling in scalings],
    )
    if not shares:
        return
    titles = ["Unscaled", f"{SCALING.options[scalings[1]]} scaling"]
    names = [feature.name for feature in dataset.features]
    picture, answer = picture_and_answer()
    with picture:
        _bars(names, shares, titles)
    with answer:
        top, results = int(shares[0].argmax()), [each.result for each in studies.values()]
        before, after = (wording.score(dataset, r.validation.mean.max()) for r in results)
        statement(
            "verdict",
            f"Unscaled, {quote(names[top])} makes up {shares[0][top]:.0%} of the distance. "
            f"Scaled, it makes up {shares[1][top]:.0%}.",
            f"The best cross-validated {wording.score_name(dataset)} is {before} unscaled, "
            f"and {after} scaled.",
        )
        traces = [
            trace
            for title, result, color in zip(titles, results, _COLORS, strict=True)
            for trace in wording.curve(dataset, title, result.validation, color)
        ]
        wording.show_curves(dataset, traces, key="table-scalings", height=280)
        try_this("Compare Wine with Iris, whose features are all in centimeters.")


def _bars(names: list[str], shares: list[Floats], titles: list[str]) -> None:
    top = np.argsort(-np.maximum(*shares), kind="stable")[:_MAX_BARS]
    top = top[np.argsort(-shares[0][top], kind="stable")]
    places = np.arange(len(top))
    bars = [
        charts.trace("bar", title, share[top], places, orientation="h", marker={"color": color})
        for title, share, color in zip(titles, shares, _COLORS, strict=True)
    ]
    ticks = [in_plotly(shorten(names[feature], 22)) for feature in top]
    largest = f" (top {len(top)} of {len(names):,})" * (len(top) < len(names))
    charts.show(
        bars,
        f"Share of the distance{largest}",
        "",
        key="table-shares",
        alt="Each feature's share of the distance between two rows, unscaled and scaled.",
        height=min(470, 150 + 50 * len(top)),
        x_axis={"tickformat": ".0%", "hoverformat": ".1%"},
        y_axis={"tickvals": places.tolist(), "ticktext": ticks, "autorange": "reversed"},
        hovermode="y unified",
    )
