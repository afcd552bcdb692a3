"""A scikit-learn script, or notebook, that reproduces the Score tab from the cleaned table."""

import json
import re

import numpy as np

from knn_core.tables import measures, rivals
from knn_core.tables.dataset import Dataset
from knn_core.tables.export import unused_name
from knn_core.tables.space import SCALERS
from knn_explorer.ui.show_code import script
from knn_explorer.views.your_data.study import Study

TABLE_FILE = "knn_table.csv"

_READ = """
# Read the table. An apostrophe before text keeps a spreadsheet from running it as a formula.
names = [*NUMBERS, *TEXTS, TARGET, PART]
table = pd.read_csv(FILE, header=0, names=names, dtype=str, keep_default_na=False, na_values="")
for name in names:
    cells = table[name].str.removeprefix("'")
    table[name] = cells.astype(float) if name in {numbers} else cells
"""
_SHUFFLE = """
# Shuffle the rows, so that the file's order does not decide which of two equally near ones votes.
table = table.iloc[np.random.default_rng([SEED, 1]).permutation(len(table))]
"""
_SPLIT = """
# Split the rows as the app did: test rows, and folds of the training rows.
X, y, part = table[NUMBERS + TEXTS], {y}, table[PART]
train, test = np.flatnonzero(part != "test"), np.flatnonzero(part == "test")
folds = []
for number in range(1, FOLDS + 1):
    in_fold = part.isin([f"fold {{number}}", f"fold {{number}}, unscored"])
    folds.append((train[~in_fold.iloc[train]], np.flatnonzero(part == f"fold {{number}}")))
"""
_PREPARE = """

# Fill blanks, scale the numbers and encode the text, as learned from the training rows alone.
def prepare(scaler):
    numbers = make_pipeline(SimpleImputer(keep_empty_features=True), scaler)
    texts = make_pipeline(
        SimpleImputer(strategy="most_frequent", keep_empty_features=True),
        OneHotEncoder(categories=CATEGORIES, drop="if_binary", sparse_output=False),
    )
    return make_column_transformer((numbers, NUMBERS), (texts, TEXTS))
"""
_PREPARE_NUMBERS = """

# Fill blanks and scale the numbers, as learned from the training rows alone.
def prepare(scaler):
    return make_pipeline(SimpleImputer(keep_empty_features=True), scaler)
"""
_PLAIN_KNN = """

# Build kNN.
knn = make_pipeline(prepare({scaler}), {estimator}(K, weights=WEIGHTS, p={p}, algorithm="kd_tree"))
"""
_ORDERED_KNN = """

# Build kNN. scikit-learn takes equally distant rows in no set order, so list the neighbors for it.
class NearestInOrder(TransformerMixin, BaseEstimator):
    def fit_transform(self, points, y=None):
        self.fit(points)
        return identity(len(points), format="csr")  # Of these rows, kNN needs only the targets.

    def fit(self, points, y=None):
        self.known_ = points
        return self

    def transform(self, points):
        rows, distances = [], []
        for point in points:
            gaps = {gaps}
            rows.append(np.argsort(gaps, kind="stable")[:K].copy())
            distances.append(gaps[rows[-1]])
        starts = np.arange(len(points) + 1) * K
        shape = len(points), len(self.known_)
        return csr_matrix((np.ravel(distances), np.ravel(rows), starts), shape)


vote = {estimator}(K, weights=WEIGHTS, metric="precomputed")
knn = make_pipeline(prepare({scaler}), NearestInOrder(), vote)
"""
_MINKOWSKI = 'cdist([point], self.known_, "minkowski", p={p})[0]'
_COSINE_DISTANCES = """

# Measure 1 - cos in a way that keeps equal angles equal. A zero vector is at 1 from everything.
def cosine(point, known):
    rows = normalize(np.ascontiguousarray([point, *known]), norm="max")
    rows *= 1 / np.sqrt(np.maximum((rows**2).sum(axis=1, keepdims=True), 1))
    apart, opposed = cdist([rows[0], -rows[0]], rows[1:], "sqeuclidean")
    return np.divide(2 * apart, apart + opposed, out=np.ones(len(known)), where=apart + opposed > 0)
"""
_COSINE = "cosine(point, self.known_)"
_PREDICT = """

# Fit on some rows, and predict others.
def predict(model, known, asked):
    return model.fit(X.iloc[known], y.iloc[known]).predict(X.iloc[asked])
"""
_PREDICT_BY_THRESHOLD = """

# Fit on some rows, and predict POSITIVE for others where its share of the vote is above THRESHOLD.
def predict(model, known, asked):
    shares = model.fit(X.iloc[known], y.iloc[known]).predict_proba(X.iloc[asked])
    share = shares[:, model.classes_ == POSITIVE].sum(axis=1)
    return np.where(share > THRESHOLD, POSITIVE, y[y != POSITIVE].iloc[0])
"""
_REPORT = """

# Score a model by cross-validation, and then on the test rows.
def report(name, model, step=1):
    scores = [score(y.iloc[held], predict(model, fit[::step], held)) for fit, held in folds]
    predicted = predict(model, train[::step], test)
    tested = score(y.iloc[test], predicted)
    print(f"{{name}}: {measure} {{np.mean(scores):.6g}} cross-validated, {{tested:.6g}} tested")
    return predicted


def score(truth, predicted):
    return {score}


predicted = report("kNN", knn)
"""
_MATRIX = """\
print(pd.crosstab(y.iloc[test].to_numpy(), predicted, rownames=["true"], colnames=["predicted"]))
"""
_TWO_CLASSES = """
# Look at the class that is searched for.
truth, called = y.iloc[test] == POSITIVE, predicted == POSITIVE
print(f"Precision: {precision_score(truth, called, zero_division=np.nan):.6g}")
print(f"Recall: {recall_score(truth, called, zero_division=np.nan):.6g}")
shares = knn.predict_proba(X.iloc[test])[:, knn.classes_ == POSITIVE].sum(axis=1)
print(f"Area under the ROC curve: {roc_auc_score(truth, shares):.6g}")
"""
_R_SQUARED = """\
print(f"R2: {r2_score(y.iloc[test], predicted):.6g}")
"""
_RIVALS = """
# Compare a linear model and a tree, on the same folds.
for name, model in {{
{models}
}}.items():
    report(name, make_pipeline(prepare(StandardScaler()), model){step})
"""
_SCORES = {
    measures.ACCURACY: "accuracy_score(truth, predicted)",
    measures.BALANCED: "balanced_accuracy_score(truth, predicted)",
    measures.F1: 'f1_score(truth, predicted, average="macro")',
    measures.MAE: "mean_absolute_error(truth, predicted)",
    measures.RMSE: "root_mean_squared_error(truth, predicted)",
}
_F1_OF_TWO = "f1_score(truth == POSITIVE, predicted == POSITIVE, zero_division=0)"
_IMPORTS = {
    "scipy.sparse": "csr_matrix identity",
    "scipy.spatial.distance": "cdist",
    "sklearn.base": "BaseEstimator TransformerMixin",
    "sklearn.compose": "make_column_transformer",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "LinearRegression LogisticRegression",
    "sklearn.metrics": "accuracy_score balanced_accuracy_score f1_score mean_absolute_error "
    "precision_score r2_score recall_score roc_auc_score root_mean_squared_error",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "MinMaxScaler OneHotEncoder StandardScaler normalize",
    "sklearn.tree": "DecisionTreeClassifier DecisionTreeRegressor",
}


