"""The 2D scene and its model, which Neighbors and Choose k share."""

from typing import Any

from knn_core.datasets.shapes import SHAPES
from knn_core.plane.scene import CLASS_NAMES, DATASETS, MAX_POINTS, Recipe
from knn_explorer.plane.edit_history import EditList
from knn_explorer.state.model import MetricSettings, VoteSettings, k_setting
from knn_explorer.state.settings import Choice, Number, Position, Setting

OWNER = "scene"
VERSION_1_DATA = {"data": "moons", "n": "100", "noise": "0.6"}
"""What a link of version 1 means when it leaves these out."""


def recipe(data: str | None = None) -> Recipe:
    """Return the recipe of this user's 2D data, or of other `data` at this user's settings."""
    data = data or DATA.value
    if data not in SHAPES:
        return Recipe(data)
    return Recipe(data, SIZE.value, NOISE.value, CLASSES.value, SEED.value)


def check_edits() -> list[str]:
    """Drop a link's edits if they do not fit the scene's data, and say so."""
    return EDITS.check_against(recipe())


K = k_setting(OWNER, MAX_POINTS)
METRIC = MetricSettings(OWNER)
VOTE = VoteSettings(OWNER)

_DATA_TITLES = {name: name.title() for name in DATASETS} | {"grid": "3×3 grid", "xor": "XOR"}
# On these defaults, the error against k is a plain U, with its bottom near the middle.
DATA = Choice(OWNER, "data", "Data", "circles", _DATA_TITLES)
SIZE = Number(OWNER, "n", "Points", 200, 10, MAX_POINTS)
NOISE = Number(OWNER, "noise", "Noise", 1.0, 0.0, 1.5, 0.05)
CLASSES = Number(OWNER, "classes", "Classes", 2, 2, len(CLASS_NAMES))
SEED = VOTE.seed  # One seed serves the data, the folds, the questions and random ties.
EDITS = EditList(
    OWNER,
    "edits",
    "Editing tools",
    (),
    (DATA, SIZE, NOISE, CLASSES, SEED),
    scope=lambda: "_".join(map(str, recipe())),
)
QUERY = Position(OWNER, "query", "Query", None, scope=lambda: DATA.value, has_control=False)

SCENE: tuple[Setting[Any], ...] = (DATA, SIZE, NOISE, CLASSES, *VOTE.all, EDITS, K, *METRIC.all)
"""In the order in which a link is read."""
