import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

FILES = Path(__file__).parents[1] / "core" / "tables" / "files"


@pytest.fixture
def homes():
    random = np.random.default_rng(0)
    area, price = random.normal(80, 20, 120).round(2), random.integers(900, 9000, 120)
    city = np.where(area / 20 + price / 2500 + random.normal(0, 1, 120) > 6, "Köln", "Paris")
    return pd.DataFrame({"area": area, "price": price, "city": city})


def send(app, name, data, second=False):
    uploader = app.page.locator(".st-key-second-upload" if second else ".st-key-upload-panel")
    if not second and uploader.is_hidden():
        app.press("Upload a table")
    expect(uploader).to_be_visible()
    content = data.encode() if isinstance(data, str) else data
    uploader.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )


def load(app, name, data):
    send(app, name, data)
    app.shows("Which column do you want to predict?")
    app.settle().press("Confirm the target")
    app.shows(re.compile(f"{name} ?: Predicting"))
    app.settle()


def neighbors(app):
    return app.page.get_by_role("group", name="Neighbors").locator("tr:visible td:nth-child(2)")


def k_of(app):
    return int(app.settle().page.get_by_test_id("knn-k").get_attribute("aria-valuenow"))


def test_it_opens_on_a_sample_and_a_picked_row_gets_scikit_learns_neighbors(app):
    app.open("your_data")
    points = StandardScaler().fit_transform(load_wine().data)
    expected = NearestNeighbors(n_neighbors=k_of(app)).fit(points).kneighbors()[1][149] + 1
    app.page.get_by_role("spinbutton", name="Row").fill("150")
    app.page.keyboard.press("Enter")
    expect(neighbors(app)).to_have_text(list(map(str, expected)))
    app.predicts("class_2")
    app.click_at(3, 1.5)
    app.predicts("class_0")
    dragged = neighbors(app.settle()).all_inner_texts()
    expect(neighbors(app.reload())).to_have_text(dragged)


def test_a_messy_file_gets_the_clean_files_score_and_so_does_its_script(app, homes, tmp_path):
    app.open("your_data?v=2&view=score")
    load(app, "clean.csv", homes.to_csv(index=False))
    expect(app.verdict).to_contain_text("of 24 test rows")
    clean = app.verdict.inner_text()

    messy = homes.assign(price=[f"{price:,}".replace(",", ".") for price in homes["price"]])
    messy.loc[::7, "city"] = messy["city"].str.upper() + " "
    messy.insert(0, "id", range(1, 121))
    text = messy.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    load(app, "messy.csv", f"Homes\r\n\r\n{text};;;\r\n".encode("cp1252"))
    app.shows("Left out “id”")
    expect(app.verdict).to_have_text(clean)

    app.page.get_by_test_id("knn-k").press("Home")
    at_one = app.settle().verdict.inner_text()
    app.press("Show the code")
    (tmp_path / "knn_table.csv").write_bytes(app.download("Table for the code").read_bytes())
    script = app.download("Download knn_score.py").read_text("utf-8")
    assert "\nK = 1\n" in script
    assert "K = 1" in app.download("As a notebook").read_text("utf-8")
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert at_one.endswith(f"{float(re.search(r'([0-9.]+) tested', printed)[1]):.1%}.")


def test_an_upload_that_is_gone_is_named_and_its_choices_return_with_it(new_app, homes):
    app, other = new_app().open("your_data?v=2&view=score"), new_app().open("your_data")
    load(app, "mine.csv", homes.to_csv(index=False))
    app.choose("Test rows", "The last rows")
    app.settle().slide("k (neighbors)", -2)
    said, k = app.settle().verdict.inner_text(), k_of(app)
    app.reload().shows(re.compile("mine.csv ? is no longer loaded"))
    expect(app.verdict).to_have_count(0)
    expect(app.page.get_by_role("combobox", name="Table")).to_have_value("mine.csv")
    send(app, "mine.csv", homes.to_csv(index=False))
    expect(app.verdict).to_have_text(said)
    assert k_of(app) == k
    app.shows("Tested on the last 24 rows")
    other.page.get_by_role("combobox", name="Table").click()
    expect(other.page.get_by_role("option")).to_have_text(
        ["Wine", "Iris", "Breast Cancer", "Diabetes"]
    )


def test_a_refused_file_keeps_the_last_and_an_option_mends_it(app, homes):
    app.open("your_data")
    load(app, "homes.csv", homes.to_csv(index=False))
    send(app, "unclear.csv", "x;y\n" + "".join(f"{n}.500;{'ab'[n % 2]}\n" for n in range(1, 21)))
    app.shows("Choose the decimal mark")
    app.shows("of 120 rows")
    app.choose("Decimal mark", "Point: 1,234.5")
    app.shows("The first of 20 rows")
    expect(app.page.get_by_text("was not loaded")).to_have_count(0)
    send(app, "gbk.csv", (FILES / "gbk.csv").read_bytes())
    app.page.get_by_text("Korean (CP949)").click()
    expect(app.page.get_by_role("combobox", name="Column to predict")).to_have_value("잚깎")


