"""What the teacher takes home, and the end of the room."""

from collections import Counter
from io import BytesIO

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.tables.export import safe_csv
from knn_explorer.course import classroom
from knn_explorer.server.rooms import Room
from knn_explorer.views.room.digits import as_arrays


def show(room: Room) -> None:
    table = tallies(room)
    if table.empty:
        st.markdown("Nobody has guessed yet.")
    else:
        st.dataframe(table, hide_index=True, alt="How many students gave each guess")
    with st.container(horizontal=True):
        downloads = {
            "Download the tallies": (lambda: safe_csv(tallies(room)), "tallies.csv"),
            "Download the digits": (lambda: digits_file(room), "class-digits.npz"),
        }
        for label, (make, name) in downloads.items():
            st.download_button(label, make, name, on_click="ignore", icon=":material/download:")
        with st.popover("Close the room", icon=":material/logout:"):
            st.markdown("Its guesses and digits are then gone for good.")
            st.button("Close it", type="primary", on_click=classroom.leave)


def tallies(room: Room) -> pd.DataFrame:
    """Return a row for each guess at each stop. No row says who guessed."""
    rows = []
    for poll in room.polls():
        counts = Counter(dict.fromkeys(poll.stop.choices, 0))
        counts.update(poll.guesses.values())
        for guess, students in counts.items():
            shown = f"({guess.replace('_', ', ')})" if poll.stop.guess_with == "query" else guess
            rows.append((poll.stop.question, shown, students))
    return pd.DataFrame(rows, columns=["Question", "Guess", "Students"])


def digits_file(room: Room) -> bytes:
    """Return the accepted digits as a NumPy archive of `images`, `labels` and `writers`."""
    images, labels, writers = as_arrays([each for each in room.drawings() if each.is_accepted])
    file = BytesIO()
    np.savez_compressed(file, images=images, labels=labels, writers=writers)
    return file.getvalue()
