"""The Confusion matrix: which classes are taken for which, and the images in one cell."""

import numpy as np
import streamlit as st

from knn_explorer.images.answer import EVERY_K, answer_is_hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.gallery import clicked_tile
from knn_explorer.ui.components.headline import headline
from knn_explorer.ui.components.matrix import clicked_cell, matrix
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import try_this
from knn_explorer.views.mnist.browser import Browser, open_browser
from knn_explorer.views.mnist.open_image import show_neighbors, show_vote
from knn_explorer.views.mnist.paging import GALLERY_KEY, page_of, pager, show_images
from knn_explorer.views.mnist.predictions import Predictions
from knn_explorer.views.mnist.settings import CELL, CELL_INDEX, CELL_PAGE, SETUP, VOTE, K

PAGE_SIZE = 4


def show() -> int | None:
    """Draw the tab, and return the row of the open image."""
    with controls.bar():
        k = controls.slider(K)
        controls.more(SETUP.controls, lambda: controls.vote(VOTE))
    picture, answer = st.columns(2, gap="medium")
    with picture:
        browser = open_browser(k)
        if browser is None or browser.predictions is None:
            return None
        predictions, names = browser.predictions, browser.setup.names
        if answer_is_hidden():
            matrix("matrix", None, names)
            return None
        cell = _selected_cell(predictions, k)
        counts_by_k = dict(zip(EVERY_K, predictions.counts, strict=True))
        matrix("matrix", counts_by_k[k], names, cell, counts_by_k)
    with answer:
        row = _show_cell(browser, predictions, cell)
        try_this("Click a cell for its images. Is the matrix the same on both sides?")
    return row


def _selected_cell(predictions: Predictions, k: int) -> tuple[int, int]:
    if clicked := clicked_cell("matrix"):
        CELL.set(clicked)
    if CELL.value is None:
        return predictions.commonest_mistake(k)
    true, predicted = np.clip(CELL.value, 0, predictions.counts.shape[1] - 1)
    return int(true), int(predicted)


def _show_cell(browser: Browser, predictions: Predictions, cell: tuple[int, int]) -> int | None:
    """Draw a cell's images and explain one of them. Return its row, unless the cell is empty."""
    (true, predicted), names = cell, browser.setup.names
    lead = f"True {names[true]}, predicted {names[predicted]}:"
    counts = zip(EVERY_K, predictions.counts[:, true, predicted].tolist(), strict=True)
    lines = {k: (lead, "1 image" if count == 1 else f"{count:,} images") for k, count in counts}
    headline("cell", browser.k, lines)

    is_true = browser.shown[1] == true
    rows = np.flatnonzero(is_true & (predictions.winners[browser.k - 1] == predicted))
    if not rows.size:
        statement("verdict", "This cell is empty now. Choose another.")
        return None
    if (clicked := clicked_tile(GALLERY_KEY)) is not None:
        CELL_INDEX.set(clicked)
    chosen = CELL_INDEX.value
    row = chosen if chosen is not None and chosen in rows else int(rows[0])

    explanations = show_vote(browser, row)
    paging = page_of(rows, PAGE_SIZE, CELL_PAGE.value, row)
    show_images(browser, paging.rows, row)
    pager(CELL_PAGE, paging)
    if explanations:
        show_neighbors(browser, row, explanations)
    return row
