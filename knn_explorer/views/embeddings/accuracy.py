"""One side's accuracy on held-out examples, at the chosen k and at every other."""

import numpy as np
import streamlit as st

from knn_core.embeddings.held_out import FOLDS, held_out_trial, lone_classes
from knn_core.tables.notes import count, quote, some
from knn_core.voting import VoteRule
from knn_explorer.server.memory import MB
from knn_explorer.state.session import remembered
from knn_explorer.ui.components.chart import Axis, Cursor, Series, chart
from knn_explorer.ui.palette import ACCENT, NEUTRAL
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import as_sentence
from knn_explorer.views.embeddings.examples import Examples, Side
from knn_explorer.views.embeddings.settings import MAX_K, K

_KEPT_TOGETHER = {
    "sentence": "Copies of a sentence stay on one side.",
    "photo": "Frames of one burst, and near-copies, stay on one side.",
}
_HOW_TO_ADD = {
    "sentence": "a second sentence",
    "photo": "a second burst or another photo, best in another place or light",
}


def show_accuracy(examples: Examples, side: Side, k: int, rule: VoteRule) -> None:
    """Draw the score, how it was measured, and its curve against k."""
    if not examples.classes:
        st.caption("Accuracy needs labels.")
        return
    lone = lone_classes(examples.labels, examples.groups)
    if len(lone):
        names = some([quote(examples.classes[number]) for number in lone])
        st.caption(as_sentence(f"Not scored: {names}. A class needs {_HOW_TO_ADD[examples.noun]}."))
    if np.isin(examples.labels, lone).all():
        return
    trial = examples.job(
        f"{side.name} folds",
        "Scoring held-out examples",
        lambda progress: held_out_trial(
            side.fold_search, examples.labels, examples.groups, MAX_K, progress
        ),
        needs=32 * MB + 2 * side.size,
    )
    if trial is None:
        return
    key = examples.noun, examples.key, rule
    curve = remembered(f"{side.name} curve", key, lambda: trial.accuracy(rule))
    k, scored = min(k, len(curve)), len(trial.truth)
    right = round(curve[k - 1] * scored)
    st.markdown(
        f"By {side.name}, **{percent(right / scored, 1)}** are right at k = {k}: "
        f"{right:,} of {count(scored, f'held-out {examples.noun}')}."
    )
    color = ACCENT if side.name == "embedding" else NEUTRAL
    ks = range(1, len(curve) + 1)
    chart(
        f"{side.name}-accuracy",
        [Series("", ks, curve, color, dots=True)],
        Axis("k"),
        Axis("Held-out accuracy", percent=True, low=0, high=1),
        alt=f"Held-out accuracy by {side.name} at each k",
        height=12,
        phone_height=10,
        cursor=Cursor(K.key, k, {each: each for each in ks}, reads=False),
    )
    commonest = np.bincount(trial.truth).max() / scored
    st.caption(
        f"The examples are split into up to {FOLDS} folds, and each is predicted from the others. "
        f"{_KEPT_TOGETHER[examples.noun]} "
        f"Always naming the commonest class gets {percent(commonest, 1)}."
    )
