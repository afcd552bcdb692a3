"""Limits: where pixel distance fails, and what does better."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.limits import distorting, ladder
from knn_explorer.views.limits.settings import PAGE

match start_page(PAGE).view:
    case "distort":
        distorting.show_live()
    case "accuracy":
        ladder.show_accuracy()
    case "same":
        distorting.show_same_distance()
    case "ladder":
        ladder.show_errors()
