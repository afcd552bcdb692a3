import io
import runpy

import numpy as np
import pandas as pd
import pytest

from knn_core.metrics import get_metric
from knn_core.tables import columns
from knn_core.tables.dataset import prepare
from knn_core.tables.export import safe_csv, split_table
from knn_core.tables.reading.table import load_table
from knn_core.tables.samples import SAMPLES, load_sample
from knn_core.tables.scoring import assess, split_rows
from knn_explorer.views.your_data.choices import Plan
from knn_explorer.views.your_data.script import TABLE_FILE, score_script
from knn_explorer.views.your_data.study import Study
from knn_explorer.views.your_data.uploads import Source

METRICS = [
    *map(get_metric, ("euclidean", "manhattan", "chebyshev", "cosine")),
    get_metric(p=3),
    get_metric(p=0.5),
]


@pytest.fixture
def reproduce(tmp_path, monkeypatch, capsys):
    """Run the scripts for a table whose last column is the target, and check their answers."""
    monkeypatch.chdir(tmp_path)

    def run(table, regression, scaling="standard", metric=METRICS[0]):
        *features, target = table.frame.columns
        source = Source("", table, columns.describe(table.frame))
        plan = Plan(source, target, tuple(features), regression, 0, scaling, metric)
        dataset = prepare(table, target, features, regression)
        split = split_rows(dataset)
        (tmp_path / TABLE_FILE).write_bytes(safe_csv(split_table(dataset, split)))
        scripts = []
        for weights, result in assess(dataset, split, scaling, metric).items():
            scripts.append(score_script(Study(plan, dataset, split, result), weights))
            (tmp_path / "script.py").write_text(scripts[-1], "utf-8")
            predicted = runpy.run_path("script.py")["predicted"]
            printed = capsys.readouterr().out.splitlines()[0].split(": ")[1]
            assert float(printed) == pytest.approx(abs(result.score), rel=1e-9)
            if dataset.classes.dtype.kind == "O":
                assert predicted.tolist() == dataset.labels(result.predicted).tolist()
        return scripts

    return run


def table_of(frame):
    return load_table(io.StringIO(frame.to_csv(index=False)))


@pytest.mark.parametrize("scaling", ["none", "standard", "min-max"])
@pytest.mark.parametrize("name", SAMPLES)
def test_samples(reproduce, name, scaling):
    scripts = reproduce(load_sample(name), name == "Diabetes", scaling)
    assert "knn_core" not in scripts[0]
    if name == "Wine":
        assert "precomputed" not in scripts[0]


@pytest.mark.filterwarnings("ignore:Mind that for 0 < p < 1")
@pytest.mark.parametrize("seed", range(18))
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
    scaling = ["none", "standard", "min-max"][seed // 6]
    reproduce(table_of(frame), regression, scaling, METRICS[seed % 6])


def test_names_and_labels_stay_text(reproduce):
    random = np.random.default_rng(0)
    odd = ['"""); raise SystemExit #', "=1+1", "'quoted", "{x}\\", "None", "007", "p=P"]
    frame = pd.DataFrame({name: random.normal(size=80) for name in odd[:4]})
    frame["part"] = random.choice(odd, 80)
    frame["@target"] = random.choice(odd, 80)
    reproduce(table_of(frame), False)
