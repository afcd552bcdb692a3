"""What the Gallery and the Confusion matrix share: the images, their votes, and the accuracy."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from knn_core.arrays import Ints, Pixels, Progress
from knn_core.datasets.mnist import ImageSplit
from knn_core.images import ImageKNN
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule
from knn_explorer.images import image_sets
from knn_explorer.images.answer import EVERY_K, answer_is_hidden
from knn_explorer.images.image_sets import MAX_IMAGE_K, WIDTH, Setup
from knn_explorer.server import jobs
from knn_explorer.server.cache import Cache
from knn_explorer.server.memory import MB
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.headline import headline
from knn_explorer.ui.percent import percent
from knn_explorer.views.mnist.predictions import Predictions, predict_by_k
from knn_explorer.views.mnist.settings import SETUP, VOTE

T = TypeVar("T")

_for_every_k = Cache(8 * MB)


@dataclass(frozen=True)
class Browser:
    """One run's view of an image set. What may be `None` is so until it is ready."""

    setup: Setup
    rule: VoteRule
    k: int
    is_training: bool
    data: ImageSplit
    model: ImageKNN | None
    table: Neighbors | None
    predictions: Predictions | None

    @property
    def shown(self) -> tuple[Pixels, Pixels]:
        """The images being browsed, and their labels."""
        training, test = self.data
        return training if self.is_training else test

    def for_every_k(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return `make()`, kept for all users. It may depend on `key` and on all here but k."""
        full_key = (self.setup, self.rule, self.is_training, key)
        value: T | None = _for_every_k.get(full_key)
        if value is None:
            value = make()
            _for_every_k.put(full_key, value, build_seconds=0)
        return value

    def neighbors(self, name: str, rows: Ints) -> Neighbors | None:
        """Read a few images' neighbors from the full table or, without one, search for them."""
        model = self.model
        if self.table is not None and not self.is_training:
            return self.table.of(rows)
        if model is None or not rows.size:
            return None
        key = (self.setup, self.is_training, rows.tobytes())
        found = remembered(name, key, lambda: model.kneighbors(self.shown[0][rows], WIDTH + 1))
        return found.without(rows) if self.is_training else found


def open_browser(k: int, is_training: bool = False) -> Browser | None:
    """Fetch what is ready, and draw the method beside its accuracy or the progress toward it."""
    setup, rule = SETUP.value, VOTE.value
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        place = st.container(gap=None)
        controls.select(SETUP.method, width=150)
    with place:
        data = image_sets.images_of(setup)
        if data is None:
            return None
        table = image_sets.test_table(setup, data)
        model = image_sets.model_of(setup, data) if is_training or table is None else None
        predictions = None if table is None else _predictions(setup, rule, data, table)
        if predictions is not None and not answer_is_hidden():
            headline("accuracy", k, {each: _accuracy(predictions, each) for each in EVERY_K})
    return Browser(setup, rule, k, is_training, data, model, table, predictions)


def _predictions(
    setup: Setup, rule: VoteRule, data: ImageSplit, table: Neighbors
) -> Predictions | None:
    (_, labels), (_, truth) = data

    def count(_: Progress) -> Predictions:
        return predict_by_k(table.first(MAX_IMAGE_K), labels, truth, len(setup.names), rule)

    return jobs.shared("predictions", (setup, rule), "Counting the votes", count, needs=16 * MB)


def _accuracy(predictions: Predictions, k: int) -> tuple[str, str]:
    right, total = predictions.right(k), predictions.winners.shape[1]
    lead = f"Accuracy {percent(right / total, 2)}:"
    return lead, f"{right:,} of {total:,} right at k = {k}."
