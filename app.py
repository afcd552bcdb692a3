"""kNN Explorer. Start it with `streamlit run app.py`."""

from knn_explorer.shell import run_app
from knn_explorer.views import home

run_app(home.show)
