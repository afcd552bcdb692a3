import gc
import re
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from knn_explorer.server import jobs
from knn_explorer.views.your_data.settings import TABS

FILES = Path(__file__).parents[1] / "core" / "tables" / "files"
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
    "wide": {f"x{n}": RANDOM.random(12) for n in range(120)},
}


def send(page, content, name="mine.csv", slot="upload"):
    if isinstance(content, str):
        name, content = content, (FILES / content).read_bytes()
    elif not isinstance(content, bytes):
        content = pd.DataFrame(content).to_csv(index=False).encode()
    uploader = next(each for each in page.app.file_uploader if each.key.startswith(slot))
    uploader.set_value((name, content, "text/csv"))
    return page.run()


def press(page, label):
    next(button for button in page.app.button if button.label == label).click()
    return page.run()


def upload(page, content):
    return press(send(page, content), "Confirm the target")


def choose(page, key, value):
    page.app.get_by_key(f"control-{key}").set_value(value)
    return page.run()


def pick(page, label, option):
    next(box for box in page.app.selectbox if box.label == label).set_value(option)
    return page.run()


def summary(page):
    return next(
        (c.value for c in page.app.caption if re.search("Predicting|Comparing", c.value)), ""
    )


def loaded(page):
    return page.app.session_state["store"]["table inbox"]


@pytest.mark.parametrize("name", ODD_TABLES)
def test_every_tab_takes_an_odd_table(view, name):
    page = upload(view("your_data"), ODD_TABLES[name])
    for tab in TABS.options:
        choose(page, "view", tab)
        assert "mine.csv" in summary(page)
        assert page.says.strip()
        assert not page.app.error


def test_no_score_shows_until_the_target_is_confirmed_and_a_leak_can_be_put_back(view):
    page = send(view("your_data?v=2&view=score"), "leak.csv")
    assert page.app.dataframe[0].value.columns.tolist() == ["code", "size", "class"]
    assert "“code” is left out: alone, it all but gives “class” away." in page.text
    with pytest.raises(StopIteration):
        page["verdict"]
    press(press(page, "Put it back"), "Confirm the target")
    assert "Predicting “class” (2 classes) from “code” and “size”" in summary(page)
    assert "“code” all but gives the answer away" in summary(page)
    assert page.says.startswith("4 of 4 test rows right")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("three.csv", "3 rows"), ("page.csv", "web page"), ("ragged_small.csv", "Row 6")],
)
def test_a_refused_file_changes_nothing(view, name, cause):
    page = upload(view("your_data"), "survey.csv").slide("k", 3)
    before = summary(page), page.says, page.params
    send(page, name)
    assert cause in page.app.error[0].value
    assert (summary(page), page.says, page.params) == before


def test_scores_follow_k_which_follows_validation_until_it_is_moved(view):
    page = view("your_data?v=2&view=score")
    assert page["control-k"]["value"] == 20
    assert page.says == "34 of 35 test rows right: 97.1%. Cross-validation chose k\xa0=\xa020."
    unscaled = view("your_data?v=2&view=score&scaling=none")
    assert unscaled["control-k"]["value"] != 20
    said = set()
    for k in (1, 10, 50):
        right = np.trace(unscaled.slide("k", k)["table-matrix"]["counts"])
        assert unscaled.says.startswith(f"{right} of 35")
        said.add(right)
    assert len(said) > 1
    assert "Scaling: None" in "".join(caption.value for caption in unscaled.app.caption)


def test_unscaled_the_largest_unit_decides_the_distance(view):
    chart = view("your_data?v=2&view=score&chart=scaling")["table-shares"]
    (_, _, unscaled), (_, _, scaled) = chart["series"]
    assert chart["rows"][0] == "proline"
    assert unscaled[0][0] == 1 > 10 * unscaled[1][0]
    assert {text for _, text in scaled} == {"8%"}  # Each of 13 features.


def test_a_regressions_dots_give_its_stated_error(view):
    page = view("your_data?v=2&view=score&table=diabetes")
    dots = page["table-errors"]["series"][0]
    assert f"error is {np.abs(np.subtract(dots['x'], dots['y'])).mean():.4g}" in page.says


def test_uneven_classes_get_a_fitting_score_and_a_threshold(view):
    x = np.random.default_rng(1).normal(size=(2, 400))
    page = upload(view("your_data?v=2&view=score"), {"a": x[0], "b": x[1], "y": sum(x) > 1.8})
    assert page.says.startswith("Balanced accuracy")
    page.slide("k", 25)
    calls = [np.sum(page.slide("threshold", t)["table-matrix"]["counts"], 0)[1] for t in (50, 10)]
    assert calls[0] < calls[1]
    assert f"of the {calls[1]} called “True” are right: precision" in page.says
    assert "Logistic regression" in page.text
    assert "Decision tree" in page.text
    assert not choose(page, "chart", "roc").app.error


