"""The Gallery: every image with its prediction, beside the neighbors of the open one."""

from dataclasses import dataclass

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Bools, Ints
from knn_explorer.images.answer import EVERY_K, answer_is_hidden
from knn_explorer.images.image_sets import Setup
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls, unseen
from knn_explorer.ui.components.gallery import clicked_tile
from knn_explorer.ui.components.headline import headline
from knn_explorer.ui.components.unroll import unroll
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.views.mnist.browser import Browser, open_browser
from knn_explorer.views.mnist.open_image import show_neighbors, show_vote
from knn_explorer.views.mnist.paging import GALLERY_KEY, number_box, page_of, pager, show_images
from knn_explorer.views.mnist.settings import (
    DIGIT,
    GALLERY_PAGE,
    INDEX,
    NUMBERS,
    SETUP,
    SHOW,
    SHUFFLE,
    SPLIT,
    VOTE,
    K,
)

PAGE_SIZE = 24


def show() -> int | None:
    """Draw the tab, and return the row of the open image."""
    with controls.bar():
        k_place = st.container(key="k-place")
        if SPLIT.value == "test" and not NUMBERS.value:
            controls.buttons(SHOW, labelled=False)
        controls.more(_filters, SETUP.controls, lambda: controls.vote(VOTE))
    drawn = _Drawn(SETUP.value, NUMBERS.value)
    _live(k_place, drawn)
    return drawn.open_row


@dataclass
class _Drawn:
    """What the row of controls was drawn for, and the image that the fragment then opened."""

    setup: Setup
    has_numbers: bool
    open_row: int | None = None


@live
def _live(k_place: DeltaGenerator, drawn: _Drawn) -> None:
    if (drawn.setup, drawn.has_numbers) != (SETUP.value, NUMBERS.value):
        st.rerun()
    with k_place:
        k = controls.slider(K)
    drawn.open_row = _browse(k, is_training=SPLIT.value == "train")


def _browse(k: int, is_training: bool) -> int | None:
    picture, answer = picture_and_answer()
    with picture:
        browser = open_browser(k, is_training)
        passes = None if browser is None else _passes_by_k(browser)
        if browser is None or passes is None:
            return None
        rows = _in_order(passes[k - 1])
        row = _open_row(rows, len(browser.shown[1]))
        if NUMBERS.value and row is not None:
            unseen.note_control(INDEX)  # The image's caption names it.
            unroll("numbers", browser.shown[0][row])
        else:
            _show_page(browser, passes, rows, row)
    if row is None:
        return None
    with answer:
        if explanations := show_vote(browser, row):
            show_neighbors(browser, row, explanations)
        controls.toggle(NUMBERS)
        try_this("Show the mistakes. Can you read them?")
    return row


def _filters() -> None:
    controls.buttons(SPLIT)
    names = {str(number): name for number, name in enumerate(SETUP.value.names)}
    controls.select(DIGIT, {"all": "All", **names}, width=None)


def _passes_by_k(browser: Browser) -> Bools | None:
    """Return whether each image passes the filters, shape (k, images), once that is known."""
    truth, predictions = browser.shown[1], browser.predictions
    in_class = np.full(len(truth), True) if DIGIT.value == "all" else truth == int(DIGIT.value)
    if browser.is_training or SHOW.value == "all":
        return np.broadcast_to(in_class, (len(EVERY_K), len(truth)))
    if predictions is None:
        return None
    is_wanted = predictions.winners != truth if SHOW.value == "mistakes" else predictions.is_close
    return np.asarray(in_class & is_wanted)


def _in_order(passes: Bools) -> Ints:
    if not SHUFFLE.value:
        return np.flatnonzero(passes)
    order = np.random.RandomState(SHUFFLE.value).permutation(len(passes))
    return order[passes[order]]


def _open_row(rows: Ints, count: int) -> int | None:
    """Return the image that was chosen, even if it no longer passes the filters, or the first."""
    if (clicked := clicked_tile(GALLERY_KEY)) is not None:
        INDEX.set(clicked)
    if INDEX.value is not None:
        return min(INDEX.value, count - 1)
    return int(rows[0]) if rows.size else None


def _show_page(browser: Browser, passes: Bools, rows: Ints, row: int | None) -> None:
    paging = page_of(rows, PAGE_SIZE, GALLERY_PAGE.value, row)
    show_images(browser, paging.rows, row)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        pager(GALLERY_PAGE, paging)
        if SHUFFLE.key not in hidden():
            unseen.note_control(SHUFFLE)
            st.button("Shuffle", key="shuffle", on_click=_shuffle)
        if INDEX.key not in hidden():
            number_box(INDEX, row or 0, passes.shape[1] - 1, lambda: GALLERY_PAGE.set(None))
    if len(rows) < passes.shape[1] and not answer_is_hidden():
        counts = zip(EVERY_K, np.count_nonzero(passes, axis=1).tolist(), strict=True)
        headline("count", browser.k, {k: ("", _passing(count)) for k, count in counts})


def _passing(count: int) -> str:
    if count <= 1:
        return f"{'One' if count else 'No'} image passes these filters."
    return f"{count:,} images pass these filters."


def _shuffle() -> None:
    SHUFFLE.set(SHUFFLE.value % SHUFFLE.high + 1)
