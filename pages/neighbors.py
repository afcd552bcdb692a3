"""Neighbors: kNN on a plane."""

from knn_explorer.settings import NEIGHBORS_VIEW
from knn_explorer.shell import start_page
from knn_explorer.views import explore

header = start_page("neighbors", NEIGHBORS_VIEW)
explore.show()
