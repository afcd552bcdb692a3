"""Score: the curve that chooses k, and how the test rows do at the k on the slider."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.tables import measures
from knn_core.tables.dataset import Dataset
from knn_core.tables.export import split_table
from knn_core.tables.notes import count, quote
from knn_core.tables.rivals import row_step
from knn_core.tables.scoring import Result
from knn_explorer.ui import controls
from knn_explorer.ui.components.matrix import matrix
from knn_explorer.ui.components.verdict import Said, statement
from knn_explorer.ui.frame import live, picture_and_answer, try_this
from knn_explorer.ui.percent import percent
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.ui.text import as_sentence
from knn_explorer.views.your_data import scaling, score_charts, settings, testing, widgets, wording
from knn_explorer.views.your_data.downloads import csv_button, show_table
from knn_explorer.views.your_data.plan import Plan
from knn_explorer.views.your_data.script import TABLE_FILE, as_notebook, score_script
from knn_explorer.views.your_data.source import Source
from knn_explorer.views.your_data.study import Study, asked_again, rivals_of

_MOST_CLASSES_AHEAD = 12  # Past this, a matrix for every k is over 20 kB to send.


def show(source: Source, dataset: Dataset, study: Study | None, actions: DeltaGenerator) -> None:
    """Draw the tab. Without a study it still offers the test rows, which may be what to mend."""
    top = st.container()
    choices, comparison = picture_and_answer()
    with choices:
        testing.test_row_controls(source)
        testing.score_controls(source, dataset, study)
        if study:
            st.caption(as_sentence(_method(study)))
            if study.trial.second:
                wording.show_notes(study.trial.dataset.table.notes)
        try_this("Change the seed of the split, under More. How much of the score was luck?")
    if study is None:
        return
    with comparison:
        rivals = rivals_of(study) or {}
        if rivals:
            _compare(study, rivals)
    with top:
        _at_k(source, study.plan, rivals)
    with actions:
        show_the_code(lambda: _script(study), "knn_score.py", lambda: _more_downloads(study))


@live
def _at_k(source: Source, plan: Plan, rivals: dict[str, Result]) -> None:
    with st.container(key="table-model"):
        _, study = asked_again(source, plan)
    if study is None:
        return
    dataset, ks = study.trial.dataset, range(1, study.trial.split.max_k + 1)
    picture, answer = picture_and_answer()
    with answer:
        k = widgets.k_slider(study)
        sentence = st.container()
        if (
            len(dataset.classes) == 2
            and int(controls.scale(settings.THRESHOLD)) != study.result.threshold
        ):
            st.rerun()  # The threshold also moves the validated k, and the rivals.
        if dataset.regression:
            score_charts.predicted_against_actual(study, k)
        else:
            is_small = len(dataset.classes) <= _MOST_CLASSES_AHEAD
            by_k = {each: study.result.matrix(each) for each in ks} if is_small else None
            matrix("table-matrix", study.result.matrix(k), dataset.class_names, counts_by_k=by_k)
            _scores_by_class(study, k)
    with picture:
        chart = st.container()
        offered = ["k", "scaling", "roc"] if study.result.test.rocs else ["k", "scaling"]
        shown = controls.buttons(settings.CHART, offered, labelled=False)
        with chart:
            if shown == "scaling":
                scaling.show(study)
            elif shown == "roc":
                score_charts.roc(study, k, rivals)
            else:
                score_charts.by_k(study, k, rivals)
    with sentence:
        said = {each: Said(_sentence(study, each), _note(study, each)) for each in ks}
        statement("verdict", said[k].text, said[k].note, ahead=(settings.K.key, said))


def _sentence(study: Study, k: int) -> str:
    result, dataset = study.result, study.trial.dataset
    rows = count(len(study.trial.split.test), "test row")
    score = wording.score(result.measure, result.test_scores()[k - 1])
    if dataset.regression:
        r_squared = result.test_scores(measures.R2)[k - 1]
        explained = "" if np.isnan(r_squared) else f", and R² is {r_squared:.2f}"
        return f"On {rows}, the {result.measure} is {score}{explained}."
    right = f"{result.matrix(k).trace():,} of {rows} right"
    if result.measure == measures.ACCURACY:
        return f"{right}: {score}."
    return f"{wording.capitalized(result.measure)} {score}, with {right}."


def _note(study: Study, k: int) -> str:
    result, dataset = study.result, study.trial.dataset
    chosen = f"Cross-validation chose k\xa0=\xa0{result.k}."
    if len(dataset.classes) != 2:
        return chosen
    counts, positive = result.matrix(k), dataset.positive
    name = quote(dataset.class_names[positive])
    found, called, actual = (
        counts[positive, positive],
        counts[:, positive].sum(),
        counts[positive].sum(),
    )
    if not called:
        return f"No row is called {name}, so it finds none of {actual:,}. {chosen}"
    recall = f", recall {percent(found / actual, 1)}" if actual else ""
    return (
        f"{found:,} of the {called:,} called {name} are right: precision "
        f"{percent(found / called, 1)}{recall}. {chosen}"
    )


def _scores_by_class(study: Study, k: int) -> None:
    with st.expander("Precision, recall and F1 by class", key="classes", on_change="rerun") as box:
        if box.open:
            share = st.column_config.NumberColumn(format="%.2f")
            show_table(
                measures.class_scores(study.result.matrix(k), study.trial.dataset.class_names),
                column_config=dict.fromkeys(("precision", "recall", "F1"), share),
                alt="Precision, recall and F1 of each class on the test rows.",
            )


def _compare(study: Study, rivals: dict[str, Result]) -> None:
    result, trial = study.result, study.trial
    models = {
        f"kNN, k = {result.k}": result,
        **rivals,
        score_charts.guess_name(trial.dataset): study.judged(trial.guess),
    }
    lines = [
        f"| {wording.capitalized(result.measure)} | Folds | Test rows |",
        "| --- | --: | --: |",
    ]
    for name, each in models.items():
        scores = each.validation.mean[each.k - 1], each.score
        lines.append(f"| {name} | {' | '.join(wording.score(each.measure, s) for s in scores)} |")
    st.markdown("\n".join(lines))
    if (step := row_step(trial.dataset, trial.split)) > 1:
        st.caption(f"To save time, the linear model and the tree learn from one row in {step}.")


def _method(study: Study) -> str:
    trial, split = study.trial, study.trial.split
    test = f"the rows of {quote(trial.second.name)}" if trial.second else study.plan.testing.test
    rows = f"the other {len(split.train):,} rows"
    if split.scored < len(split.train):
        rows = f"a random {split.scored:,} of {rows} (all serve as neighbors)"
    text = (
        f"Tested on {test}. Cross-validation on {rows} chooses k, in {len(split.folds)} folds. "
        "Picking k by the test score instead would flatter it."
    )
    if settings.MEASURES[trial.proposed_measure] == measures.BALANCED:
        text += (
            " The classes are uneven, so plain accuracy rewards ignoring the small ones. Balanced "
            "accuracy is the mean of each class’s share of right answers."
        )
    return text


def _script(study: Study) -> str:
    return score_script(study, widgets.k_of(study), settings.WEIGHTS.value)


def _more_downloads(study: Study) -> None:
    notebook = as_notebook(_script(study))
    kind = "application/x-ipynb+json"
    st.download_button("As a notebook", notebook, "knn_score.ipynb", kind, on_click="ignore")
    trial = study.trial
    csv_button("Table for the code", TABLE_FILE, lambda: split_table(trial.dataset, trial.split))
