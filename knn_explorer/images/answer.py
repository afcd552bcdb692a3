"""How every page shows the vote on an image and its neighbors."""

from collections.abc import Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Array, Pixels
from knn_core.every_k import explain_votes
from knn_core.explanation import Explanation
from knn_core.neighbors import Neighbors
from knn_core.voting import MAJORITY, VoteRule
from knn_explorer.images.image_sets import DIGITS, MAX_IMAGE_K
from knn_explorer.state.address import hidden
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.verdict import EveryK, verdict

EVERY_K = range(1, MAX_IMAGE_K + 1)

_NEIGHBORS = "Nearest neighbors"
_OWN_SOURCES = ("mnist", "training")  # The images that the model was fitted on need no remark.


def answer_is_hidden() -> bool:
    """Return whether the link asks a question, so that nothing may give the result away."""
    return "answer" in hidden()


def explain_every_k(
    found: Neighbors, labels: Array, n_classes: int, rule: VoteRule = MAJORITY
) -> dict[int, Explanation]:
    """Explain one image's vote at each of `EVERY_K`. `labels` are the training images' classes."""
    return explain_votes(found, EVERY_K, labels, range(n_classes), rule)


def image_verdict(
    key: str,
    explanation: Explanation,
    names: Sequence[str] = DIGITS,
    ties: str = "lowest",
    note: str = "",
    main: bool = True,
    *,
    by_k: Mapping[int, Explanation] | None = None,
    bars: int = 3,
) -> None:
    """Draw the sentence and the vote. With `by_k`, they follow a drag of k."""
    verdict(
        key,
        explanation,
        range(len(names)),
        names=names,
        ties=ties,
        note=note,
        table=False,
        bars=bars,
        main=main,
        ahead=EveryK(by_k) if by_k else None,
    )


def beside(image: Pixels, caption: str, detail: str) -> DeltaGenerator:
    """Draw the image that is being asked about, and return the place beside it for its verdict."""
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        with st.container(width="content"):
            gallery(
                "asked", [image], [Tile(caption, detail)], "The image asked about", 92, layout="one"
            )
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
    gallery(key, images, _tiles(explanation, names, sources), _NEIGHBORS, size)


def neighbors_by_k(
    key: str,
    by_k: Mapping[int, Explanation],
    k: int,
    images: Pixels,
    names: Sequence[str] = DIGITS,
    size: int = 68,
) -> None:
    """Draw the k nearest so that they follow a drag of k. `images` are those of the largest k."""
    tiles = _tiles(by_k[max(by_k)], names, ())
    gallery(key, images, tiles[:k], _NEIGHBORS, size, tiles_by_k={n: tiles[:n] for n in by_k})


def readable(distance: float) -> str:
    """Write a distance with about four digits, whatever its method's scale."""
    return f"{distance:,.0f}" if distance >= 100 else f"{distance:.3g}"


def _tiles(explanation: Explanation, names: Sequence[str], sources: Sequence[str]) -> list[Tile]:
    tiles = []
    for rank, label in enumerate(explanation.labels.tolist()):
        caption = names[label]
        if sources and sources[rank] not in _OWN_SOURCES:
            caption += f" ({sources[rank]})"
        tiles.append(Tile(caption, f"d = {readable(explanation.distances[rank])}"))
    return tiles
