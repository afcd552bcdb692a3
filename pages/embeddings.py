"""Embeddings: the same search and the same vote, in two representations."""

from knn_explorer.state.pages import Page
from knn_explorer.ui.frame import start_page

start_page(Page("embeddings"))
