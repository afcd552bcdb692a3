"""A long list of images, one page at a time."""

from collections.abc import Callable
from functools import cache, partial
from math import ceil
from typing import NamedTuple

import numpy as np
import streamlit as st

from knn_core.arrays import Ints
from knn_core.neighbors import Neighbors
from knn_core.voting import votes_by_k
from knn_explorer.images.answer import EVERY_K, answer_is_hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.views.mnist.browser import Browser
from knn_explorer.views.mnist.settings import OptionalNumber

GALLERY_KEY = "gallery"

_PAGER_WIDTH = 350  # Pixels: about as wide as a phone.


class Paging(NamedTuple):
    """One page of a list: its number from 1, how many pages there are, and its images' rows."""

    page: int
    pages: int
    rows: Ints


def page_of(rows: Ints, size: int, wanted: int | None, open_row: int | None) -> Paging:
    """Return the page that is `wanted`, or else the one that holds the open image."""
    pages = max(1, ceil(len(rows) / size))
    if wanted is None:
        places = np.flatnonzero(rows == open_row)
        wanted = int(places[0]) // size + 1 if places.size else 1
    page = min(wanted, pages)
    return Paging(page, pages, rows[(page - 1) * size : page * size])


def show_images(browser: Browser, rows: Ints, open_row: int | None) -> None:
    """Draw images as buttons, each with its label and its prediction."""
    (_, labels), (images, truth), names = browser.data[0], browser.shown, browser.setup.names

    def tile(row: int, predicted: int | None) -> Tile:
        caption = f"True: {names[truth[row]]}"
        if predicted is not None:
            caption += f", Pred: {names[predicted]}"
        is_wrong = predicted is not None and predicted != int(truth[row])
        return Tile(caption, wrong=is_wrong, value=row, selected=row == open_row)

    def predict(found: Neighbors) -> dict[int, list[Tile]]:
        shared_tile = cache(tile)  # Most images keep one prediction at every k.
        outcomes = zip(EVERY_K, votes_by_k(found, labels, len(names), browser.rule), strict=False)
        return {k: list(map(shared_tile, listed, vote.winner.tolist())) for k, vote in outcomes}

    listed = rows.tolist()
    tiles, tiles_by_k = [tile(row, None) for row in listed], {}
    has_predictions = not (browser.is_training or answer_is_hidden())
    if has_predictions and (found := browser.neighbors("page", rows)) is not None:
        tiles_by_k = browser.for_every_k(("tiles", open_row, *listed), partial(predict, found))
        tiles = tiles_by_k[browser.k]
    gallery(GALLERY_KEY, images[rows], tiles, "Images", 114, tiles_by_k=tiles_by_k, layout="swipe")


def pager(setting: OptionalNumber, paging: Paging) -> None:
    """Draw the page numbers."""
    key = controls.widget_key(setting, paging.page)
    # At the width of its content, a pager that has once been short never grows again.
    st.pagination(
        paging.pages,
        default=paging.page,
        width=_PAGER_WIDTH,
        key=key,
        on_change=lambda: setting.set(st.session_state[key]),
    )


def number_box(
    setting: OptionalNumber, shown: int, high: int, on_change: Callable[[], None]
) -> None:
    """Draw a box that holds the number in force, whether the user or the page chose it."""
    key = controls.widget_key(setting, shown)

    def choose() -> None:
        setting.set(st.session_state[key])
        on_change()

    st.number_input(
        setting.label,
        setting.low,
        high,
        shown,
        key=key,
        on_change=choose,
        width=150,
        icon=":material/tag:",
        label_visibility="collapsed",
    )
