"""MNIST: every test image with its prediction, and the neighbors behind it."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.mnist import confusion, cost, gallery
from knn_explorer.views.mnist.script import offer_script
from knn_explorer.views.mnist.settings import PAGE, SPLIT

view, actions = start_page(PAGE)
match view:
    case "gallery":
        open_row = gallery.show()
        with actions:
            offer_script(open_row, is_training=SPLIT.value == "train")
    case "confusion":
        open_row = confusion.show()
        with actions:
            offer_script(open_row, is_training=False)
    case "cost":
        cost.show()
