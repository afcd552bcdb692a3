"""Limits: where pixel distance fails, and what does better."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.limits import accuracy, distort, same_distance
from knn_explorer.views.limits.settings import PAGE

match start_page(PAGE).view:
    case "distort":
        distort.show()
    case "accuracy":
        accuracy.show()
    case "same":
        same_distance.show()
