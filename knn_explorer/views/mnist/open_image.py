"""The open image: its vote, and its neighbors with how each differs from it."""

from functools import partial

import numpy as np
import streamlit as st

from knn_core.arrays import Pixels
from knn_core.explanation import Explanation
from knn_explorer.images.answer import (
    answer_is_hidden,
    beside,
    explain_every_k,
    image_verdict,
    neighbors_by_k,
)
from knn_explorer.ui.components.pictures import difference
from knn_explorer.ui.components.verdict import statement
from knn_explorer.views.mnist.browser import Browser


def show_vote(browser: Browser, row: int) -> dict[int, Explanation] | None:
    """Draw the image beside its verdict. Return its vote at each k, if that may be shown."""
    (_, labels), (images, truth), names = browser.data[0], browser.shown, browser.setup.names
    kind = "Training" if browser.is_training else "Test"
    with beside(images[row], f"True: {names[truth[row]]}", f"{kind} image {row}"):
        if answer_is_hidden():
            return None
        found = browser.neighbors("open image", np.array([row]))
        if found is None:
            statement("verdict", "Getting ready to find neighbors.")
            return None
        explain = partial(explain_every_k, found, labels, len(names), browser.rule)
        explanations = browser.for_every_k(("votes", row), explain)
        ties = browser.rule.ties
        image_verdict("verdict", explanations[browser.k], names, ties, by_k=explanations)
    return explanations


def show_neighbors(browser: Browser, row: int, explanations: dict[int, Explanation]) -> None:
    """Draw each neighbor over its difference from the open image."""

    def stack() -> Pixels:
        nearest = browser.data[0][0][explanations[max(explanations)].neighbors]
        in_color = np.repeat(nearest[..., None], 3, axis=3)
        return np.concatenate([in_color, difference(browser.shown[0][row], nearest)], axis=1)

    stacked = browser.for_every_k(("neighbors", row), stack)
    neighbors_by_k("neighbors", explanations, browser.k, stacked, browser.setup.names)
    st.caption(
        "Under each neighbor is how it differs: orange ink is only in the open image, and blue "
        "only in the neighbor. That adds up to the distance, d."
    )
