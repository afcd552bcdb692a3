"""Shares as horizontal bars, a few for each row."""

from collections.abc import Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge
from knn_explorer.ui.percent import percent


class Shares(NamedTuple):
    """One bar for every row, each from 0 to 1."""

    name: str
    color: str
    values: Sequence[float]


def bars(key: str, title: str, rows: Sequence[str], series: Sequence[Shares]) -> None:
    """Draw each row's bars with their percentages. The largest share fills the width."""
    most = max(value for each in series for value in each.values) or 1
    data = {
        "title": title,
        "rows": rows,
        "series": [
            (name, color, [(value / most, percent(value)) for value in values])
            for name, color, values in series
        ],
    }
    bridge.mount("bars", key, data)
