"""Neighbors: kNN on a plane."""

from knn_explorer.plane.settings import (
    EDITS,
)
from knn_explorer.ui.frame import start_page
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.neighbors import explore, quiz, regression, scale, steps
from knn_explorer.views.neighbors.script import neighbors_script
from knn_explorer.views.neighbors.settings import PAGE

view, actions = start_page(PAGE)
match view:
    case "explore":
        with actions:
            show_the_code(neighbors_script, "neighbors.py")
        explore.show()
    case "steps":
        steps.show()
    case "scale":
        scale.show()
    case "regression":
        regression.show()
    case "quiz":
        quiz.show()
if view not in ("explore", "regression"):
    EDITS.offer_undo()
