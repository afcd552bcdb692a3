"""What the course adds to every page: the lesson bar, "Why?" and Teach."""

from knn_explorer.course import bar, classroom, progress
from knn_explorer.course.teach import teach_button
from knn_explorer.course.why import why_button
from knn_explorer.state.pages import Page
from knn_explorer.ui.frame import Layer


def _buttons(page: Page) -> None:
    why_button(page)
    teach_button(page)


COURSE = Layer(
    (progress.STOP, progress.REVEALED, classroom.CODE, progress.PRESENTING),
    bar.above_title,
    _buttons,
)
