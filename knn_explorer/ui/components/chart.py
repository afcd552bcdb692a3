"""A line chart in plain SVG. It redraws in a few milliseconds, so it can follow a drag."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knn_core.tables.labels import amount
from knn_explorer.ui.components import bridge
from knn_explorer.ui.percent import percent

_DIGITS = 6  # Enough for any screen, and a third of what a float takes in JSON.


class Series(NamedTuple):
    """A curve, or with the dash "none" a cloud of dots.

    An empty `name` keeps it out of the legend. `band` is its low and high edge.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    color: str
    dash: Literal["solid", "dash", "dot", "none"] = "solid"
    dots: bool = False
    band: tuple[ArrayLike, ArrayLike] | None = None


@dataclass(frozen=True)
class Axis:
    """An axis. Without `low` and `high` it fits the data.

    Attributes:
        percent: Whether values are shares, to be written as percentages.
        decimals: Those of a percentage that is read off a curve.
        ticks: Titles by value, in place of round numbers. With these, values can be categories.
        ends: What to write at the low and the high end of a horizontal axis, inside the chart.
    """

    title: str
    log: bool = False
    percent: bool = False
    decimals: int = 1
    low: float | None = None
    high: float | None = None
    ticks: Sequence[tuple[float, str]] | None = None
    ends: tuple[str, str] | None = None


class Cursor(NamedTuple):
    """An upright line that follows a slider at once. Dragging on the chart moves that slider.

    Attributes:
        value: The slider's value now.
        places: The x of each value that the slider can come to.
        reads: Whether the legend gives each curve's value there.
    """

    setting_key: str
    value: float | str
    places: Mapping[float, float] | Mapping[int, int] | Mapping[str, float]
    reads: bool = True


def chart(
    key: str,
    series: Sequence[Series],
    x: Axis,
    y: Axis,
    *,
    alt: str,
    height: float = 20,
    phone_height: float = 14,
    marks: Mapping[str, float] | None = None,
    cursor: Cursor | None = None,
) -> None:
    """Draw curves. `marks` are labelled upright lines. Heights are in rem, without the legend."""
    data: dict[str, object] = {
        "series": [
            {
                **each._asdict(),
                "x": _short(each.x),
                "y": _short(each.y),
                "readings": _readings(each.y, y) if not cursor or cursor.reads else None,
                "band": each.band and [_short(edge) for edge in each.band],
            }
            for each in series
        ],
        "x": asdict(x),
        "y": asdict(y),
        "alt": alt,
        "heights": (height, phone_height),
        "marks": [(text, float(at)) for text, at in (marks or {}).items()],
    }
    ahead = None
    if cursor:
        places: dict[object, float] = {value: float(at) for value, at in cursor.places.items()}
        data |= {"cursor": places[cursor.value], "choices": list(places.items())}
        ahead = bridge.Ahead(cursor.setting_key, {to: {"cursor": at} for to, at in places.items()})
    bridge.mount("chart", key, data, ahead)


def _readings(values: ArrayLike, axis: Axis) -> list[str]:
    numbers = np.asarray(values).tolist()
    return [percent(each, axis.decimals) if axis.percent else amount(each) for each in numbers]


def _short(values: ArrayLike) -> list[float]:
    return [float(f"{value:.{_DIGITS}g}") for value in np.asarray(values).tolist()]
