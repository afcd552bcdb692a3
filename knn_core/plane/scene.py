"""A scene: labelled 2D points, made from a recipe and then edited."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_iris

from knn_core.arrays import Floats, Ints
from knn_core.datasets.shapes import SHAPES, Population
from knn_core.explanation import Explanation, explain_vote
from knn_core.metrics import EUCLIDEAN, Metric
from knn_core.plane.geometry import Bounds, frame
from knn_core.plane.index import rank_all
from knn_core.voting import MAJORITY, VoteRule

DATASETS = ("grid", *SHAPES, "iris")
CLASS_NAMES = ("A", "B", "C", "D", "E")
MAX_POINTS = 5000


class Recipe(NamedTuple):
    """Names a set of points. The grid and Iris are fixed, and read only `data`."""

    data: str
    n: int = 100
    noise: float = 0.6
    classes: int = 2
    seed: int = 0


class Edit(NamedTuple):
    """One change: "add" (x, y, label), "move" (row, x, y), "label" (row, label), "erase" (row)."""

    action: str
    row: int = 0
    x: float = 0.0
    y: float = 0.0
    label: int = 0


@dataclass(frozen=True, eq=False)
class Scene:
    """Points of shape (n, 2) and their class numbers, which index `names`.

    `population` is where more such points come from. Fixed and edited scenes have none.
    """

    points: Floats
    labels: Ints
    bounds: Bounds
    names: tuple[str, ...] = CLASS_NAMES
    axes: tuple[str, str] = ("x", "y")
    population: Population | None = None

    def __len__(self) -> int:
        return len(self.points)

    @property
    def classes(self) -> tuple[str, ...]:
        """The names up to the highest class that any point has."""
        return self.names[: self.labels.max() + 1]

    def explain(
        self, query: Floats, k: int, metric: Metric = EUCLIDEAN, rule: VoteRule = MAJORITY
    ) -> Explanation:
        """Return the vote at one position. Its labels are class names."""
        found = rank_all(self.points, query, metric)
        return explain_vote(found, k, self.labels, np.array(self.names), rule)

    def row_at(self, x: float, y: float, reach: float) -> int | None:
        """Return the row of the point nearest to a position, if it lies within `reach`."""
        distances, rows = rank_all(self.points, np.array([x, y]), EUCLIDEAN)
        return int(rows[0, 0]) if distances[0, 0] <= reach else None

    def edited(self, edits: Iterable[Edit]) -> "Scene":
        """Return the scene after the edits, in order. Rows close up after an erase."""
        before = list(zip(*self.points.T.tolist(), self.labels.tolist(), strict=True))
        rows = before.copy()
        for edit in edits:
            self._apply(edit, rows)
        if rows == before:
            return self
        table = np.array(rows)
        return replace(self, points=table[:, :2], labels=table[:, 2].astype(int), population=None)

    def _apply(self, edit: Edit, rows: list[tuple[float, ...]]) -> None:
        if not 0 <= edit.label < len(self.names):
            raise ValueError(f"There is no class number {edit.label}.")
        if not 0 <= edit.row < len(rows):
            raise ValueError(f"There is no row {edit.row} among {len(rows)} points.")
        if not np.isfinite([edit.x, edit.y]).all():
            raise ValueError(f"({edit.x}, {edit.y}) is not a position.")
        match edit.action:
            case "add" if len(rows) >= MAX_POINTS:
                raise ValueError(f"A scene holds at most {MAX_POINTS:,} points.")
            case "add":
                rows.append((*self.bounds.clip(edit.x, edit.y), edit.label))
            case "move":
                rows[edit.row] = (*self.bounds.clip(edit.x, edit.y), rows[edit.row][2])
            case "label":
                rows[edit.row] = (*rows[edit.row][:2], edit.label)
            case "erase" if len(rows) == 1:
                raise ValueError("The last point stays: kNN needs at least one neighbor.")
            case "erase":
                del rows[edit.row]
            case _:
                raise ValueError(f"{edit.action!r} is not an edit.")


def make_scene(recipe: Recipe) -> Scene:
    """Return the points that a recipe names.

    >>> make_scene(Recipe("grid")).explain(np.array([2.5, 2.7]), k=2).prediction
    'B'
    """
    if recipe.data == "grid":
        grid = np.array([(x, y) for x in (1.0, 2.0, 3.0) for y in (1.0, 2.0, 3.0)])
        return Scene(grid, np.array([0, 0, 0, 0, 1, 1, 1, 1, 1]), frame(grid, margin=0.25))
    if recipe.data == "iris":
        iris = load_iris()
        names = (*iris.target_names.tolist(), *CLASS_NAMES[3:])
        sepals = iris.data[:, :2]
        return Scene(sepals, iris.target, frame(sepals), names, tuple(iris.feature_names[:2]))
    population = Population(recipe.data, recipe.noise, recipe.classes)
    points, labels = population.sample(recipe.n, recipe.seed)
    # Whole steps around the origin keep the window still while a slider moves.
    corner = np.ceil(2 * np.abs(points).max(axis=0)) / 2
    bounds = frame(np.array([-corner, corner]), margin=0.02)
    return Scene(points, labels, bounds, population=population)
