import re

import numpy as np
import pandas as pd
import pytest
from starlette.formparsers import MultiPartParser

from knn_core.tables.reading.limits import MAX_BYTES
from knn_explorer.server import jobs
from knn_explorer.views.your_data.choices import VIEW

RANDOM = np.random.default_rng(0)
ODD_TABLES = {
    "five rows": {"x": [1.5, 2, 3, 4, 9], "y": list("aabbb")},
    "only categories": {"c": list("pqr" * 4), "y": list("ab" * 6)},
    "identical rows": {"a": [1] * 8, "b": 2, "c": 3, "label": list("ab" * 4)},
    "one amount": {"x": RANDOM.random(6), "z": RANDOM.random(6), "y": [0.5] * 5 + [1.5]},
    "many classes": {
        "x": RANDOM.random(300),
        "z": RANDOM.random(300),
        "label": [f"c{n % 40}" for n in range(300)],
    },
    "sampled picture": {"x": RANDOM.random(5_100), "z": RANDOM.random(5_100), "y": [0, 1] * 2_550},
    "wide": {f"x{n}": RANDOM.random(12) for n in range(70)},
}


@pytest.fixture(autouse=True)
def finish_jobs_within_the_run(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE", 120)
    monkeypatch.setattr(jobs, "PATIENCE", 120)


def upload(page, columns):
    data = pd.DataFrame(columns).to_csv(index=False).encode()
    page.app.file_uploader(key="upload").set_value(("mine.csv", data, "text/csv"))
    return page.run()


def choose(page, key, value):
    page.app.get_by_key(f"control-{key}").set_value(value)
    return page.run()


def summary(page):
    return next(caption.value for caption in page.app.caption if "Test " in caption.value)


@pytest.mark.parametrize("name", ODD_TABLES)
def test_every_tab_takes_an_odd_table(view, name):
    page = upload(view("your_data"), ODD_TABLES[name])
    for tab in VIEW.options:
        choose(page, "view", tab)
        assert "mine.csv" in summary(page)
        assert not page.app.error


def test_a_table_with_nothing_to_learn_from_gets_a_message(view):
    page = upload(view("your_data"), {"y": list("ababab")})
    assert "at least one feature" in page.app.error[0].value
    assert not choose(page, "table", "iris").app.error


def test_k_follows_validation_until_it_is_moved_and_never_changes_the_test_score(view):
    page = choose(view("your_data"), "view", "score")
    for scaling in ("none", "standard"):
        curve = np.round(choose(page, "scaling", scaling).curves()["Cross-validation"], 9)
        best = page.app.slider(key="control-k").value
        assert curve[best - 1] == curve.max()
    reported = page.says
    assert choose(page, "k", 50).says == reported
    assert choose(page, "scaling", "none").app.slider(key="control-k").value == 50


def test_nothing_made_from_an_upload_is_shared(view, monkeypatch):
    page = upload(view("your_data"), ODD_TABLES["five rows"])
    monkeypatch.setattr(jobs, "shared", None)
    upload(page, ODD_TABLES["only categories"])
    for tab in VIEW.options:
        assert "12 rows" in summary(choose(page, "view", tab))


def test_previews_hold_no_formula_for_their_own_download_button(view):
    page = upload(
        view("your_data"), {"=a": ["=1", "=2"] * 4, "=b": RANDOM.random(8), "=y": ["=p", "=q"] * 4}
    )
    for tab in ("neighbors", "score", "columns", "predict"):
        tables = choose(page, "view", tab).app.dataframe
        assert tables
        for table in tables:
            assert "=" in table.value.to_csv()
            assert not re.search(r'(?m)(^|[,"])=', table.value.to_csv() + table.proto.columns)


def test_the_web_server_keeps_the_largest_upload_off_the_disk():
    assert MultiPartParser.spool_max_size > MAX_BYTES
