"""Dimensions: how "near" loses its meaning, and why images escape that."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.dimensions import distances, noise, why_mnist
from knn_explorer.views.dimensions.settings import PAGE

match start_page(PAGE).view:
    case "distances":
        distances.show()
    case "noise":
        noise.show()
    case "mnist":
        why_mnist.show()
