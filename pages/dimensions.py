"""Dimensions: how "near" loses its meaning, and why images escape that."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.dimensions import curse
from knn_explorer.views.dimensions.settings import PAGE

match start_page(PAGE).view:
    case "distances":
        curse.show_distances()
    case "cube":
        curse.show_cube()
    case "noise":
        curse.show_noise()
    case "mnist":
        curse.show_mnist()
