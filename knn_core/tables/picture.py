"""A model's points on a plane: two of its features, or all of them through PCA."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from knn_core.arrays import Floats, Ints
from knn_core.tables.model import Model
from knn_core.tables.space import starts

_ALL_SHOWN = 5_000  # As many points as the largest scene of the plane has.
_SAMPLE = 2_000  # Of a larger table. These are sent again whenever a neighbor is not among them.


@dataclass(frozen=True, eq=False)
class Picture:
    """A flat view of a model's space.

    Attributes:
        origin: The point that is drawn at (0, 0).
        axes: Two directions at right angles, shape (2, columns). With one column, one is zero.
        shown: The places of the rows to draw: all, or a sample of a large table.
        exact: Whether distances in the picture are the model's.
        variance: The share of the shown rows' variance that the picture keeps.
    """

    origin: Floats
    axes: Floats
    shown: Ints
    exact: bool
    variance: float

    def project(self, points: Floats) -> Floats:
        """Return where a point, or each of several, is drawn."""
        return np.asarray((points - self.origin) @ self.axes.T)

    def move(self, point: Floats, to: Floats) -> Floats:
        """Slide a point along the picture until it is drawn at `to`."""
        return np.asarray(point + (to - self.project(point)) @ self.axes)


def drawable(model: Model) -> list[str]:
    """Return the features that can be an axis: numbers and yes/no columns."""
    return [feature.name for feature in model.dataset.features if feature.width == 1]


def picture_of(model: Model, pair: tuple[str, str] | None = None) -> Picture:
    """Return the view along two `drawable` features, or else along the principal components."""
    total, width = model.space.points.shape
    shown = np.arange(total)
    if total > _ALL_SHOWN:
        shown = np.sort(np.random.default_rng(0).choice(total, _SAMPLE, replace=False))
    points = model.space.points[shown]
    spread = points.var(axis=0).sum()
    origin, axes = np.zeros(width), np.eye(2, width)
    if pair:
        features = model.dataset.features
        columns = dict(zip((feature.name for feature in features), starts(features), strict=True))
        axes = np.array([np.arange(width) == columns[name] for name in pair], dtype=np.float64)
        if pair[0] == pair[1]:
            axes[1] = 0
    elif width > 2 and spread:
        # PCA's quickest solver squares before it centers, which loses small gaps in large numbers.
        origin = points.mean(axis=0)
        axes = PCA(2, random_state=0).fit(points - origin).components_
    exact = width <= 2 and bool(axes.any(axis=0).all())
    kept = ((points - origin) @ axes.T).var(axis=0).sum() / spread if spread else 1.0
    return Picture(origin, axes, shown, exact, float(kept))


def bands(values: Floats, count: int) -> Ints:
    """Sort amounts into `count` bands of about equal size, lowest first, to color them by."""
    return np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
