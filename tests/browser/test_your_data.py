import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture
def homes():
    random = np.random.default_rng(0)
    area, price = random.normal(80, 20, 120).round(2), random.integers(900, 9000, 120)
    city = np.where(area / 20 + price / 2500 + random.normal(0, 1, 120) > 6, "Köln", "Paris")
    return pd.DataFrame({"area": area, "price": price, "city": city})


def upload(app, name, data, second=False):
    uploader = app.page.locator(".st-key-second" if second else ".st-key-upload")
    if not second:
        app.press("Upload a table")
    expect(uploader).to_be_visible()
    content = data.encode() if isinstance(data, str) else data
    uploader.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )


def load(app, name, data):
    upload(app, name, data)
    app.shows(re.compile(f"{name}: [0-9]+ rows"))
    expect(app.page.locator(".st-key-upload")).to_be_hidden()
    app.settle()


def view(app, name):
    app.page.get_by_role("radio", name=name, exact=True).first.click()


def neighbors(app):
    return app.page.get_by_role("group", name="Neighbors").locator("td:nth-child(2)")


def chosen_k(app):
    return int(re.search(r"k\s=\s(\d+)", app.page.get_by_text("Test accuracy").inner_text())[1])


def test_it_opens_on_a_sample_and_a_picked_row_gets_scikit_learns_neighbors(app):
    app.open("your_data")
    points = StandardScaler().fit_transform(load_wine().data)
    expected = NearestNeighbors(n_neighbors=chosen_k(app)).fit(points).kneighbors()[1][149] + 1
    app.page.get_by_role("spinbutton", name="Row").fill("150")
    app.page.keyboard.press("Enter")
    expect(neighbors(app)).to_have_text(list(map(str, expected)))
    app.predicts("class_2")
    app.shows("Distances in this picture are not the model’s")
    app.click_at(3, 1.5)
    app.predicts("class_0")
    view(app, "Scaling")
    expect(app.verdict).to_contain_text("“proline”")


def test_a_messy_file_gets_the_clean_files_score_and_so_does_its_script(app, homes, tmp_path):
    app.open("your_data")
    view(app, "Score")
    load(app, "clean.csv", homes.to_csv(index=False))
    expect(app.verdict).to_contain_text("of 24 test rows")
    clean, k = app.verdict.inner_text(), chosen_k(app)

    messy = homes.assign(price=[f"{price:,}".replace(",", ".") for price in homes["price"]])
    messy.loc[::7, "city"] = messy["city"].str.upper() + " "
    messy.insert(0, "id", range(1, 121))
    text = messy.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    load(app, "messy.csv", f"Homes\r\n\r\n{text};;;\r\n".encode("cp1252"))
    app.shows("Left out: “id”")
    expect(app.verdict).to_have_text(clean)
    assert chosen_k(app) == k

    (tmp_path / "knn_table.csv").write_bytes(app.download("Table for the code").read_bytes())
    app.press("Show the code")
    script = app.download("Download knn_score.py").read_text("utf-8")
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert clean.endswith(f"{float(printed.split()[-1]):.1%}.")
    app.page.keyboard.press("Escape")
    view(app, "Columns")
    app.shows("differ only in case or spaces")


def test_a_refused_file_keeps_the_last_and_an_option_mends_it(new_app, homes):
    app, other = new_app().open("your_data"), new_app().open("your_data")
    load(app, "homes.csv", homes.to_csv(index=False))
    upload(app, "unclear.csv", "x;y\n" + "".join(f"{n}.500;{'ab'[n % 2]}\n" for n in range(1, 21)))
    app.shows("Choose the decimal mark")
    app.shows("120 rows, 2 features")
    app.choose("Decimal mark", "Point: 1,234.5")
    app.shows("20 rows, 1 feature,")
    expect(app.page.get_by_text("was not loaded")).to_have_count(0)
    app.go("Neighbors")
    app.go("Your data")
    app.shows("20 rows, 1 feature,")
    assert "?" not in app.page.url
    other.page.get_by_role("combobox", name="Table").click()
    expect(other.page.get_by_role("option")).to_have_text(
        ["Wine", "Iris", "Breast Cancer", "Diabetes"]
    )


