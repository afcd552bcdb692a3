"""A dataset's rows as neighbors: explain one row, or predict many."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.arrays import Array, Floats, Ints, Progress, part_of
from knn_core.explanation import Explanation, explain_average, explain_vote, search_past_ties
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.tables.dataset import Dataset
from knn_core.tables.queries import Queries
from knn_core.tables.scoring import answer
from knn_core.tables.space import Space
from knn_core.voting import VoteRule

MAX_LISTED = 1_000_000
"""The most neighbors that predictions keep, for listing: rows × k."""

_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """An answer for each query. `found` is None past `MAX_LISTED`."""

    queries: Queries
    answers: Array
    found: Neighbors | None


class Model:
    """Searches the rows of a dataset: all of them, or those at the places `among`."""

    def __init__(
        self, dataset: Dataset, scaling: str, metric: Metric, among: Ints | slice = slice(None)
    ) -> None:
        self.dataset = dataset
        self.scaling = scaling
        self.space = Space(dataset.features, scaling, dataset.x(among))
        self.index = Index(self.space.points, metric)
        self.y = dataset.y[among]
        self.row_numbers = dataset.table.row_numbers[dataset.rows[among]]

    def place(self, values: Floats) -> Floats:
        """Return the point that one encoded row stands at."""
        return np.asarray(self.space.place(pd.DataFrame(values[None]))[0])

    def explain(self, point: Floats, k: int, weights: str, own: int | None = None) -> Explanation:
        """Explain the prediction at a point. The row at place `own` is not its own neighbor."""

        def search(width: int) -> Neighbors:
            if own is None:
                return self.index.search(point[None], width)
            return self.index.search(point[None], width + 1).without(np.array([own]))

        found = search_past_ties(search, k, len(self.index) - (own is not None))
        if self.dataset.regression:
            return explain_average(found, k, self.y, weights)
        names = np.array(self.dataset.class_names, dtype=object)
        return explain_vote(found, k, self.y, names, VoteRule(weights))

    def predict(
        self, queries: Queries, k: int, weights: str, progress: Progress | None = None
    ) -> Predictions:
        """Predict each query."""
        total = len(queries.values)
        answers, tables = [], []
        for start in range(0, total, _BATCH):
            points = self.space.place(queries.values.iloc[start : start + _BATCH])
            report = part_of(progress, start / total, (start + len(points)) / total)
            found = self.index.search(points, k, report)
            answers.append(answer(self.dataset, found, self.y, weights))
            if total * k <= MAX_LISTED:
                tables.append(found)
        labels = self.dataset.labels(np.concatenate(answers))
        return Predictions(queries, labels, Neighbors.stack(tables) if tables else None)
