"""The space in which distances are measured: features filled, encoded and scaled."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from knn_core.arrays import Floats, Ints
from knn_core.metrics import Metric, unit_rows
from knn_core.tables.dataset import Dataset, Feature
from knn_core.tables.notes import TableError

SCALERS = {"none": None, "standard": StandardScaler, "min-max": MinMaxScaler}
_PAIR_CELLS = 200_000  # Pairs × columns. The shares are then steady to about a percent.


class Space:
    """Learns from the training rows alone how to fill and scale, and then places any row.

    Only numbers are scaled. A category stays 0 or 1, since standardizing a rare one would make
    it outweigh everything else.
    """

    def __init__(self, features: list[Feature], scaling: str, training: pd.DataFrame) -> None:
        if scaling not in SCALERS:
            raise TableError(f"scaling must be one of {', '.join(SCALERS)}, got {scaling!r}.")
        scaler = SCALERS[scaling]
        texts = [feature for feature in features if feature.categories]
        categories = [np.arange(len(text.categories), dtype=np.float64) for text in texts]
        for_numbers = make_pipeline(  # In place, on the copy that ColumnTransformer makes.
            SimpleImputer(keep_empty_features=True, copy=False),
            scaler(copy=False) if scaler else "passthrough",
        )
        for_texts = make_pipeline(
            SimpleImputer(strategy="most_frequent", keep_empty_features=True),
            OneHotEncoder(categories=categories, drop="if_binary", sparse_output=False),
        )
        numbers = len(features) - len(texts)
        self._features, self._scaled = features, numbers if scaler else 0
        self._transformer = ColumnTransformer(
            [
                ("numbers", for_numbers, list(range(numbers))),
                ("texts", for_texts, list(range(numbers, len(features)))),
            ]
        )
        self.points = _rows(self._transformer.fit_transform(_columns(training)))

    def place(self, values: pd.DataFrame) -> Floats:
        """Return the points that encoded rows stand at."""
        return _rows(self._transformer.transform(_columns(values)))

    def values_at(self, point: Floats) -> Floats:
        """Return the encoded row that stands at a point, with the nearest of each category."""
        values = []
        for feature, part in zip(
            self._features, np.split(point, starts(self._features)[1:]), strict=True
        ):
            if not feature.categories:
                values.append(part[0])
            else:
                values.append(part.argmax() if len(part) > 1 else part[0] > 0.5)
        row = np.array(values, dtype=np.float64)
        if self._scaled:
            scaler = self._transformer["numbers"][-1]
            row[: self._scaled] = scaler.inverse_transform(row[None, : self._scaled])[0]
        return row


def starts(features: list[Feature]) -> Ints:
    """Return where each feature's columns start in a point."""
    return np.cumsum([0, *(feature.width for feature in features[:-1])])


def distance_shares(dataset: Dataset, scaling: str, metric: Metric, seed: int = 0) -> Floats:
    """Return each feature's share of the distance between two rows, averaged over random pairs.

    A pair's distance is a sum with a term for each column: the squared difference for Euclidean
    distance, the absolute one for Manhattan. Chebyshev gives it all to the largest.
    """
    random = np.random.default_rng(seed)
    pairs = int(np.clip(_PAIR_CELLS // dataset.width, 500, 5_000))
    points = Space(dataset.features, scaling, dataset.x()).points
    a, b = (points[random.integers(len(points), size=pairs)] for _ in range(2))
    gaps = np.abs(unit_rows(a) - unit_rows(b) if metric.name == "cosine" else a - b)
    gaps = gaps[gaps.any(axis=1)]
    if not len(gaps):
        return np.zeros(len(dataset.features))
    terms = (gaps / gaps.max(axis=1, keepdims=True)) ** metric.p
    shares = (terms / terms.sum(axis=1, keepdims=True)).mean(axis=0)
    return np.add.reduceat(shares, starts(dataset.features))


def _columns(values: pd.DataFrame) -> Floats:
    # Column by column, as a DataFrame holds them, so that sums round as they do in a script.
    return np.asfortranarray(values.to_numpy())


def _rows(points: Floats) -> Floats:
    return np.ascontiguousarray(points, dtype=np.float64)
