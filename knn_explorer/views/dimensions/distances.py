"""Distances: in many dimensions all points are about equally far, and no neighborhood is small."""

from collections.abc import Mapping

import streamlit as st

from knn_core.lessons.dimensions import DIMENSIONS, POINTS, Contrast, cube_edge
from knn_explorer.images.answer import answer_is_hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.chart import Axis, Cursor, Series, chart
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.ui.percent import percent
from knn_explorer.views.dimensions.histograms import RATIO_TITLE, show_histograms, uniform_cubes
from knn_explorer.views.dimensions.settings import CUBE_K, DIMENSION

_FAMILIAR = 2  # The plane, which every other dimension is set against.


def show() -> None:
    with controls.bar():
        d, k = int(controls.scale(DIMENSION)), controls.slider(CUBE_K)
    cubes = uniform_cubes()
    if cubes is None:
        return
    picture, answer = picture_and_answer()
    with picture:
        colors = {_FAMILIAR: NEUTRAL} if answer_is_hidden() else {_FAMILIAR: NEUTRAL, d: COLORS[0]}
        show_histograms({_name(each): (cubes[each], colors[each]) for each in colors}, 27, 15)
    if answer_is_hidden():
        return
    with answer:
        said = {each: _finding(each, cubes[each], k) for each in DIMENSIONS}
        statement("verdict", said[d].text, said[d].note, ahead=(DIMENSION.key, said))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            with st.container():
                _show_curves(cubes, d, k)
            _show_cube(float(cube_edge(d, k)))
        try_this("Slide to 1,000. When all points are about equally far, what does nearest mean?")


def _finding(d: int, found: Contrast, k: int) -> Said:
    return Said(
        f"In {_name(d)}, the nearest of {POINTS:,} random points is {percent(found.ratio)} as far "
        "as the farthest.",
        f"They fill a cube of edge 1. A smaller cube that holds {k} of them needs an edge of "
        f"{float(cube_edge(d, k)):.3g}.",
    )


def _show_curves(cubes: Mapping[int, Contrast], d: int, k: int) -> None:
    curves = [
        Series(RATIO_TITLE, DIMENSIONS, [cubes[each].ratio for each in DIMENSIONS], COLORS[0]),
        Series("Edge", DIMENSIONS, cube_edge(DIMENSIONS, k), COLORS[1], "dash"),
    ]
    chart(
        "by dimension",
        curves,
        Axis("Dimensions", log=True),
        Axis("", percent=True, low=0, high=1),
        alt="Both measures near 100% as dimensions grow",
        height=12,
        phone_height=11,
        cursor=Cursor(DIMENSION.key, str(d), {str(each): each for each in DIMENSIONS}, reads=False),
    )


def _show_cube(edge: float) -> None:
    """Draw one face of the small cube inside that of the whole."""
    st.html(
        f"""<div role="img" aria-label="A square of edge {edge:.2f} inside one of edge 1"
          style="display:grid; place-items:center; width:6.5rem; height:6.5rem;
            box-sizing:border-box; border:2px solid {NEUTRAL}">
          <div style="width:{edge:.1%}; height:{edge:.1%}; background:{COLORS[1]}"></div>
        </div>
        <div style="width:6.5rem; text-align:center">Edge {edge:.3g}</div>""",
        width="content",
    )


def _name(d: int) -> str:
    return "1 dimension" if d == 1 else f"{d:,} dimensions"