def score_script(study: Study, k: int, weights: str) -> str:
    """Return the script. It reads what `split_table` gives, saved as `TABLE_FILE`."""
    dataset, testing, result = study.trial.dataset, study.plan.testing, study.result
    texts = [feature for feature in dataset.features if feature.categories]
    used = [str(dataset.target), *(feature.name for feature in dataset.features)]
    values: dict[str, object] = {
        "FILE": TABLE_FILE,
        "NUMBERS": [feature.name for feature in dataset.features if not feature.categories],
        "TEXTS": [feature.name for feature in texts],
        "TARGET": dataset.target,
        "PART": unused_name("part", used),
        "FOLDS": len(result.folds),
        "K": k,
        "WEIGHTS": weights,
    }
    text_labels = dataset.classes.dtype.kind not in "iuf"
    parts = [_READ.format(numbers="NUMBERS" if text_labels else "[*NUMBERS, TARGET]")]
    if testing.shuffle_ties:
        values["SEED"] = testing.seed
        parts.append(_SHUFFLE)
    ranked = 'table[TARGET].rank(method="dense")'  # scikit-learn takes no fractions as classes.
    parts.append(_SPLIT.format(y=ranked if _has_fractions(dataset) else "table[TARGET]"))
    if texts:
        values["CATEGORIES"] = [list(feature.categories) for feature in texts]
    parts += [_PREPARE if texts else _PREPARE_NUMBERS, _knn(study, k)]
    if len(dataset.classes) == 2:
        label = dataset.classes.tolist()[dataset.positive]
        values["POSITIVE"] = dataset.positive + 1 if _has_fractions(dataset) else label
    if result.threshold == measures.MAJORITY:
        parts.append(_PREDICT)
    else:
        values["THRESHOLD"] = result.threshold / 100
        parts.append(_PREDICT_BY_THRESHOLD)
    body = "".join([*parts, _report(study), _rivals(study)])
    purpose = f"Reproduce the scores of kNN Explorer. Run this beside {TABLE_FILE}."
    return script(purpose, _imports(body), values, body)