def test_an_uploads_link_holds_its_choices_and_none_of_its_text(view):
    years = {"year": np.repeat([2001, 2002, 2003], 10), "secret": RANDOM.random(30)}
    table = {**years, "other": RANDOM.random(30), "move": ["Up", "Down"] * 15}
    page = send(view("your_data?v=2&view=score"), table)
    press(choose(page, "features", ["secret"]), "Confirm the target")
    choose(choose(page, "test", "value"), "folds", 3)
    assert " of 10 test rows" in page.says
    assert "“year” is 2003" in "".join(caption.value for caption in page.app.caption)
    link = urlencode(page.params)
    assert not re.search("secret|year|mine", link)
    student = view(f"your_data?{link}")
    assert "but not the file" in student.app.warning[0].value
    assert upload(student, table).says == page.says


def test_a_file_that_returns_needs_no_second_confirmation(view):
    page = upload(view("your_data"), "survey.csv").slide("k", 3)
    later = view("your_data")
    later.app.session_state["store"]["settings"].update(page.app.session_state["store"]["settings"])
    assert "survey.csv ` is no longer loaded" in later.run().app.warning[0].value
    assert send(later, "survey.csv").says == page.says


def test_another_sheet_keeps_what_still_applies(view, tmp_path):
    frame = pd.DataFrame(RANDOM.random((30, 4)), columns=list("abcd"))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        frame.to_excel(book, sheet_name="all", index=False)
        frame[["a", "b", "d"]][:20].to_excel(book, sheet_name="some", index=False)
    page = send(view("your_data"), (tmp_path / "book.xlsx").read_bytes())
    choose(page, "target", loaded(page).content.token("a"))
    press(choose(page, "features", ["b", "c"]), "Confirm the target").slide("k", 2)
    press(pick(press(page, "Columns"), "Sheet", "some"), "Confirm the target")
    assert "“a” (an amount) from “b” of 20 rows" in summary(page)
    assert page["control-k"]["value"] == 2


def test_a_second_file_is_named_scored_kept_through_a_refusal_and_removed(view):
    page = choose(upload(view("your_data"), "houses.xlsx"), "view", "predict")
    send(page, "second_gaps.csv", slot="second")
    assert page.says.startswith("Predicted 5 of 6 rows of “second_gaps.csv”.")
    assert re.fullmatch(r"\d{3},\d{3}", page.app.dataframe[0].value["predicted Price"][0])
    send(page, "second_lack.csv", slot="second")
    assert "lacks “Beds”" in page.app.error[0].value
    assert page.says.startswith("Predicted 5 of 6 rows")
    press(send(page, "houses.xlsx", slot="second"), "Score this file").slide("k", 1)
    assert page.says.startswith("On 200 test rows, the mean absolute error is 0,")
    assert press(page, "Remove").says.startswith("On 40 test rows")


def test_rows_like_this_one_with_no_target(view):
    page = view("your_data?v=2&table=iris&target=none&row=1&k=2&scaling=none&order=file")
    assert page.says.startswith("Most like row 1 is row 18.")
    assert len(page.app.dataframe[0].value) == 2


def test_only_the_table_is_kept_of_an_upload_and_none_of_it_is_shared(view, monkeypatch):
    page = send(view("your_data"), ODD_TABLES["five rows"])
    monkeypatch.setattr(jobs, "shared", None)
    upload(page, ODD_TABLES["only categories"])
    for tab in TABS.options:
        assert "12 rows" in summary(choose(page, "view", tab))
    gc.collect()
    assert not page.app.session_state["store"]["user"].uploads


def test_previews_hold_no_formula_for_their_own_download_button(view):
    table = {"=a": ["=1", "=2"] * 4, "=b": RANDOM.random(8), "=y": ["=p", "=q"] * 4}
    page = press(choose(upload(view("your_data"), table), "view", "predict"), "Columns")
    assert len(page.app.dataframe) == 2
    for shown in page.app.dataframe:
        assert "=" in shown.value.to_csv()
        assert not re.search(r'(?m)(^|[,"])=', shown.value.to_csv() + shown.proto.columns)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("view=scaling&k=900", {"view": "score", "chart": "scaling", "k": "50"}),
        ("view=columns&seed=7", {"columns": "1"}),
    ],
)
def test_version_1_links(view, old, new):
    assert view(f"your_data?{old}").params == {"v": "2", **new}


@pytest.mark.parametrize(
    "query",
    [
        "target=x&features=x~y&across=x&up=y&cells=0_inf~1_x~2_1e300~3_nan&row=999",
        "view=score&test=value&by=x&value=y&or-more=1&positive=z&score=mae&chart=roc",
        "view=predict&rows=file&table=diabetes&score=f1&threshold=10",
    ],
)
def test_tokens_that_name_nothing_fall_back(view, query):
    page = view(f"your_data?v=2&{query}")
    assert page.says.strip()
    assert not page.app.error
