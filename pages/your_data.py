"""Your data: from a spreadsheet to an honest kNN result."""

import streamlit as st

from knn_core.tables.scoring import MAX_K
from knn_explorer.ui import controls
from knn_explorer.ui.frame import start_page
from knn_explorer.views.your_data import (
    choices,
    columns_view,
    neighbors_view,
    predict_view,
    scaling_view,
    score_view,
    wording,
)
from knn_explorer.views.your_data.study import study_of
from knn_explorer.views.your_data.uploads import inbox

WITH_K = {
    "neighbors": neighbors_view.show,
    "score": score_view.show,
    "predict": predict_view.show,
}

header = start_page(choices.PAGE)
bar, status = controls.bar(), st.container(gap=None)

actions = header.actions.container(horizontal=True, width="content")
with status:
    if inbox(choices.UPLOAD).panel(header.actions):
        choices.TABLE.set(choices.UPLOAD)

plan = choices.plan()
with status:
    study = study_of(plan)
    if study:
        choices.propose_k(study.result.k)
        wording.show_summary(study)
with bar:
    choices.main_controls()
    if header.view in WITH_K:
        k = controls.slider(choices.K, study.split.max_k if study else MAX_K)
    else:
        st.space("stretch")
    choices.more_controls()

if study and header.view == "score":
    with actions:
        score_view.code_buttons(study)
if header.view == "columns":
    columns_view.show(plan, study)
elif study and header.view == "scaling":
    scaling_view.show(study)
elif study:
    WITH_K[header.view](study, k)
