"""Score: the curve that chooses k, and how the rows that were held back did."""

import numpy as np
import streamlit as st

from knn_core.evaluation import confusion
from knn_core.tables.export import split_table
from knn_core.tables.notes import count
from knn_core.tables.scoring import baseline, class_scores, r_squared
from knn_explorer.ui import charts
from knn_explorer.ui.components.matrix import matrix
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import ACCENT, NEUTRAL
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.your_data import wording
from knn_explorer.views.your_data.choices import WEIGHTS
from knn_explorer.views.your_data.downloads import csv_button, show_table
from knn_explorer.views.your_data.script import TABLE_FILE, score_script
from knn_explorer.views.your_data.study import Study

_MAX_DOTS = 2_000


def show(study: Study, k: int) -> None:
    picture, answer = picture_and_answer()
    with picture:
        _curve(study, k)
    with answer:
        _verdict(study)
        (_errors if study.dataset.regression else _mistakes)(study)
        try_this("Change the seed of the split, under More. How much of the score was luck?")


def code_buttons(study: Study) -> None:
    """Offer the script that reproduces the score, and the table that it reads."""
    show_the_code(lambda: score_script(study, WEIGHTS.value), "knn_score.py")
    csv_button("Table for the code", TABLE_FILE, lambda: split_table(study.dataset, study.split))


def _curve(study: Study, k: int) -> None:
    dataset, split, result = study.dataset, study.split, study.result
    guess = "Always the mean" if dataset.regression else "Always the majority"
    ks = np.arange(1, split.max_k + 1)
    floor = np.full(len(ks), abs(baseline(dataset, split.folds)))
    traces = [
        *wording.curve(dataset, "Cross-validation", result.validation, ACCENT),
        charts.line(guess, ks, floor, NEUTRAL, "dash"),
        charts.line("", [k], [abs(result.validation.mean[k - 1])], ACCENT, dots=True)
        | {"marker": {"size": 14}, "hoverinfo": "skip"},
    ]
    low, high = (f(np.r_[floor, abs(result.validation.scores.ravel())]) for f in (np.min, np.max))
    room = 0.12 * (high - low or 0.1)  # For the label under the lowest line.
    wording.show_curves(
        dataset,
        traces,
        [low - room, high + room / 4],
        key="table-curve",
        marks={f"best k = {result.k}": result.k},
        height=420,
    )
    rows = f"{len(split.train):,} training rows"
    if split.scored < len(split.train):
        rows = f"a random sample of {split.scored:,} of the {rows} (all serve as neighbors)"
    st.caption(
        f"At k = {k}, the {wording.score_name(dataset)} is "
        f"{wording.score(dataset, result.validation.mean[k - 1])} over {len(split.folds)} folds "
        f"of {rows}. The band is their standard deviation."
    )


def _verdict(study: Study) -> None:
    dataset, split, result = study.dataset, study.split, study.result
    truth, score = dataset.y[split.test], wording.score(dataset, result.score)
    floor = wording.score(dataset, baseline(dataset, [(split.train, split.test)]))
    rows = count(len(truth), "test row")
    if dataset.regression:
        r2 = r_squared(truth, result.predicted)
        explained = "" if r2 is None else f", and R² is {r2:.2f}"
        text = f"On {rows}, the mean absolute error is {score}{explained}."
        beside = f"Always guessing the mean is off by {floor}."
    else:
        text = f"{np.sum(truth == result.predicted):,} of {rows} right: {score}."
        beside = f"Always guessing the majority gets {floor}."
    note = f"{beside} This is at k = {result.k}, which was chosen without these rows."
    statement("verdict", text, note)


def _mistakes(study: Study) -> None:
    truth, names = study.dataset.y[study.split.test], study.dataset.class_names
    matrix("table-matrix", confusion(truth, study.result.predicted, len(names)), names)
    share = st.column_config.NumberColumn(format="%.2f")
    show_table(
        class_scores(truth, study.result.predicted, names),
        column_config=dict.fromkeys(("precision", "recall", "F1"), share),
        alt="Precision, recall and F1 of each class on the test rows.",
    )


def _errors(study: Study) -> None:
    step = -(-len(study.split.test) // _MAX_DOTS)
    truth, predicted = study.dataset.y[study.split.test][::step], study.result.predicted[::step]
    ends = [truth.min(), truth.max()]
    dots = {"color": ACCENT, "size": 7, "opacity": 0.6}
    name = "Test rows" if step == 1 else f"One test row in {step}"
    charts.show(
        [
            charts.trace("scatter", name, truth, predicted, mode="markers", marker=dots),
            charts.line("Exactly right", ends, ends, NEUTRAL, "dash"),
        ],
        "Actual",
        "Predicted",
        key="table-errors",
        alt="Predicted against actual values of the test rows.",
        height=300,
        hovermode="closest",
    )
