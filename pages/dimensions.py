"""Dimensions: how "near" loses its meaning, and why images escape that."""

from knn_explorer.state.settings import DIMENSIONS_VIEW
from knn_explorer.ui.frame import start_page
from knn_explorer.views.dimensions import curse

match start_page("dimensions", DIMENSIONS_VIEW).view:
    case "distances":
        curse.show_distances()
    case "cube":
        curse.show_cube()
    case "noise":
        curse.show_noise()
    case "mnist":
        curse.show_mnist()
