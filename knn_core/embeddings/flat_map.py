"""A flat picture of a space, with measures of how much it distorts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.decomposition import PCA

from knn_core.arrays import Array, Floats
from knn_core.embeddings.space import Space
from knn_core.search import Index

NEIGHBORS_CHECKED = 5
MIN_EXAMPLES = 3  # Fewer lie on a line, and leave no second direction to draw.
_ROWS_CHECKED = 500  # Enough to know the share of neighbors kept within about two points.


@dataclass(frozen=True, eq=False)
class FlatMap:
    """A space seen along the two directions in which it spreads most (PCA).

    Attributes:
        points: Where each example lies, shape (examples, 2).
        variance_kept: The share of the spread that the map shows.
        neighbors_kept: The share of an example's 5 nearest that are its 5 nearest on the map.
    """

    points: Floats
    directions: Array
    center: Array
    variance_kept: float
    neighbors_kept: float

    def place(self, query: Any) -> Floats:
        """Return where one row falls on the map."""
        row = query.toarray() if issparse(query) else query
        return np.asarray((row[0] - self.center) @ self.directions.T, dtype=np.float64)


def flatten(space: Space) -> FlatMap:
    """Project a space onto a plane."""
    vectors = space.vectors.astype(np.float32, copy=False)
    spread = vectors.max(axis=0) - vectors.min(axis=0)
    if min(vectors.shape) < MIN_EXAMPLES or spread.max() == 0:
        raise ValueError(f"A map needs at least {MIN_EXAMPLES} examples that differ.")
    pca = PCA(2, svd_solver="arpack", random_state=0)
    points = pca.fit_transform(vectors).astype(np.float64)
    variance = float(pca.explained_variance_ratio_.sum())
    return FlatMap(points, pca.components_, pca.mean_, variance, _neighbors_kept(space, points))


def _neighbors_kept(space: Space, points: Floats) -> float:
    rows = np.random.default_rng(0).permutation(len(space))[:_ROWS_CHECKED]
    k = min(NEIGHBORS_CHECKED, len(space) - 1)
    true = space.search(space.vectors[rows], k + 1).without(rows).indices
    on_map = Index(points).search(points[rows], k + 1).without(rows).indices
    return float((true[:, :, None] == on_map[:, None, :]).any(axis=2).mean())
