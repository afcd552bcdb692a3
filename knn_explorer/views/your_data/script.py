"""The scikit-learn script that reproduces the test score from the cleaned table."""

import numpy as np

from knn_core.tables.export import unused_name
from knn_core.tables.space import SCALERS
from knn_explorer.ui.show_code import script
from knn_explorer.views.your_data.study import Study

TABLE_FILE = "knn_table.csv"

_READ = """
names = [*NUMBERS, *TEXTS, TARGET, PART]
table = pd.read_csv(FILE, header=0, names=names, dtype=str, keep_default_na=False, na_values="")
for name in names:  # An apostrophe before text keeps a spreadsheet from running it as a formula.
    cells = table[name].str.removeprefix("'")
    table[name] = cells.astype(float) if name in {numbers} else cells
X, y, test = table[NUMBERS + TEXTS], table[TARGET], table[PART] == "test"
"""
_NUMBER_CLASSES = """\
y = y.rank(method="dense")  # scikit-learn takes no fractions as classes.
"""
_PREPARE = """
numbers = make_pipeline(SimpleImputer(keep_empty_features=True){scaler})
texts = make_pipeline(
    SimpleImputer(strategy="most_frequent", keep_empty_features=True),
    OneHotEncoder(
        categories=[CATEGORIES[name] for name in TEXTS], drop="if_binary", sparse_output=False
    ),
)
prepare = make_column_transformer((numbers, NUMBERS), (texts, TEXTS))
"""
_PREPARE_NUMBERS = """
prepare = make_pipeline(SimpleImputer(keep_empty_features=True){scaler})
"""
_PLAIN = """
knn = {estimator}(K, weights=WEIGHTS, metric="minkowski", p=P, algorithm="kd_tree")
predicted = make_pipeline(prepare, knn).fit(X[~test], y[~test]).predict(X[test])
"""
_ORDERED = """
# scikit-learn takes equally distant rows in no set order, which could change this score.
# So list each test row's neighbors here, the earlier row first, and let it do the rest.
train = prepare.fit_transform(X[~test])
rows, distances = [], []
for point in prepare.transform(X[test]):
    gaps = {gaps}
    rows.append(np.argsort(gaps, kind="stable")[:K].copy())
    distances.append(gaps[rows[-1]])
starts = np.arange(len(rows) + 1) * K
graph = csr_matrix((np.ravel(distances), np.ravel(rows), starts), (len(rows), len(train)))
knn = {estimator}(K, weights=WEIGHTS, metric="precomputed")
knn.fit(identity(len(train), format="csr"), y[~test])  # Of these, it needs only the targets.
predicted = knn.predict(graph)
"""
_MINKOWSKI = 'cdist([point], train, "minkowski", p=P)[0]'
_COSINE = """cdist(normalize([point]), normalize(train), "sqeuclidean")[0] / 2
    gaps[~train.any(axis=1) | ~point.any()] = 1  # Cosine distance; a zero vector has no angle."""
_ACCURACY = """
print(f"Accuracy: {accuracy_score(y[test], predicted):.10g}")
"""
_ERRORS = """
print(f"Mean absolute error: {mean_absolute_error(y[test], predicted):.10g}")
print(f"R2: {r2_score(y[test], predicted):.10g}")
"""
_IMPORTS = {
    "scipy.sparse": ["csr_matrix", "identity"],
    "scipy.spatial.distance": ["cdist"],
    "sklearn.compose": ["make_column_transformer"],
    "sklearn.impute": ["SimpleImputer"],
    "sklearn.metrics": ["accuracy_score", "mean_absolute_error", "r2_score"],
    "sklearn.neighbors": ["KNeighborsClassifier", "KNeighborsRegressor"],
    "sklearn.pipeline": ["make_pipeline"],
    "sklearn.preprocessing": ["MinMaxScaler", "OneHotEncoder", "StandardScaler", "normalize"],
}


def score_script(study: Study, weights: str) -> str:
    """Return the script. It reads what `split_table` gives, saved as `TABLE_FILE`."""
    dataset, metric = study.dataset, study.plan.metric
    texts = {f.name: list(f.categories) for f in dataset.features if f.categories}
    text_labels = dataset.classes.dtype.kind not in "iuf"
    fractions = not (dataset.regression or text_labels) and bool((dataset.classes % 1).any())
    scaler = SCALERS[study.plan.scaling]
    estimator = "KNeighborsRegressor" if dataset.regression else "KNeighborsClassifier"
    cosine = metric.name == "cosine"
    plain = not (study.result.close_calls or cosine or metric.p < 1)
    body = "".join(
        [
            _READ.format(numbers="NUMBERS" if text_labels else "[*NUMBERS, TARGET]"),
            _NUMBER_CLASSES * fractions,
            (_PREPARE if texts else _PREPARE_NUMBERS).format(
                scaler=f", {scaler.__name__}()" if scaler else ""
            ),
            (_PLAIN if plain else _ORDERED).format(
                estimator=estimator, gaps=_COSINE if cosine else _MINKOWSKI
            ),
            _ERRORS if dataset.regression else _ACCURACY,
        ]
    ).replace("p=P", "p=np.inf" if np.isinf(metric.p) else f"p={metric.p:g}")
    used = [dataset.target, *(feature.name for feature in dataset.features)]
    values: dict[str, object] = {
        "FILE": TABLE_FILE,
        "NUMBERS": [f.name for f in dataset.features if not f.categories],
        "TEXTS": list(texts),
        **({"CATEGORIES": texts} if texts else {}),
        "TARGET": dataset.target,
        "PART": unused_name("part", used),
        "K": study.result.k,
        "WEIGHTS": weights,
    }
    purpose = f"Reproduce the test score. Run this beside {TABLE_FILE}."
    return script(purpose, _imports(body), values, body)


def _imports(body: str) -> str:
    lines = ["import numpy as np"] * ("np." in body) + ["import pandas as pd"]
    for module, names in _IMPORTS.items():
        if used := [name for name in names if f"{name}(" in body]:
            lines.append(f"from {module} import {', '.join(used)}")
    return "\n".join(lines)
