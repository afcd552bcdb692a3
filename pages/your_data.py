"""Your data: from a spreadsheet to an honest kNN result."""

import streamlit as st

from knn_explorer.ui import controls
from knn_explorer.ui.frame import start_page
from knn_explorer.views.your_data import columns, first_table, tabs, widgets, wording
from knn_explorer.views.your_data.plan import plan_of
from knn_explorer.views.your_data.settings import PAGE
from knn_explorer.views.your_data.study import dataset_of, proposal_of

view, actions = start_page(PAGE)
first_table.upload_panel(actions)
bar, status = controls.bar("table-bar"), st.container(gap=None)
with bar:
    first_table.table_control()

if source := first_table.current():
    with status:
        proposal = proposal_of(source)
        plan = plan_of(source, proposal) if proposal else None
        dataset = dataset_of(source, plan) if plan else None
    is_confirmed = first_table.is_confirmed(source)
    if is_confirmed:
        with bar:
            columns.toggle_button()
            if proposal:
                widgets.more(proposal)
    with st.container():
        if columns.is_open() or not is_confirmed:
            columns.show(source, proposal, dataset)
    if is_confirmed and proposal and plan and dataset:
        with status:
            wording.show_summary(source, proposal, dataset)
        tabs.show(view, source, plan, dataset, actions)
