"""The one table of settings. It drives the controls, the links and the scene files.

A link leaves out what is at its default, so the keys, names and defaults here are part of the
link format: changing one needs a new format version and a migration in `links.py`.
"""

from typing import Any

from knn_core.datasets.shapes import SHAPES
from knn_core.metrics import METRICS, Metric, get_metric
from knn_core.plane.scene import CLASS_NAMES, DATASETS, MAX_POINTS, Recipe
from knn_core.voting import VoteRule
from knn_explorer.setting_types import Choice, EditList, Flag, Number, Position, Setting

MAX_IMAGE_K = 50


def recipe() -> Recipe:
    """Return the recipe of this user's 2D data."""
    if DATA.value not in SHAPES:
        return Recipe(DATA.value)
    return Recipe(DATA.value, SIZE.value, NOISE.value, CLASSES.value, SEED.value)


def metric() -> Metric:
    """Return this user's metric."""
    return get_metric(METRIC.value, POWER.value)


def vote_rule() -> VoteRule:
    """Return this user's weights and tie rule."""
    return VoteRule(WEIGHTS.value, TIES.value, SEED.value)


def _tabs(**titles: str) -> Choice:
    return Choice("view", "View", next(iter(titles)), titles)


# The model
K = Number("k", "k (neighbors)", 5, 1, MAX_POINTS)
METRIC = Choice("metric", "Metric", "euclidean", {name: name.title() for name in METRICS})
POWER = Number("p", "Minkowski p", 3.0, 0.5, 8.0, 0.25)
WEIGHTS = Choice("weights", "Weights", "uniform", {"uniform": "Uniform", "distance": "By distance"})
TIES = Choice(
    "ties",
    "Tie rule",
    "lowest",
    {
        "lowest": "Lowest label",
        "nearest": "Nearest neighbor",
        "shrink": "Shrink k",
        "random": "Seeded random",
    },
)

# 2D data
DATA = Choice(
    "data",
    "Data",
    "moons",
    {name: name.title() for name in DATASETS} | {"grid": "3×3 grid", "xor": "XOR"},
)
SIZE = Number("n", "Points", 100, 10, MAX_POINTS)
NOISE = Number("noise", "Noise", 0.5, 0.0, 1.5, 0.05)
CLASSES = Number("classes", "Classes", 2, 2, len(CLASS_NAMES))
SEED = Number("seed", "Seed", 0, 0, 999_999)
EDITS = EditList("edits", "Editing tools", (), scope=recipe)
QUERY = Position("query", "Query", None, scope=lambda: DATA.value)

# Lessons on the plane
STEP = Number("step", "Step", 0, 0, 4)
STRETCH = Number("stretch", "Stretch x by", 4.0, 1.0, 10.0, 0.5)
STANDARDIZE = Flag("standardize", "Standardize", False)
CURVE_QUERY = Number("x", "Query", 4.0, 0.0, 10.0)
SMALL_K = Number("small", "Small k", 1, 1, 10)
LARGE_K = Number("large", "Large k", 25, 2, MAX_POINTS)

NEIGHBORS_VIEW = _tabs(
    explore="Explore",
    steps="Step by step",
    scale="Scale",
    regression="Regression",
    quiz="You predict",
    check="Check my kNN",
)

_SCENE: tuple[Setting[Any], ...] = (DATA, SIZE, NOISE, CLASSES, SEED, EDITS)
_MODEL: tuple[Setting[Any], ...] = (K, METRIC, POWER, WEIGHTS, TIES)

BY_PAGE: dict[str, tuple[Setting[Any], ...]] = {
    "neighbors": (NEIGHBORS_VIEW, *_SCENE, QUERY, *_MODEL, STEP, STRETCH, STANDARDIZE, CURVE_QUERY),
}
"""What a link to each page holds, in the order in which it is read."""
