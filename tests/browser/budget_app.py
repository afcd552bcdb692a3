"""A page for test_server.py, whose work and whose share of the memory end when a test says so."""

import time

import streamlit as st

from knn_explorer.server import jobs, memory, startup, uploads, users
from knn_explorer.server.budget import budget
from knn_explorer.server.memory import MB
from knn_explorer.state.session import session_value


def hold(progress):
    while True:
        progress(0.5)
        time.sleep(0.05)


def nearly_all():
    memory.release_library_code()  # The budget would, at a time of its own choosing.
    return budget().free() - 5 * MB


def fail():
    raise RuntimeError("a secret")


startup.set_up()
st.title("Budget")
files = session_value("files", list)
uploads.uploader("File", ["bin"], key="file", max_megabytes=50, on_upload=files.append)
st.text(f"Files: {[len(file.data) for file in files]}")
st.text(f"Departed: {len(users.departed())}")
st.button("Fail", on_click=fail)
st.button("Look")

if st.toggle("Fill the memory"):
    needs = session_value("needs", nearly_all)
    jobs.private("filler", 1, "Filling", hold, needs=needs)
else:
    jobs.forget("filler")
if megabytes := st.query_params.get("needs"):
    st.text(jobs.private("work", 1, "Working", lambda _: "Done", needs=int(megabytes) * MB))
