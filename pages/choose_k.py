"""Choose k: error against k, and why the best k is neither small nor large."""

from knn_explorer.plane.settings import EDITS
from knn_explorer.ui.frame import start_page
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.choose_k import bayes, curves, variance
from knn_explorer.views.choose_k.script import choose_k_script
from knn_explorer.views.choose_k.settings import PAGE

view, actions = start_page(PAGE)
match view:
    case "curves":
        with actions:
            show_the_code(choose_k_script, "choose_k.py")
        curves.show()
    case "variance":
        variance.show()
    case "bayes":
        bayes.show()
EDITS.offer_undo()
