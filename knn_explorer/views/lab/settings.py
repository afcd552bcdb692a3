"""What a user can set on Lab."""

from dataclasses import replace
from typing import Any

from knn_core.datasets.shapes import SHAPES
from knn_core.plane.scene import MAX_POINTS, Recipe
from knn_explorer.plane import settings as shared
from knn_explorer.plane.edit_history import EditList
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Page
from knn_explorer.state.settings import Choice, Setting

OWNER = "lab"

TASK = Choice(OWNER, "task", "Task", "plane", {"plane": "2D points", "mnist": "MNIST"})
K = k_setting(OWNER, MAX_POINTS)

# The choices of the Neighbors page, but with values of their own: playing there changes no task.
# The defaults are those of version 1, whose links arrive here without them.
DATA = replace(shared.DATA, owner=OWNER, default="moons")
SIZE = replace(shared.SIZE, owner=OWNER, default=100)
NOISE = replace(shared.NOISE, owner=OWNER, default=0.6)
CLASSES = replace(shared.CLASSES, owner=OWNER)
SEED = replace(shared.SEED, owner=OWNER)
RECIPE: tuple[Setting[Any], ...] = (DATA, SIZE, NOISE, CLASSES, SEED)


def recipe() -> Recipe:
    """Return the recipe of the 2D task's points."""
    if DATA.value not in SHAPES:
        return Recipe(DATA.value)
    return Recipe(DATA.value, SIZE.value, NOISE.value, CLASSES.value, SEED.value)


EDITS = EditList(
    OWNER,
    "edits",
    "Edits",
    (),
    RECIPE,
    scope=lambda: "_".join(map(str, recipe())),
    has_control=False,
)


PAGE = Page(OWNER, (TASK, *RECIPE, EDITS, K), check=lambda: EDITS.check_against(recipe()))
