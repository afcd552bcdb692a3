"""Embeddings: the same search and the same vote, in two representations."""

from knn_explorer.ui import controls
from knn_explorer.ui.frame import start_page
from knn_explorer.views.embeddings import photos, sentences
from knn_explorer.views.embeddings.settings import PAGE, WEIGHTS

view, actions = start_page(PAGE)
with actions:
    controls.more(lambda: controls.buttons(WEIGHTS))
match view:
    case "sentences":
        sentences.show(actions)
    case "photos":
        photos.show(actions)