def as_notebook(source: str) -> str:
    """Return a script as a Jupyter notebook. Each comment that opens a part becomes its text."""
    purpose, code = source.split("\n\n", 1)
    cells: list[dict[str, object]] = []
    # A user's text is in literals, where a line break is written as \n, so it starts no part.
    for part in re.split(r"\n\n+(?=# )", f"# {purpose[3:-3]}\n{code}"):
        comment, lines = part.split("\n", 1)
        cells.append({"cell_type": "markdown", "metadata": {}, "source": comment[2:]})
        unrun: dict[str, object] = {"execution_count": None, "outputs": []}
        cells.append({"cell_type": "code", "metadata": {}, "source": lines.strip(), **unrun})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": cells}
    return json.dumps(book, indent=1)


def _has_fractions(dataset: Dataset) -> bool:
    return dataset.classes.dtype.kind == "f" and bool((dataset.classes % 1).any())


def _knn(study: Study, k: int) -> str:
    metric, scaler = study.plan.metric, SCALERS[study.plan.scaling]
    regression, cosine = study.trial.dataset.regression, metric.name == "cosine"
    p = "np.inf" if np.isinf(metric.p) else f"{metric.p:g}"
    needs_order = study.result.may_tie(k) or cosine or metric.p < 1
    template = _ORDERED_KNN if needs_order else _PLAIN_KNN
    return (_COSINE_DISTANCES + template if cosine else template).format(
        estimator="KNeighborsRegressor" if regression else "KNeighborsClassifier",
        scaler=f"{scaler.__name__}()" if scaler else '"passthrough"',
        gaps=_COSINE if cosine else _MINKOWSKI.format(p=p),
        p=p,
    )


def _report(study: Study) -> str:
    dataset, measure = study.trial.dataset, study.result.measure
    two_classes = len(dataset.classes) == 2
    score = _F1_OF_TWO if two_classes and measure == measures.F1 else _SCORES[measure]
    report = _REPORT.format(measure=measure, score=score)
    if dataset.regression:
        return report + _R_SQUARED
    return report + _MATRIX + (_TWO_CLASSES if two_classes else "")


def _rivals(study: Study) -> str:
    dataset, split = study.trial.dataset, study.trial.split
    if not dataset.regression and not all(np.ptp(dataset.y[fit]) for fit, _ in split.folds):
        return ""  # Logistic regression refuses a single class.
    models = rivals.rival_models(dataset.regression).items()
    step = rivals.row_step(dataset, split)
    return _RIVALS.format(
        models="\n".join(f'    "{name}": {model!r},' for name, model in models),
        step=f", step={step}" if step > 1 else "",
    )


def _imports(body: str) -> str:
    lines = ["import numpy as np", "import pandas as pd"]
    for module, names in _IMPORTS.items():
        if used := [name for name in names.split() if re.search(rf"\b{name}[(,)]", body)]:
            lines.append(f"from {module} import {', '.join(used)}")
    return "\n".join(lines)
