"""Home: the way into the course, kNN in three steps, and the chapters."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import streamlit as st

from knn_core.metrics import EUCLIDEAN
from knn_core.plane.scene import Recipe
from knn_explorer.course import chapters, classroom, progress
from knn_explorer.plane import scenes
from knn_explorer.state import address
from knn_explorer.ui.components.plane import Overlay, plane


def show() -> None:
    st.markdown(
        "**k-nearest neighbors (kNN)** labels something new by asking the k known examples that "
        "are most like it."
    )
    _start_or_resume()
    _three_steps()
    st.subheader("Chapters", anchor=False)
    by_chapter = groupby(chapters.course(), lambda stop: stop.chapter)
    with st.grid(4, min_column_width=240, gap="xsmall"):
        for number, (title, stops) in enumerate(by_chapter, 1):
            label = f"**{number}** {title}"
            st.button(label, width="stretch", on_click=progress.open_stop, args=(next(stops),))


def _start_or_resume() -> None:
    course, resumed = chapters.course(), progress.find(progress.LAST_STOP.value)
    with st.container(horizontal=True, vertical_alignment="center"):
        if resumed in course[1:]:
            label = f"Resume at “{resumed.chapter}”"
            st.button(label, type="primary", on_click=progress.open_stop, args=(resumed,))
            st.button("Start again", on_click=progress.open_stop, args=(course[0],))
        else:
            st.button(
                "Start the course", type="primary", on_click=progress.open_stop, args=(course[0],)
            )
        st.button("Join a room", on_click=address.go, args=(classroom.ROOM_PAGE,))
        if progress.IS_FINISHED.value:
            st.caption("You have finished the course. Next, write your own kNN in the Lab.")
        else:
            st.caption(f"{len(course)} short questions. Guess first, then see why.")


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
