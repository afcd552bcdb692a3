"""What every tab starts from: the second file, if one is needed, and the validated k."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.tables.dataset import Dataset
from knn_core.tables.queries import other_rows, with_test_file
from knn_explorer.views.your_data import neighbors, predict, score, second_file, testing
from knn_explorer.views.your_data.plan import Plan
from knn_explorer.views.your_data.settings import ROWS
from knn_explorer.views.your_data.source import Source
from knn_explorer.views.your_data.study import forget_model, study_of

_NO_TARGET = "With no column to predict, there is only **Neighbors**. Choose one under **Columns**."


def show(view: str, source: Source, plan: Plan, dataset: Dataset, actions: DeltaGenerator) -> None:
    """Draw the open tab."""
    if dataset.target is None:
        if view == "neighbors":
            neighbors.show(source, plan)
        else:
            st.info(_NO_TARGET)
        return

    tests_on_file, study = plan.testing.test is None, None
    with st.container(key="table-status"):
        check = with_test_file if tests_on_file else other_rows
        if second_file.collect(source.table, partial(check, dataset)) and view == "predict":
            ROWS.set("file")
        second = second_file.current() if tests_on_file else None
        if tests_on_file and second is None:
            st.info(f"The test rows come from a second file. {second_file.missing_notice()}")
        else:
            study = study_of(source, plan, dataset, second)

    if view == "score":
        forget_model()
        score.show(source, dataset, study, actions)
    elif study is None:
        if tests_on_file and second is None:
            testing.test_row_controls(source)
    elif view == "neighbors":
        neighbors.show(source, plan)
    else:
        predict.show(dataset, study)
