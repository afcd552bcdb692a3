"""Draw: write a number, and see which digits it resembles."""

from knn_explorer.ui.frame import start_page
from knn_explorer.views.draw import screen
from knn_explorer.views.draw.settings import PAGE

start_page(PAGE)
screen.show()
