"""A dataset's rows as neighbors: explain one row, or predict many."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from knn_core.arrays import Array, Floats, Ints, Progress, part_of
from knn_core.explanation import Explanation, explain_average, explain_vote, search_past_ties
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.tables.dataset import Dataset
from knn_core.tables.measures import MAJORITY
from knn_core.tables.queries import Queries
from knn_core.tables.space import Space
from knn_core.tables.splits import tie_order
from knn_core.voting import VoteRule, average, vote

MAX_LISTED = 1_000_000
"""The most neighbors that predictions keep, for listing: rows × k."""

_BATCH = 10_000  # Rows that are searched at a time, which bounds the memory that it takes.


@dataclass(frozen=True, eq=False)
class Predictions:
    """An answer for each of the queries that are answerable. `found` is None past `MAX_LISTED`."""

    queries: Queries
    answers: Array
    found: Neighbors | None


class Model:
    """Searches the rows at the places `among`, or all. Of equally distant ones, the first wins."""

    def __init__(
        self, dataset: Dataset, scaling: str, metric: Metric, among: Ints | None = None
    ) -> None:
        self.dataset = dataset
        self.scaling = scaling
        among = tie_order(len(dataset.rows), 0) if among is None else among
        self.space = Space(dataset.features, scaling, dataset.x(among))
        self.index = Index(self.space.points, metric)
        self.y = dataset.y[among]
        self.rows = dataset.rows[among]
        self._class_names = np.array(dataset.class_names, dtype=object)

    @property
    def row_numbers(self) -> Ints:
        """Where each of the model's rows stands in the file."""
        return self.dataset.table.row_numbers[self.rows]

    def place(self, values: Floats) -> Floats:
        """Return the point that one encoded row stands at."""
        return np.asarray(self.space.place(pd.DataFrame(values[None]))[0])

    def nearest(self, point: Floats, k: int, own: int | None = None) -> Neighbors:
        """Return the k nearest rows and all as near. The row at place `own` is not among them."""

        def search(width: int) -> Neighbors:
            if own is None:
                return self.index.search(point[None], width)
            return self.index.search(point[None], width + 1).without(np.array([own]))

        return search_past_ties(search, k, len(self.index) - (0 if own is None else 1))

    def explain(
        self, found: Neighbors, k: int, weights: str, threshold: int = MAJORITY
    ) -> Explanation:
        """Explain the vote or the mean of the first k in what `nearest` returned."""
        if self.dataset.regression:
            return explain_average(found, k, self.y, weights)
        plain = explain_vote(found, k, self.y, self._class_names, VoteRule(weights))
        if threshold == MAJORITY:
            return plain
        winner = self._answers(found.first(k), weights, threshold)[0]
        return replace(plain, prediction=self._class_names[winner], tied=False)

    def predict(
        self,
        queries: Queries,
        k: int,
        weights: str,
        threshold: int = MAJORITY,
        progress: Progress | None = None,
    ) -> Predictions:
        """Predict each query that has a feature."""
        total = len(queries.values)
        answers, tables = [], []
        for start in range(0, total, _BATCH):
            points = self.space.place(queries.values.iloc[start : start + _BATCH])
            report = part_of(progress, start / total, (start + len(points)) / total)
            found = self.index.search(points, k, report)
            answers.append(self.dataset.labels(self._answers(found, weights, threshold)))
            if total * k <= MAX_LISTED:
                tables.append(found)
        listed = Neighbors.stack(tables) if tables else None
        return Predictions(queries, np.concatenate(answers), listed)

    def _answers(self, found: Neighbors, weights: str, threshold: int) -> Array:
        """Return each query's mean or class number. `threshold` applies to two classes only."""
        dataset = self.dataset
        if dataset.regression:
            return average(found, self.y, weights)
        outcome = vote(found, self.y, len(dataset.classes), VoteRule(weights))
        if len(dataset.classes) != 2 or threshold == MAJORITY:
            return outcome.winner
        passed = outcome.shares[:, dataset.positive] > threshold / 100
        return np.where(passed, dataset.positive, 1 - dataset.positive)
