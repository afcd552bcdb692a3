"""Home: kNN in three steps, a way into each page, and a tour."""

from dataclasses import replace

import numpy as np
import streamlit as st

from knn_core.metrics import EUCLIDEAN
from knn_core.plane.scene import Recipe
from knn_explorer.course.tour import TOUR
from knn_explorer.plane import scenes
from knn_explorer.state.pages import HOME, PAGES, Page
from knn_explorer.ui.components.plane import Overlay, plane
from knn_explorer.ui.frame import page_file, start_page

PAGE = Page(HOME)


def show() -> None:
    start_page(PAGE)
    st.markdown("**To label something new, ask the k examples that are most like it.**")
    _three_steps()

    with st.grid(4, min_column_width=230, border=True):
        for name, page in PAGES.items():
            with st.container(gap=None):
                st.page_link(
                    page_file(name), label=f"**{page.title}**", icon=f":material/{page.icon}:"
                )
                st.markdown(page.blurb)

    st.subheader("A tour in ten questions", anchor=False)
    with st.grid(5, min_column_width=200, gap="xsmall"):
        for number, (question, name, params) in enumerate(TOUR, 1):
            link = {"v": "1", **params}
            st.page_link(page_file(name), label=f"**{number}** {question}", query_params=link)


def _three_steps() -> None:
    scene = scenes.made(Recipe("blobs", n=14, noise=0.9, seed=2219))
    query, k = np.zeros(2), 5
    answer = scene.explain(query, k)
    nearest = scenes.neighborhood(query, answer, EUCLIDEAN, scene)
    votes = dict(zip(answer.neighbors.tolist(), answer.labels.tolist(), strict=True))
    tally = f"{answer.tally[answer.prediction]:g} of {k} say {answer.prediction}"
    steps = {
        "**1. Measure** the distance to every example.": Overlay(query, range(len(scene))),
        f"**2. Keep** the k nearest. Here k is {k}.": nearest,
        f"**3. Vote.** {tally}, so it is {answer.prediction}.": replace(nearest, tags=votes),
    }
    for column, (text, overlay) in zip(st.columns(3), steps.items(), strict=True):
        with column:
            st.markdown(text)
            plane(text, scenes.bare(scene), overlay, label=text.replace("*", ""), live=False)
