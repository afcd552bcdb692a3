"""Lab: write your own kNN, and have its answers checked."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.lab import check
from knn_explorer.views.lab.settings import PAGE

start_page(PAGE)
check.show()
