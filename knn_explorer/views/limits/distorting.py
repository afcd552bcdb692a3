"""One test image, distorted: pixels beside a better method, and images at equal distance."""

from functools import lru_cache

import streamlit as st

from knn_core.arrays import Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.explanation import explain_vote
from knn_core.images import METHODS, EquallyFar, distort, equally_far
from knn_explorer.images import image_sets
from knn_explorer.images.answer import image_verdict, neighbor_tiles, readable
from knn_explorer.images.image_sets import MAX_IMAGE_K, Setup
from knn_explorer.ui import controls
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import try_this
from knn_explorer.views.limits.settings import AMOUNTS, BETTER, DISTANCE, TEST_IMAGE, K


def show_live() -> None:
    with controls.bar():
        row = controls.number(TEST_IMAGE)
        k = controls.slider(K, MAX_IMAGE_K)
        better = controls.select(BETTER)
    images, truth = shared_mnist()[1]
    changed = distort(images[row], row, **{name: amount.value for name, amount in AMOUNTS.items()})
    sliders, *sides = st.columns(3, gap="medium")
    with sliders:
        tiles = [Tile(f"Original: {truth[row]}"), Tile("Distorted")]
        gallery("pair", [images[row], changed], tiles, "The image before and after", size=150)
        with st.grid(2, min_column_width=120):
            for amount in AMOUNTS.values():
                controls.slider(amount)
    for side, method in zip(sides, ("pixels", better), strict=True):
        with side:
            _answer(method, images[row], changed, int(truth[row]), k)
    with sides[1]:
        st.caption(image_sets.method_note(better))
    with sides[0]:
        try_this("Shift from 0 upward. You still read the digit, so why does kNN not?")


def _answer(method: str, original: Pixels, changed: Pixels, truth: int, k: int) -> None:
    with st.container(gap=None):
        st.subheader(METHODS[method].title, anchor=False)
        model = image_sets.model_of(Setup(method=method), shared_mnist())
    if model is None:
        return
    found = model.search_one(changed, k)
    references, labels = shared_mnist()[0]
    explanation = explain_vote(found, k, labels, model.classes_)
    apart = readable(model.distances(changed[None], original[None])[0, 0])
    outcome = "Right" if explanation.prediction == truth else "Wrong"
    note = f"{outcome}. Distance to the original: {apart}."
    main = method == "pixels"
    side = "" if main else "better "
    image_verdict(f"{side}verdict", explanation, note=note, main=main)
    neighbor_tiles(f"{side}neighbors", explanation, references[explanation.neighbors], size=68)


def show_same_distance() -> None:
    with controls.bar():
        row = controls.number(TEST_IMAGE)
        distance = controls.slider(DISTANCE)
    images, truth = shared_mnist()[1]
    others = _equally_far(row, distance)
    tiles = [Tile(other.caption, f"d = {other.distance:,.0f}") for other in others]
    gallery(
        "same",
        [images[row], *(other.image for other in others)],
        [Tile(f"Original: {truth[row]}", "d = 0"), *tiles],
        "Images at the same distance from the original",
        size=135,
    )
    statement(
        "verdict",
        f"These {len(others)} images are all about {distance:,} from the original.",
        "Pixel distance adds up how much the pixels changed. It cannot tell which changes matter.",
    )
    try_this("Which of these would you still call the same digit? To kNN they are equally near.")


@lru_cache(maxsize=64)
def _equally_far(row: int, distance: int) -> list[EquallyFar]:
    images, truth = shared_mnist()[1]
    return equally_far(images[row], distance, images[:1000][truth[:1000] != truth[row]])
