"""Made-up data of a given size, distribution and order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from knn_core.arrays import Array

Size = tuple[int, int]


def _unit_vectors(random: Generator, size: Size) -> Array:
    rows = random.standard_normal(size, np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def _clusters(random: Generator, size: Size, apart: float) -> Array:
    centers = apart * random.normal(size=(20, size[1]))
    return np.asarray(random.normal(size=size) + centers[random.integers(0, 20, size[0])])


def _low_rank(random: Generator, size: Size) -> Array:
    flat = np.einsum("ij,jk", random.normal(size=(size[0], 3)), random.normal(size=(3, size[1])))
    return np.asarray(flat + 0.01 * random.normal(size=size))


def _timestamped(random: Generator, size: Size) -> Array:
    rows = random.normal(size=size)
    rows[:, 0] = np.arange(size[0])
    return rows


DISTRIBUTIONS: dict[str, Callable[[Generator, Size], Array]] = {
    "Gaussian": lambda random, size: random.normal(size=size),
    "uniform": lambda random, size: random.random(size),
    "unit vectors": _unit_vectors,
    "lognormal": lambda random, size: random.lognormal(0, 2, size),
    "Cauchy": lambda random, size: random.standard_cauchy(size),
    "clusters": lambda random, size: _clusters(random, size, 5),
    "far clusters": lambda random, size: _clusters(random, size, 1e5),
    "low rank": _low_rank,
    "mixed units": lambda random, size: random.normal(size=size) * np.logspace(-3, 4, size[1]),
    "timestamped": _timestamped,
    "random walk": lambda random, size: random.normal(size=size).cumsum(axis=0),
    "whole numbers": lambda random, size: random.normal(size=size).round(),
    "binary": lambda random, size: random.random(size) < 0.5,
    "mostly zeros": lambda random, size: (random.random(size) < 0.02) * random.random(size),
    "one-hot": lambda random, size: np.eye(size[1])[random.integers(0, size[1], size[0])],
    "copies": lambda random, size: random.random((50, size[1]))[random.integers(0, 50, size[0])],
    "all equal": lambda random, size: np.full(size, 0.1),
    "−999999 sentinel": lambda random, size: np.where(
        random.random(size) < 0.02, -999999, random.normal(size=size)
    ),
}


@dataclass(frozen=True)
class Synthetic:
    """The queries are the last rows drawn, or the last once sorted, moved by `shift` deviations."""

    distribution: str
    rows: int
    columns: int
    queries: int
    dtype: str = "float64"
    is_sorted: bool = False
    shift: float = 0

    def __str__(self) -> str:
        parts = [f"{self.rows:,} × {self.columns}", self.distribution]
        if self.dtype != "float64":
            parts.append(self.dtype)
        if self.is_sorted:
            parts.append("sorted")
        parts.append(
            f"{self.queries:,} queries" + (f" shifted {self.shift:g} SD" if self.shift else "")
        )
        return ", ".join(parts)

    def draw(self) -> tuple[Array, Array]:
        """Return the points and the queries."""
        size = self.rows + self.queries, self.columns
        rows = DISTRIBUTIONS[self.distribution](np.random.default_rng(0), size)
        if self.is_sorted:
            rows = rows[np.argsort(rows[:, 0], kind="stable")]
        points, queries = rows[: self.rows], rows[self.rows :]
        if self.shift:
            queries = queries + self.shift * points[:: 1 + self.rows // 1000].std(axis=0)
        return points.astype(self.dtype, copy=False), queries.astype(self.dtype, copy=False)
