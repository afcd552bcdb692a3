"""MNIST: every test image with its prediction, and the neighbors behind it."""

from knn_explorer.ui.frame import start_page
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.mnist import browse, cost
from knn_explorer.views.mnist.script import mnist_script
from knn_explorer.views.mnist.settings import INDEX, PAGE, SETUP, SPLIT, VOTE, K

view, actions = start_page(PAGE)
if view in ("gallery", "confusion"):
    with actions:
        show_the_code(
            lambda: mnist_script(
                SETUP.value, VOTE.value, K.value, INDEX.value, SPLIT.value == "train"
            ),
            "mnist_knn.py",
        )
match view:
    case "gallery":
        browse.show_gallery()
    case "confusion":
        browse.show_confusion()
    case "cost":
        cost.show()
