"""Neighbors: kNN on a plane."""

from knn_explorer.state.settings import NEIGHBORS_VIEW
from knn_explorer.ui.frame import start_page
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.view_scripts import neighbors_script
from knn_explorer.views.lab import check
from knn_explorer.views.neighbors import explore, quiz, regression, scale, steps

view, actions = start_page("neighbors", NEIGHBORS_VIEW)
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
    case "check":
        check.show_plane()
