"""Browsing an image set: the gallery and the confusion matrix, beside one image's neighbors."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from knn_core.arrays import Ints, Pixels
from knn_core.datasets.mnist import ImageSplit
from knn_core.evaluation import confusion
from knn_core.explanation import explain_vote
from knn_core.images import ImageKNN
from knn_core.neighbors import Neighbors
from knn_core.voting import Vote, vote
from knn_explorer.images import image_sets
from knn_explorer.images.answer import beside, image_verdict, neighbor_tiles
from knn_explorer.images.image_sets import MAX_IMAGE_K, WIDTH, Setup
from knn_explorer.state.address import hidden, times_opened
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.gallery import Tile, clicked_tile, gallery
from knn_explorer.ui.components.matrix import clicked_cell, matrix
from knn_explorer.ui.components.pictures import difference
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.mnist.settings import (
    CELL,
    DIGIT,
    GALLERY_PAGE,
    INDEX,
    SETUP,
    SHOW,
    SHUFFLE,
    SPLIT,
    VOTE,
    K,
)

CLOSE = 0.25  # A vote is close when the winner leads by at most this share.


@dataclass(frozen=True)
class _Browser:
    """One run's view of an image set. `model` and `table` are `None` until they are ready."""

    setup: Setup
    data: ImageSplit
    k: int
    training: bool
    model: ImageKNN | None
    table: Neighbors | None

    @property
    def shown(self) -> tuple[Pixels, Pixels]:
        """The images being browsed, and their labels."""
        return self.data[0 if self.training else 1]

    def vote(self, found: Neighbors) -> Vote:
        return vote(found.first(self.k), self.data[0][1], 10, VOTE.value)

    def neighbors(self, name: str, rows: Ints) -> Neighbors | None:
        """Read a few images' neighbors from the full table or, without one, search for them."""
        model = self.model
        if self.table is not None and not self.training:
            return self.table.of(rows)
        if model is None or not rows.size:
            return None
        key = (self.setup, self.training, rows.tobytes())
        found = remembered(name, key, lambda: model.kneighbors(self.shown[0][rows], WIDTH + 1))
        return found.without(rows) if self.training else found


def show_gallery() -> None:
    training = SPLIT.value == "train"
    with controls.bar():
        k = controls.slider(K, MAX_IMAGE_K)
        if not training:
            controls.buttons(SHOW)
        _class_filter()
        controls.select(SETUP.method)
        controls.more(lambda: controls.buttons(SPLIT), SETUP.controls, lambda: controls.vote(VOTE))
    picture, answer = picture_and_answer()
    with picture:
        browser, outcome = _open(k, training)
        if browser is None:
            return
        truth = browser.shown[1]
        keep = np.full(len(truth), True) if DIGIT.value == "all" else truth == int(DIGIT.value)
        if SHOW.value != "all" and not training:
            if outcome is None:
                return
            keep &= outcome.winner != truth if SHOW.value == "mistakes" else outcome.margin <= CLOSE
        rows = np.flatnonzero(keep)
        if SHUFFLE.value:
            order = np.random.RandomState(SHUFFLE.value).permutation(len(truth))
            rows = order[keep[order]]
        selected = _pages(browser, rows, (SPLIT.value, SHOW.value, DIGIT.value, SHUFFLE.value), 24)
    with answer:
        _inspect(browser, selected)
        try_this("Show the mistakes. Can you read them?")


def show_confusion() -> None:
    with controls.bar():
        k = controls.slider(K, MAX_IMAGE_K)
        controls.select(SETUP.method)
        controls.more(SETUP.controls, lambda: controls.vote(VOTE))
    picture, answer = st.columns(2, gap="medium")
    with picture:
        browser, outcome = _open(k, training=False)
        if browser is None or outcome is None:
            return
        truth, names = browser.shown[1], browser.setup.names
        counts = confusion(truth.astype(np.intp), outcome.winner, 10)
        CELL.set(clicked_cell("matrix") or CELL.value)
        commonest = divmod(int((counts * (1 - np.eye(10))).argmax()), 10)
        true, predicted = (int(np.clip(at, 0, 9)) for at in CELL.value or commonest)
        matrix("matrix", counts, names, selected=(true, predicted))
        try_this("Click a cell for its images. Is the matrix the same on both sides?")
    with answer:
        rows = np.flatnonzero((truth == true) & (outcome.winner == predicted))
        st.markdown(f"**True {names[true]}, predicted {names[predicted]}:** {len(rows)} images")
        _inspect(browser, _pages(browser, rows, (true, predicted), 5, tools=False))


