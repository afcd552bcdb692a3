"""Neighbors: kNN on a plane."""

from knn_explorer.plane.settings import EDITS
from knn_explorer.ui.frame import start_page
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.neighbors import explore, quiz, regression, scale, steps
from knn_explorer.views.neighbors.script import neighbors_script
from knn_explorer.views.neighbors.settings import PAGE, QUIZ

view, actions = start_page(PAGE)
match view:
    case "explore" if QUIZ.value:
        quiz.show()
        EDITS.offer_undo()
    case "explore":
        with actions:
            show_the_code(neighbors_script, "neighbors.py")
        explore.show()
    case "steps":
        steps.show()
        EDITS.offer_undo()
    case "scale":
        scale.show()
        EDITS.offer_undo()
    case "regression":
        regression.show()
