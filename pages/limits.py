"""Limits: where pixel distance fails, and what does better."""

from knn_explorer.state.settings import LIMITS_VIEW
from knn_explorer.ui.frame import start_page
from knn_explorer.views.limits import distorting, ladder

match start_page("limits", LIMITS_VIEW).view:
    case "distort":
        distorting.show_live()
    case "accuracy":
        ladder.show_accuracy()
    case "same":
        distorting.show_same_distance()
    case "ladder":
        ladder.show_errors()
