"""Draw: write a digit, and see which digits it resembles."""

from knn_explorer.shell import start_page
from knn_explorer.views import drawing

start_page("draw")
drawing.show()
