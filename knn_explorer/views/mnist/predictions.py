"""What kNN says about every test image at every k, read from one search."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Bools, Ints
from knn_core.evaluation import confusion
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule, votes_by_k

CLOSE = 0.25  # A vote is close when the winner leads by at most this share: 3 to 2 is, 4 to 1 not.


class Predictions(NamedTuple):
    """Each array's first axis is k - 1.

    Attributes:
        winners: The predicted class of each image.
        is_close: Whether each image's vote was close.
        counts: The confusion matrix.
    """

    winners: Array
    is_close: Bools
    counts: Ints

    def right(self, k: int) -> int:
        """Count the images that get their true class."""
        return int(self.counts[k - 1].trace())

    def commonest_mistake(self, k: int) -> tuple[int, int]:
        """Return the true class and the prediction of the fullest cell off the diagonal."""
        mistakes = self.counts[k - 1].copy()
        np.fill_diagonal(mistakes, 0)
        return divmod(int(mistakes.argmax()), len(mistakes))


def predict_by_k(
    table: Neighbors, labels: Array, truth: Array, n_classes: int, rule: VoteRule
) -> Predictions:
    """Hold every vote in a table of neighbors. `labels` are those of the training images."""
    winners, is_close, counts = [], [], []
    for outcome in votes_by_k(table, labels, n_classes, rule):
        winners.append(outcome.winner.astype(truth.dtype))
        is_close.append(outcome.margin <= CLOSE)
        counts.append(confusion(truth, outcome.winner, n_classes))
    return Predictions(np.array(winners), np.array(is_close), np.array(counts))
