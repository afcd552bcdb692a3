"""The table that a search returns. Every vote, curve and explanation is read from it."""

from typing import NamedTuple

import numpy as np

from knn_core.arrays import Array, Floats, Ints, check_k


class Neighbors(NamedTuple):
    """Each query's neighbors, nearest first. Both arrays have shape (queries, k)."""

    distances: Floats
    indices: Ints

    def first(self, k: int) -> "Neighbors":
        """Keep the k nearest, which is what a search for k would have found."""
        check_k(k, self.indices.shape[1])
        return Neighbors(self.distances[:, :k], self.indices[:, :k])

    def of(self, queries: Array | slice | list[int]) -> "Neighbors":
        """Keep the given queries."""
        return Neighbors(self.distances[queries], self.indices[queries])

    def without(self, own_rows: Ints) -> "Neighbors":
        """Drop one neighbor a query: its own row, or the farthest where that is not listed."""
        own = self.indices == own_rows[:, None]
        own[~own.any(axis=1), -1] = True
        shape = (len(own), own.shape[1] - 1)
        return Neighbors(self.distances[~own].reshape(shape), self.indices[~own].reshape(shape))

    @staticmethod
    def stack(parts: "list[Neighbors]") -> "Neighbors":
        """Join the tables of several batches of queries."""
        return Neighbors(
            np.concatenate([part.distances for part in parts]),
            np.concatenate([part.indices for part in parts]),
        )
