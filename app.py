"""kNN Explorer. Start it with `streamlit run app.py`."""

from knn_explorer.course.layer import COURSE
from knn_explorer.ui.frame import run_app
from knn_explorer.views.home import page

run_app(page.show, [COURSE])
