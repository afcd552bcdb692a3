"""What a user can set on Lab."""

from knn_explorer.plane.settings import SCENE, check_edits
from knn_explorer.state.pages import Page
from knn_explorer.state.settings import Choice

OWNER = "lab"

TASK = Choice(OWNER, "task", "Task", "plane", {"plane": "2D points", "mnist": "MNIST"})

PAGE = Page(OWNER, (TASK, *SCENE), check=check_edits)
