"""How every page shows the vote on an image and its neighbors."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Pixels
from knn_core.explanation import Explanation
from knn_explorer.images.image_sets import DIGITS
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.verdict import verdict


def image_verdict(
    key: str,
    explanation: Explanation,
    names: Sequence[str] = DIGITS,
    ties: str = "lowest",
    note: str = "",
    main: bool = True,
) -> None:
    """Draw the sentence and the vote. The neighbors are shown as images, not as a list."""
    classes = range(len(names))
    verdict(
        key, explanation, classes, names=names, ties=ties, note=note, table=False, bars=3, main=main
    )


def beside(image: Pixels, caption: str, detail: str) -> DeltaGenerator:
    """Draw the image that is being asked about, and return the place beside it for its verdict."""
    with st.container(horizontal=True, wrap=False):
        with st.container(width=96):
            gallery("asked", [image], [Tile(caption, detail)], "The image asked about", 90)
        return st.container()


def neighbor_tiles(
    key: str,
    explanation: Explanation,
    images: Pixels,
    names: Sequence[str] = DIGITS,
    sources: Sequence[str] = (),
    size: int = 76,
) -> None:
    """Draw the neighbors with their labels and distances. One not from the image set says so."""
    tiles = []
    for rank, (label, distance) in enumerate(
        zip(explanation.labels, explanation.distances, strict=True)
    ):
        source = f" ({sources[rank]})" if sources and sources[rank] != "mnist" else ""
        tiles.append(Tile(names[label] + source, f"d = {readable(distance)}"))
    gallery(key, images, tiles, "Nearest neighbors", size)


def readable(distance: float) -> str:
    """Write a distance with about four digits, whatever its method's scale."""
    return f"{distance:,.0f}" if distance >= 100 else f"{distance:.3g}"
