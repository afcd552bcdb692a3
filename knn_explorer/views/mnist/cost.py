"""The price of laziness, measured on this server when somebody asks."""

from collections.abc import Callable

import streamlit as st

from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons.costs import SIZES, TEST_IMAGES, Cost, K, measure_costs
from knn_explorer.server import jobs
from knn_explorer.state.session import session_value
from knn_explorer.ui import charts
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import try_this
from knn_explorer.ui.palette import COLORS


def show() -> None:
    asked: list[bool] = session_value("costs asked for", list)
    costs: list[Cost] | None = jobs.finished("costs", None)
    if costs is None:
        statement(
            "verdict",
            "kNN does nothing at training time. It pays at every query, and keeps every image.",
            f"This times three programs on {min(SIZES)} to {max(SIZES):,} training images.",
        )
        if asked or st.button("Measure on this server", type="primary"):
            asked[:] = [True]
            jobs.shared(
                "costs", None, "Measuring", lambda p: measure_costs(shared_mnist(), SIZES, p)
            )
        return

    textbook, library, ours = costs[-3:]
    statement(
        "verdict",
        f"With {ours.size:,} images, one answer takes {textbook.seconds * 1000:,.0f} ms in the "
        f"textbook loop, {library.seconds * 1000:.1f} ms in scikit-learn and "
        f"{ours.seconds * 1000:.1f} ms in knn_core.",
        f"Accuracy is on the first {TEST_IMAGES} test images, at k = {K}. The textbook loop "
        "gives the same answers, but is too slow to score. Memory is what the fitted model holds.",
    )
    accuracy, time, memory = st.columns(3, gap="medium")
    with accuracy:
        _chart(costs, "Accuracy", lambda cost: cost.accuracy, tickformat=".0%")
    with time:
        _chart(costs, "Milliseconds a query", lambda cost: cost.seconds * 1000, type="log", dtick=1)
    with memory:
        _chart(costs, "Megabytes", lambda cost: cost.memory / 1e6, type="log", dtick=1)
    try_this("Compare 10,000 images with 60,000. How much accuracy does six times the memory buy?")


def _chart(
    costs: list[Cost], title: str, read: Callable[[Cost], float | None], **axis: object
) -> None:
    traces = []
    programs = dict.fromkeys(cost.program for cost in costs)
    for program, color, dash in zip(programs, COLORS, ("dash", "solid", "dot"), strict=False):
        known = {c.size: value for c in costs if c.program == program and (value := read(c))}
        traces.append(charts.line(program, list(known), list(known.values()), color, dash, True))
    alt, sizes = f"{title} against training size", {"type": "log", "dtick": 1}
    charts.show(traces, "Training images", title, key=title, alt=alt, x_axis=sizes, y_axis=axis)
