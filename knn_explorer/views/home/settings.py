"""What a user can set on the home page."""

from knn_explorer.state.pages import HOME, Page
from knn_explorer.state.settings import tabs

PAGE = Page(HOME, tabs=tabs("home", course="Course", lesson="My lesson"))
