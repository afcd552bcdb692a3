"""kNN Explorer. Start it with `streamlit run app.py`."""

from knn_explorer.ui.frame import run_app
from knn_explorer.views.home import start

run_app(start.show)
