"""Lab: write your own kNN, and have its answers checked."""

from knn_explorer.ui import controls
from knn_explorer.ui.frame import start_page
from knn_explorer.views.lab import check
from knn_explorer.views.lab.settings import PAGE, TASK

start_page(PAGE)
if controls.buttons(TASK) == "plane":
    check.show_plane()
else:
    check.show_mnist()