def _class_filter() -> None:
    names = SETUP.value.names
    if names == image_sets.DIGITS:
        controls.select(DIGIT, width=100)
    else:
        titles = {"all": "All", **dict(zip(image_sets.DIGITS, names, strict=True))}
        controls.select(DIGIT, titles, label="Class")


def _open(k: int, training: bool) -> tuple[_Browser | None, Vote | None]:
    """Fetch what is ready, and draw the accuracy or the progress toward it."""
    setup = SETUP.value
    with st.container(gap=None):
        data = image_sets.images_of(setup)
        if data is None:
            return None, None
        table = image_sets.test_table(setup, data)
        model = image_sets.model_of(setup, data) if training or table is None else None
        browser = _Browser(setup, data, k, training, model, table)
        if table is None:
            return browser, None
        outcome, truth = browser.vote(table), data[1][1]
        right = int((outcome.winner == truth).sum())
        st.markdown(
            f"**Accuracy {right / len(truth):.2%}**: {right:,} of {len(truth):,} test images "
            f"are right at k = {k}.",
            help=image_sets.method_note(setup.method),
        )
    return browser, outcome


def _pages(browser: _Browser, rows: Ints, filters: object, size: int, tools: bool = True) -> int:
    """Draw one page of `rows` with the pager, and return the selected image."""
    images, truth = browser.shown
    clicked = clicked_tile("gallery")
    selected = _select(rows, filters, size, clicked, len(truth))
    pages = max(1, -(-len(rows) // size))
    start = (min(GALLERY_PAGE.value, pages) - 1) * size
    visible, names = rows[start : start + size], browser.setup.names
    found = None if browser.training else browser.neighbors("visible", visible)
    guesses = [None] * len(visible) if found is None else browser.vote(found).winner.tolist()
    tiles = []
    for row, guess in zip(visible.tolist(), guesses, strict=True):
        tile = Tile(f"True: {names[truth[row]]}", value=row, selected=row == selected)
        if guess is not None:
            caption = f"{tile.caption}, Pred: {names[guess]}"
            tile = tile._replace(caption=caption, wrong=bool(guess != truth[row]))
        tiles.append(tile)
    gallery("gallery", images[visible], tiles, "Images", size=104)
    if not tiles:
        st.info("No image passes these filters.")
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.pager(GALLERY_PAGE, pages)
        if tools:
            st.space("stretch")
            if SHUFFLE.key not in hidden():
                st.button("Shuffle", icon=":material/shuffle:", on_click=_shuffle)
            controls.number(INDEX, len(truth) - 1, labelled=False)
    return selected


def _select(rows: Ints, filters: object, size: int, clicked: int | None, count: int) -> int:
    """Keep the page and the selected image in step with the filters and with each other."""
    last = remembered("browsed", times_opened(), lambda: {"filters": filters, "index": INDEX.value})
    if clicked is not None:
        INDEX.set(clicked)
    index = min(INDEX.value, count - 1)
    if filters != last["filters"]:
        GALLERY_PAGE.set(1)
        index = int(rows[0]) if rows.size else index
    elif index != last["index"] and index in rows:
        GALLERY_PAGE.set(int(np.flatnonzero(rows == index)[0]) // size + 1)
    elif index == INDEX.default == last["index"] and rows.size and index not in rows:
        index = int(rows[0])
    INDEX.set(index)
    last.update(filters=filters, index=index)
    return index


def _shuffle() -> None:
    SHUFFLE.set(SHUFFLE.value % SHUFFLE.high + 1)


def _inspect(browser: _Browser, row: int) -> None:
    """Draw one image's vote, its neighbors and how they differ from it."""
    (references, labels), (images, truth) = browser.data[0], browser.shown
    names, kind = browser.setup.names, "Training" if browser.training else "Test"
    found = browser.neighbors("selected", np.array([row]))
    with beside(images[row], f"Label: {names[truth[row]]}", f"{kind} image {row}"):
        if found is None:
            statement("verdict", "Getting ready to find neighbors.")
            return
        explanation = explain_vote(found, browser.k, labels, np.arange(10), VOTE.value)
        image_verdict("verdict", explanation, names, VOTE.ties.value)
    nearest = references[explanation.neighbors]
    neighbor_tiles("neighbors", explanation, nearest, names)
    tiles = [Tile("", f"vs. {neighbor}") for neighbor in explanation.neighbors]
    gallery("differences", difference(images[row], nearest), tiles, "Pixel differences", 76)
    st.caption("Orange ink is only in this image, and blue only in the neighbor.")
