"""The price of laziness: training is free, and each answer costs more with every image."""

import streamlit as st

from knn_core.arrays import Progress
from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons.costs import SIZES, TEST_IMAGES, Cost, measure_costs
from knn_explorer.images.answer import answer_is_hidden
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.ui import controls
from knn_explorer.ui.components.chart import Axis, Cursor, Series, chart
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS
from knn_explorer.ui.percent import percent
from knn_explorer.views.mnist.settings import SIZE, K

_SMALL = 1000  # The size that the others are set against.
_SIZE_AXIS = Axis(
    "Training images",
    low=0,
    high=max(SIZES),
    ticks=[(n, f"{n:,}") for n in range(0, 60_001, 20_000)],
)


def show() -> None:
    with controls.bar():
        size, k = int(controls.scale(SIZE)), controls.slider(K)
    picture, answer = picture_and_answer()
    with picture:
        costs = jobs.shared("costs", None, "Timing kNN on this server", _measure, needs=60 * MB)
        if costs is None:
            return
        _show_times(costs, size)
    if answer_is_hidden():
        return
    with answer:
        said = {each: _finding(costs, size, each) for each in controls.reachable(K)}
        statement("verdict", said[k].text, said[k].note, scores=said[k].scores, ahead=(K.key, said))
        _show_accuracy(costs, size, k)
        try_this(
            "Compare 10,000 images with 60,000. How much accuracy does six times the work buy?"
        )
        small, largest = costs[_SMALL], costs[max(costs)]
        st.caption(
            "The other pages use a tuned search. It is far faster, but it grows too: from "
            f"{_time(small.tuned_seconds)} to {_time(largest.tuned_seconds)}."
        )


def _measure(progress: Progress) -> dict[int, Cost]:
    return {cost.size: cost for cost in measure_costs(shared_mnist(), SIZES, progress)}


def _finding(costs: dict[int, Cost], size: int, k: int) -> Said:
    cost, other = costs[size], costs[_SMALL if size > _SMALL else max(costs)]
    return Said(
        f"A plain search measures all {size:,} images for every answer. That takes "
        f"{_time(cost.plain_seconds)}, against {_time(other.plain_seconds)} for {other.size:,}.",
        "Training does no work: kNN only keeps the images.",
        scores=[
            ("Memory", f"{cost.memory / 1e6:.3g} MB"),
            (f"Accuracy at k = {k}", percent(cost.accuracy[k - 1], 1)),
        ],
    )


def _time(seconds: float) -> str:
    milliseconds = 1000 * seconds
    return f"{milliseconds:,.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2g} ms"


def _cursor(size: int) -> Cursor:
    return Cursor(SIZE.key, str(size), {str(each): each for each in SIZES}, reads=False)


def _show_times(costs: dict[int, Cost], size: int) -> None:
    shown = [cost for cost in costs.values() if cost.size == _SMALL or not answer_is_hidden()]
    times = [1000 * cost.plain_seconds for cost in shown]
    chart(
        "time",
        [Series("", [cost.size for cost in shown], times, COLORS[1], dots=True)],
        _SIZE_AXIS,
        Axis("Milliseconds an answer", low=0),
        alt="The time of a plain search against the number of training images",
        height=25,
        phone_height=13,
        cursor=_cursor(size),
    )


def _show_accuracy(costs: dict[int, Cost], size: int, k: int) -> None:
    accuracy = [cost.accuracy[k - 1] for cost in costs.values()]
    chart(
        "accuracy curve",
        [Series("", list(costs), accuracy, COLORS[0], dots=True)],
        _SIZE_AXIS,
        Axis("Accuracy", percent=True, high=1),
        alt=f"Accuracy on {TEST_IMAGES:,} test images against the number of training images",
        height=11,
        phone_height=11,
        cursor=_cursor(size),
    )
