"""Choose k: accuracy against k, and why the best k is neither small nor large."""

from knn_explorer.scripts import show_the_code
from knn_explorer.settings import CHOOSE_K_VIEW
from knn_explorer.shell import start_page
from knn_explorer.view_scripts import choose_k_script
from knn_explorer.views import k_curves, variance

view, actions = start_page("choose_k", CHOOSE_K_VIEW)
match view:
    case "curves":
        with actions:
            show_the_code(choose_k_script, "choose_k.py")
        k_curves.show_curves()
    case "compare":
        k_curves.show_comparison()
    case "variance":
        variance.show_wobble()
    case "bayes":
        variance.show_bayes()
