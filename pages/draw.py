"""Draw: write a digit, and see which digits it resembles."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.draw import drawing
from knn_explorer.views.draw.settings import PAGE

start_page(PAGE)
drawing.show()
