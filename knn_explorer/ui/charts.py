"""Plotly charts in one style. Traces are plain dicts, and every name in them stays text."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import ArrayLike

from knn_explorer.ui.palette import NEUTRAL
from knn_explorer.ui.text import in_plotly

Trace = dict[str, Any]


def trace(kind: str, name: str, x: ArrayLike, y: ArrayLike, **options: Any) -> Trace:
    """Return any Plotly trace. An empty name keeps it out of the legend."""
    x, y = _plain(x), _plain(y)
    named = {"name": in_plotly(name), "showlegend": bool(name)}
    return {"type": kind, "x": x, "y": y, **named, **options}


def line(
    name: str, x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid", dots: bool = False
) -> Trace:
    """Return a curve."""
    look = {"color": color, "dash": dash, "width": 3}
    return trace("scatter", name, x, y, mode="lines+markers" if dots else "lines", line=look)


def show(
    traces: Sequence[Trace],
    x: str,
    y: str,
    *,
    key: str,
    alt: str,
    height: int = 380,
    marks: Mapping[str, float] | None = None,
    x_axis: Mapping[str, Any] | None = None,
    y_axis: Mapping[str, Any] | None = None,
    **layout: Any,
) -> None:
    """Draw a chart with axis titles `x` and `y`. `marks` are labelled vertical lines."""
    marks = marks or {}
    logarithmic = (x_axis or {}).get("type") == "log"
    rule = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    rule["line"] = {"color": NEUTRAL, "dash": "dot", "width": 2}
    label = {"yref": "paper", "y": 0.02, "showarrow": False, "xanchor": "left", "xshift": 4}
    layout = {
        "template": {"layout": {}},
        "height": height,
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
        "font": {"size": 15},
        "hovermode": "x unified",
        "dragmode": False,
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1, "font": {"size": 15}},
        "xaxis": _axis(x, x_axis),
        "yaxis": _axis(y, y_axis),
        "shapes": [{**rule, "x0": at, "x1": at} for at in marks.values()],
        "annotations": [
            {**label, "text": in_plotly(text), "x": float(np.log10(at)) if logarithmic else at}
            for text, at in marks.items()
        ],
        **layout,
    }
    # Validating a figure takes ten times as long as all the rest of a page.
    figure = go.Figure({"data": list(traces), "layout": layout}, _validate=False)
    st.plotly_chart(figure, key=key, alt=alt, height=height, config={"displayModeBar": False})


def _axis(title: str, options: Mapping[str, Any] | None) -> dict[str, Any]:
    name = {"text": in_plotly(title), "font": {"size": 15}}
    return {"title": name, "tickfont": {"size": 14}, "fixedrange": True, **(options or {})}


def _plain(values: ArrayLike) -> list[Any]:
    return [in_plotly(v) if isinstance(v, str) else v for v in np.asarray(values).tolist()]
