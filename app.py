"""kNN Explorer. Start it with `streamlit run app.py`."""

import streamlit as st

from knn_explorer.shell import run_app


def home() -> None:
    st.title("kNN Explorer")


run_app(home)
