import io
import json
import re
import runpy

import numpy as np
import pandas as pd
import pytest

from knn_core.metrics import get_metric
from knn_core.tables import measures
from knn_core.tables.dataset import prepare
from knn_core.tables.export import safe_csv, split_table
from knn_core.tables.reading.table import load_table
from knn_core.tables.rivals import assess_rivals
from knn_core.tables.samples import SAMPLES, load_sample
from knn_core.tables.scoring import assess, baseline
from knn_core.tables.splits import ByValue, EndRows, RandomShare, split_rows
from knn_explorer.views.your_data import plan as plans
from knn_explorer.views.your_data.script import TABLE_FILE, as_notebook, score_script
from knn_explorer.views.your_data.source import source_of
from knn_explorer.views.your_data.study import Study, Trial

METRICS = [
    *map(get_metric, ("euclidean", "manhattan", "chebyshev", "cosine")),
    get_metric(p=3),
    get_metric(p=0.5),
]


@pytest.fixture
def reproduce(tmp_path, monkeypatch, capsys):
    """Run the script for a table whose last column is the target, and check what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(
        table,
        regression,
        scaling="standard",
        metric=METRICS[0],
        *,
        weights="uniform",
        k=7,
        measure=None,
        threshold=50,
        test=None,
        shuffle_ties=True,
    ):
        *features, target = table.frame.columns
        dataset = prepare(table, target, features, regression)
        split = split_rows(dataset, 3, test=test, folds=2, shuffle_ties=shuffle_ties)
        result = assess(dataset, split, scaling, metric)[weights]
        result = result.judged_by(measure or result.measure, threshold)
        question = plans.Question("", target, tuple(features), regression, None)
        plan = plans.Plan(question, plans.Testing(test, 2, 3, shuffle_ties), scaling, metric)
        trial = Trial(dataset, split, None, baseline(dataset, split), "")
        study = Study(source_of("", table), plan, trial, result)
        source = score_script(study, k, weights)
        (tmp_path / TABLE_FILE).write_bytes(safe_csv(split_table(dataset, split)))
        (tmp_path / "script.py").write_text(source, "utf-8")
        runpy.run_path("script.py")
        printed = capsys.readouterr().out
        expected = [(result.validation.mean[k - 1], result.test_scores()[k - 1])]
        for rival in map(study.judged, assess_rivals(dataset, split).values()):
            expected.append((rival.validation.mean[0], rival.score))
        scores = re.findall(r"(\S+) cross-validated, (\S+) tested", printed)
        assert np.array(scores, dtype=float) == pytest.approx(np.abs(expected), rel=1e-5)
        if result.test.rocs:
            area = float(re.search(r"ROC curve: (\S+)", printed)[1])
            assert area == pytest.approx(result.test.rocs[k - 1].area, rel=1e-5)
        return source, printed

    return run


def table_of(frame):
    return load_table(io.StringIO(frame.to_csv(index=False)))


@pytest.mark.parametrize("name", SAMPLES)
def test_samples(reproduce, name):
    source, _ = reproduce(load_sample(name), name == "Diabetes")
    assert "knn_core" not in source
    if name == "Wine":
        assert "precomputed" not in source


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["no", "yes"], {"measure": measures.F1, "threshold": 25, "test": EndRows(40, first=True)}),
        ([1.5, 0.5], {"measure": measures.BALANCED, "threshold": 70, "test": ByValue("year", 3)}),
        ([0, 1], {"measure": measures.F1, "k": 4, "test": RandomShare(35), "shuffle_ties": False}),
    ],
)
def test_the_script_follows_the_choices(reproduce, labels, options):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"year": random.integers(4, size=150), "x": random.integers(9, size=150)})
    frame["y"] = np.take(labels, frame["x"] + random.normal(0, 2, 150) > 6)
    reproduce(table_of(frame), False, **options)


def test_the_notebook_prints_what_the_script_does(reproduce, capsys):
    source, printed = reproduce(load_sample("Iris"), False)
    cells, names = json.loads(as_notebook(source))["cells"], {}
    assert [cell["cell_type"] for cell in cells[:4]] == ["markdown", "code"] * 2
    for cell in cells[1::2]:
        exec(cell["source"], names)
    assert capsys.readouterr().out == printed


@pytest.mark.filterwarnings("ignore:Mind that for 0 < p < 1")
@pytest.mark.parametrize("seed", range(12))
def test_tables_full_of_equal_distances(reproduce, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 4, (150, random.integers(1, 11))) / 10).add_prefix("x")
    if seed % 4:
        frame["color"] = random.choice(["red", "green", "blue", ""], 150)
        frame["member"] = random.choice(["yes", "no"], 150)
        frame.loc[random.integers(150, size=5), "x0"] = np.nan
    if seed % 4 == 3:
        frame = frame[["color", "member"]]
    regression = random.random() < 0.4
    labels = [[0.5, 2, 10], [2, 10, -1], ["b", "A", "é"]][random.integers(3)]
    frame["y"] = random.normal(size=150) if regression else random.choice(labels, 150)
    weights = random.choice(["uniform", "distance"]).item()
    scaling = ["none", "standard", "min-max"][seed // 4]
    reproduce(table_of(frame), regression, scaling, METRICS[seed % 6], weights=weights)


def test_names_and_labels_stay_text(reproduce):
    random = np.random.default_rng(0)
    odd = ['"""); raise SystemExit #', "=1+1", "'quoted", "{x}\\", "None", "007", "p=P"]
    frame = pd.DataFrame({name: random.normal(size=80) for name in odd[:4]})
    frame["part"] = random.choice(odd, 80)
    frame["@target"] = random.choice(odd, 80)
    reproduce(table_of(frame), False)
