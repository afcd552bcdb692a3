"""What a user can set on the Room page."""

from knn_explorer.state.pages import Page
from knn_explorer.state.settings import Choice

_TITLES = {"invite": "Invite", "digits": "Class digits", "results": "Results"}
SECTION = Choice("room", "view", "Section", "invite", _TITLES, is_place=True)

PAGE = Page("room", (SECTION,))
