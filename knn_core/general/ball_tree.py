"""scikit-learn's ball tree, for true metrics in few columns, held to our rule for ties."""

import numpy as np
from sklearn.neighbors import BallTree

from knn_core.arrays import Array
from knn_core.general.direct import DirectSearch
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.search.threads import map_blocks

_BLOCK_QUERIES = 256


class BallTreeSearch(DirectSearch):
    """Asks the tree for more neighbors until it has every row that is as near as the k-th."""

    def __init__(self, points: Array, metric: Metric) -> None:
        super().__init__(points, metric)
        name = "minkowski" if metric.name == "weighted_minkowski" else metric.name
        self._tree = BallTree(self.points, leaf_size=30, metric=name, **metric.options)

    def search(self, queries: Array, k: int) -> Neighbors:
        """Return the k nearest points to each query."""
        size = len(queries) if self.metric.name == "pyfunc" else _BLOCK_QUERIES
        parts = map_blocks(lambda block: self._ask(queries[block], k, k + 1), len(queries), size)
        return Neighbors.stack(parts)

    def _ask(self, queries: Array, k: int, asked: int) -> Neighbors:
        count = len(self.points)
        distances, indices = self._tree.query(queries, min(asked, count))
        by_distance_then_row = np.lexsort((indices, distances))
        indices = np.take_along_axis(indices, by_distance_then_row[:, :k], axis=1)
        still_tied = distances[:, -1] == distances[:, k - 1]
        if asked < count and still_tied.any():
            indices[still_tied] = self._ask(queries[still_tied], k, 4 * asked).indices
        return Neighbors(distances[:, :k], indices)
