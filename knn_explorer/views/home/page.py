"""The home page."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.home import course, lesson
from knn_explorer.views.home.settings import PAGE


def show() -> None:
    if start_page(PAGE).view == "course":
        course.show()
    else:
        lesson.show()
