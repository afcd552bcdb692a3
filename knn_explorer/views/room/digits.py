"""The class's digits: the teacher looks them over, and a kNN is made of them alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import streamlit as st

from knn_core.arrays import Floats, Ints, Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import ImageKNN
from knn_core.lessons.class_digits import accuracy_as_they_arrive, read_by_others
from knn_explorer.course import progress
from knn_explorer.images import image_sets
from knn_explorer.server import jobs, push, rooms
from knn_explorer.server.rooms import Drawing, Room
from knn_explorer.state.session import session_value
from knn_explorer.ui.components.chart import Axis, Series, chart
from knn_explorer.ui.components.gallery import Tile, clicked_tile, gallery
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import live, picture_and_answer
from knn_explorer.ui.palette import COLORS
from knn_explorer.ui.percent import percent

_BATCH = 60  # Drawings that can be looked over at a glance.
_LATEST_SHOWN = 48


@dataclass
class _Review:
    """The drawings that the teacher is looking at. Those that arrive meanwhile wait their turn."""

    numbers: frozenset[int] = frozenset()
    selected: int | None = None


class _Scores(NamedTuple):
    predictions: Ints
    sizes: Ints
    by_class: Floats
    by_mnist: Floats


@live
def show(room: Room) -> None:
    push.listen(rooms.teacher_of(room.code))
    review = session_value("room review", _Review)
    drawings = room.drawings()
    waiting = [drawing.number for drawing in drawings if not drawing.is_accepted]
    accepted = [drawing for drawing in drawings if drawing.is_accepted]
    under_review = [drawing for drawing in drawings if drawing.number in review.numbers]
    if under_review:
        _look_over(room, review, under_review)
        return

    with st.container(horizontal=True, vertical_alignment="center"):
        is_asking = progress.COLLECT_DIGITS.id == progress.STOP.value
        if st.button("Ask the class for digits", disabled=is_asking):
            progress.STOP.set(progress.COLLECT_DIGITS.id)
            progress.REVEALED.set(False)
            st.rerun()
        st.button(
            "Look them over",
            type="primary",
            disabled=not waiting,
            on_click=_start_review,
            args=(room, review),
        )
        st.markdown(f"**{len(waiting)} new.** Turn the projector away before you look.")
    _class_knn(room, review, accepted)


def _start_review(room: Room, review: _Review) -> None:
    waiting = [drawing.number for drawing in room.drawings() if not drawing.is_accepted]
    review.numbers, review.selected = frozenset(waiting[:_BATCH]), None


def _look_over(room: Room, review: _Review, drawings: list[Drawing]) -> None:
    def accept() -> None:
        room.accept(set(review.numbers))
        close()

    def close() -> None:
        review.numbers, review.selected = frozenset(), None

    st.markdown("**Only you see these.** Tap one that should not be used.")
    captions = [Tile(f"Sent as {each.label}", f"Sender {each.writer}") for each in drawings]
    _tiles("review", room, review, drawings, captions)
    with st.container(horizontal=True):
        st.button(f"Accept these {len(drawings)}", type="primary", on_click=accept)
        st.button("Later", on_click=close)


def _tiles(
    key: str, room: Room, review: _Review, drawings: list[Drawing], tiles: list[Tile]
) -> None:
    """Draw drawings that the teacher can pick, and drop."""
    review.selected = clicked_tile(key) or review.selected
    tiles = [
        tile._replace(value=drawing.number, selected=drawing.number == review.selected)
        for tile, drawing in zip(tiles, drawings, strict=True)
    ]
    gallery(key, [drawing.image for drawing in drawings], tiles, "The class's digits", size=84)
    for chosen in (drawing for drawing in drawings if drawing.number == review.selected):
        with st.container(horizontal=True):
            st.button("Drop this drawing", on_click=room.drop_drawing, args=(chosen.number,))
            label = f"Drop sender {chosen.writer}, and all their drawings"
            st.button(label, on_click=room.drop_writer, args=(chosen.writer,))


def as_arrays(drawings: list[Drawing]) -> tuple[Pixels, Ints, Ints]:
    """Return the images, labels and writers of some drawings."""
    images = np.array([drawing.image for drawing in drawings], np.uint8).reshape(-1, 28, 28)
    labels = np.array([drawing.label for drawing in drawings], np.intp)
    return images, labels, np.array([drawing.writer for drawing in drawings], np.intp)


def _class_knn(room: Room, review: _Review, drawings: list[Drawing]) -> None:
    writers = len({drawing.writer for drawing in drawings})
    if writers < 2:
        note = "Each writer will be read from the others' drawings, so it takes two."
        statement("verdict", "A kNN made of this class's digits starts here.", note)
        return
    with st.container(gap=None):
        model = image_sets.model_of(image_sets.Setup(), shared_mnist())
        key = room.code, tuple(drawing.number for drawing in drawings)
        label = "Reading each writer from the others"
        scores = model and jobs.private("class", key, label, lambda _: _score(drawings, model))
    if not scores:
        return
    picture, answer = picture_and_answer()
    with answer:
        statement(
            "verdict",
            f"The class's own {len(drawings)} digits read {percent(scores.by_class[-1])} of them "
            f"right. MNIST's 60,000 read {percent(scores.by_mnist[-1])}.",
            f"By the nearest neighbor on pixels. Each of the {writers} writers is read only from "
            "the others' drawings.",
        )
        chart(
            "class curve",
            [
                Series("The class", scores.sizes, scores.by_class, COLORS[0], dots=True),
                Series("MNIST", scores.sizes, scores.by_mnist, COLORS[1], "dash"),
            ],
            Axis("Digits received", low=0),
            Axis("Accuracy", percent=True, low=0, high=1),
            alt="Accuracy on the class's digits as they arrive",
            height=16,
        )
    with picture:
        tiles = [
            Tile(f"True: {drawing.label}, Pred: {read}", wrong=read != drawing.label)
            for drawing, read in zip(drawings, scores.predictions.tolist(), strict=True)
        ]
        _tiles("class", room, review, drawings[-_LATEST_SHOWN:], tiles[-_LATEST_SHOWN:])


def _score(drawings: list[Drawing], mnist: ImageKNN) -> _Scores:
    images, labels, writers = as_arrays(drawings)
    sizes, by_class = accuracy_as_they_arrive(images, labels, writers)
    _, nearest = mnist.kneighbors(images, 1)
    is_right = shared_mnist()[0][1][nearest[:, 0]] == labels
    by_mnist = np.cumsum(is_right)[sizes - 1] / sizes
    return _Scores(read_by_others(images, labels, writers), sizes, by_class, by_mnist)
