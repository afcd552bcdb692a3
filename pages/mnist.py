"""MNIST: every test image with its prediction, and the neighbors behind it."""

from knn_explorer.state.settings import MNIST_VIEW
from knn_explorer.ui.frame import start_page
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.view_scripts import mnist_script
from knn_explorer.views.lab import check
from knn_explorer.views.mnist import browse, cost

view, actions = start_page("mnist", MNIST_VIEW)
if view in ("gallery", "confusion"):
    with actions:
        show_the_code(mnist_script, "mnist_knn.py")
match view:
    case "gallery":
        browse.show_gallery()
    case "confusion":
        browse.show_confusion()
    case "cost":
        cost.show()
    case "check":
        check.show_mnist()