def test_a_sheet_is_chosen_and_a_second_file_predicted(app, homes):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        homes.to_excel(writer, sheet_name="all", index=False)
        homes[:100].to_excel(writer, sheet_name="most", index=False)
    app.open("your_data")
    upload(app, "homes.xlsx", book.getvalue())
    app.shows("120 rows")
    app.choose("Sheet", "most")
    app.shows("100 rows")
    view(app, "Predict")
    expect(app.verdict).to_have_text("Predicted 20 test rows.")
    upload(app, "new.csv", homes[100:][["price", "area"]].to_csv(index=False), second=True)
    expect(app.verdict).to_have_text("Predicted 20 rows.")
    k, x = chosen_k(app.settle()), homes[["area", "price"]]
    oracle = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(x[:100], homes.city[:100])
    predictions = pd.read_csv(app.download("Predictions"))
    assert predictions["predicted city"].tolist() == oracle.predict(x[100:]).tolist()
    listed = pd.read_csv(app.download("Their neighbors"))["neighbor row"]
    assert (
        listed.tolist()
        == (oracle[1].kneighbors(oracle[0].transform(x[100:]))[1].ravel() + 2).tolist()
    )


def test_a_slow_upload_outlasts_the_panel(app, homes):
    held = []
    app.open("your_data").page.route("**/upload_file/**", lambda route: held.append(route))
    with app.page.expect_request("**/upload_file/**"):
        upload(app, "homes.csv", homes.to_csv(index=False))
    app.press("Upload a table")
    expect(app.page.locator(".st-key-upload")).to_be_hidden()
    held[0].continue_()
    app.shows("120 rows")


def test_a_typed_row(app, homes):
    app.open("your_data")
    load(app, "homes.csv", homes.to_csv(index=False))
    app.shows("Distances in this picture are the model’s")
    app.page.get_by_role("spinbutton", name="Row").fill("2")
    app.page.keyboard.press("Enter")
    app.shows("Row 2 is really")
    cells = app.settle().page.get_by_test_id("stDataFrame")
    cells.scroll_into_view_if_needed()
    cells.dblclick(position={"x": 60, "y": 52}, delay=50)
    app.page.locator("#portal input").fill("140")
    app.page.keyboard.press("Enter")
    scaler = StandardScaler().fit(homes[["area", "price"]].to_numpy())
    oracle = NearestNeighbors(n_neighbors=chosen_k(app))
    oracle.fit(scaler.transform(homes[["area", "price"]].to_numpy()))
    expected = oracle.kneighbors(scaler.transform([[140, homes.price[0]]]))[1][0] + 2
    expect(neighbors(app)).to_have_text(list(map(str, expected)))


def test_names_and_labels_stay_text(app, homes):
    image, link = "![x](/media/x.png)", '<a href="/x">y</a>'
    homes = homes.set_axis([image, link, "_index"], axis=1)
    homes["_index"] = np.resize([image, link, image.upper(), "=1+1"], 120)
    homes["**id**"] = range(120)
    app.open("your_data")
    load(app, "names.csv", homes.to_csv(index=False))
    main = app.page.get_by_test_id("stMain")
    for name, sign in {
        "Score": "test rows right",
        "Scaling": "of the distance",
        "Columns": "as they were read",
        "Neighbors": "is really",
        "Predict": "Predicted 24",
    }.items():
        view(app, name)
        app.shows(sign)
        app.settle()
        expect(main.locator("img, a[*|href$='/x']")).to_have_count(0)
    assert not re.search(r'(^|,)"?=', app.download("Predictions").read_text("utf-8-sig"), re.M)


def test_regression_on_a_phone(new_app):
    app = new_app(phone=True).open("your_data")
    app.choose("Table", "Diabetes")
    expect(app.verdict).to_contain_text("mean of the")
    view(app, "Score")
    expect(app.verdict).to_contain_text("R² is")
    main = app.settle().page.get_by_test_id("stMain")
    assert main.evaluate("node => node.scrollWidth <= node.clientWidth")