def test_a_sheet_is_chosen_and_a_second_file_predicted(app, homes):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        homes.to_excel(writer, sheet_name="all", index=False)
        homes[:100].to_excel(writer, sheet_name="most", index=False)
    app.open("your_data?v=2&view=predict")
    send(app, "homes.xlsx", book.getvalue())
    app.shows("120 rows")
    app.choose("Sheet", "most")
    app.shows("100 rows")
    app.settle().press("Confirm the target")
    expect(app.verdict).to_have_text("Predicted 20 test rows.")
    send(app, "new.csv", homes[100:][["price", "area"]].to_csv(index=False), second=True)
    expect(app.verdict).to_have_text("Predicted 20 rows of “new.csv”.")
    k, x = k_of(app), homes[["area", "price"]]
    oracle = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(x[:100], homes.city[:100])
    predictions = pd.read_csv(app.download("Predictions"))
    assert predictions["predicted city"].tolist() == oracle.predict(x[100:]).tolist()
    expected = oracle[1].kneighbors(oracle[0].transform(x[100:]))[1].ravel() + 2
    assert pd.read_csv(app.download("Their neighbors"))["neighbor row"].tolist() == list(expected)


def test_a_slow_upload_outlasts_the_panel(app, homes):
    held = []
    app.open("your_data").page.route("**/upload_file/**", lambda route: held.append(route))
    with app.page.expect_request("**/upload_file/**"):
        send(app, "homes.csv", homes.to_csv(index=False))
    app.press("Upload a table")
    expect(app.page.locator(".st-key-upload-panel")).to_be_hidden()
    held[0].continue_()
    app.shows("120 rows")


def test_tab_moves_between_typed_cells_and_loses_nothing(app, homes):
    app.open("your_data")
    load(app, "homes.csv", homes.to_csv(index=False))
    fields = app.page.get_by_test_id("knn-cells").get_by_role("textbox")
    fields.first.select_text()
    for text in ("140", "12,500"):
        app.page.keyboard.type(text, delay=30)
        app.page.keyboard.press("Tab")
    x = homes[["area", "price"]].to_numpy()
    scaler = StandardScaler().fit(x)
    oracle = NearestNeighbors(n_neighbors=k_of(app)).fit(scaler.transform(x))
    expected = oracle.kneighbors(scaler.transform([[140, 12_500]]))[1][0] + 2
    expect(neighbors(app)).to_have_text(list(map(str, expected)))
    assert [field.input_value() for field in fields.all()] == ["140", "12,500"]
    assert "cells" not in app.params


def test_names_and_labels_stay_text(app, homes):
    image, link = "![x](/media/x.png)", '<a href="/x">y</a>'
    homes = homes.set_axis([image, link, "_index"], axis=1)
    homes["_index"] = np.resize([image, link, image.upper(), link], 120)
    homes["**id**"] = range(120)
    app.open("your_data")
    load(app, "names.csv", homes.to_csv(index=False))
    for name, sign in {
        "Score": "test rows right",
        "Scaling": "of the distance",
        "Columns": "as they were read",
        "Neighbors": "is really",
        "Predict": "Predicted 24",
    }.items():
        main = app.page.get_by_test_id("stMain")
        main.get_by_text(name, exact=True).first.click()
        app.shows(sign)
        app.settle()
        expect(main.locator("img, a[*|href$='/x']")).to_have_count(0)


def test_on_a_phone_the_verdict_is_on_the_first_screen_and_a_refusal_can_be_read(new_app, tmp_path):
    app = new_app(phone=True).open("your_data")
    load(app, "houses.xlsx", (FILES / "houses.xlsx").read_bytes())
    main = app.page.get_by_test_id("stMain")
    for tab, text in {
        "Neighbors": r"is \d{3},\d{3}, the",
        "Score": "R² is",
        "Predict": "40",
    }.items():
        main.get_by_role("radio", name=tab).click()
        expect(app.verdict).to_contain_text(re.compile(text))
        app.settle()
        expect(app.verdict).to_be_in_viewport(ratio=1)
        assert main.evaluate("node => node.scrollWidth <= node.clientWidth")
    send(app, "photo.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    expect(app.page.get_by_text("This is not a workbook")).to_be_in_viewport(ratio=1)
    with (tmp_path / "large.csv").open("wb") as large:
        large.truncate(60_000_000)
    app.page.locator(".st-key-upload-panel input[type=file]").set_input_files(large.name)
    refusal = app.page.get_by_text("File must be 50.0MB or smaller")
    expect(refusal).to_be_in_viewport(ratio=1)
    assert refusal.bounding_box()["width"] > 200
