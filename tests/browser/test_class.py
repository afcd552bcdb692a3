"""What a teacher does with a class: links, files, the lessons and the guide."""

import re
import zipfile

import pandas as pd
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier

from knn_explorer import SITE
from knn_explorer.course.tour import TOUR


def upload(app, data, name):
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    app.page.locator("input[type=file]").set_input_files(file)


def test_a_link_and_a_file_reopen_the_view(new_app):
    teacher = new_app().open("neighbors?data=spirals&k=3&seed=5")
    teacher.click_at(1, 1)
    teacher.press("Add")
    teacher.click_at(1.05, 1)
    expect(teacher.plane).to_have_attribute("data-points", "101")
    neighbors = (
        teacher.settle().page.get_by_role("group", name="Neighbors", exact=True).text_content()
    )
    teacher.press("Share")
    expect(teacher.page.get_by_alt_text("QR code")).to_be_visible()
    link = teacher.page.get_by_test_id("stCode").inner_text().strip()
    saved = teacher.download("Save as a file").read_bytes()

    by_link, by_file = new_app().open(link), new_app().open("dimensions")
    by_file.press("Share")
    upload(by_file, saved[:40], "cut.json")
    by_file.shows("cut short")
    upload(by_file, saved, "scene.json")
    for student in by_link, by_file:
        expect(student.page.get_by_role("group", name="Neighbors", exact=True)).to_have_text(
            neighbors
        )
        expect(student.plane).to_have_attribute("data-points", "101")


def test_a_damaged_link_gets_a_notice_and_a_working_page(app):
    app.open("neighbors?data=grid&k=![x](http://localhost/x.png)")
    app.shows("must be a whole number from 1")
    expect(app.page.get_by_test_id("stAlert").locator("img, a")).to_have_count(0)
    app.click_at(1, 1)
    app.predicts("A")


def test_steps_step_and_play(app):
    app.open("neighbors?view=steps&data=grid&k=3").press("Next")
    expect(app.page.locator("[aria-current=step]")).to_contain_text("distances = [")
    expect(app.page.get_by_test_id("knn-values")).to_contain_text("[2.27, 1.66, 1.53,")
    app.press("Play")
    app.predicts("B")
    expect(app.page.get_by_role("button", name="Play")).to_be_visible()


def test_the_quiz_hides_the_answer_and_keeps_score(app):
    app.open("neighbors?view=quiz&data=grid&k=9")
    assert app.verdict.get_attribute("data-prediction") is None
    app.page.get_by_role("button", name="▲ B").click()
    app.shows("Right, B. Question 1 of 8. Score: 1 of 1.")
    app.press("Next question")
    app.page.get_by_role("button", name="● A").click()
    app.shows("Not A. Question 2 of 8. Score: 1 of 2.")
    app.predicts("B")


def test_check_my_knn(app):
    with zipfile.ZipFile(app.open("neighbors?view=check").download("Download the task")) as task:
        train, test = (pd.read_csv(task.open(name)) for name in ("train.csv", "test.csv"))
    for metric, finding in ("euclidean", "All 100"), ("cosine", "it uses Cosine distance"):
        model = KNeighborsClassifier(metric=metric).fit(train[["x", "y"]], train["label"])
        upload(app, pd.Series(model.predict(test)).to_csv().encode(), f"{metric}.csv")
        expect(app.verdict).to_contain_text(finding)


def test_curves_and_code_download(app):
    table = pd.read_csv(app.open("choose_k").download("Download CSV"))
    best = table["k"][table["cross_validated"][::-1].round(9).idxmax()]
    expect(app.verdict).to_contain_text(f"Use k = {best}.")
    app.press("Show the code")
    assert "accuracy_by_k" in app.download("Download choose_k.py").read_text()


def test_every_link_in_the_guide_opens(app):
    guide = (SITE / "docs" / "teaching.md").read_text("utf-8")
    addresses = re.findall(r"\]\(http://localhost:8501/(\S+?)\)", guide)
    assert len(addresses) > 20
    for address in addresses:
        app.open(address)
        expect(app.verdict).to_be_visible()
        assert app.page.get_by_test_id("stAlert").all_inner_texts() == [], address


def test_the_tour_opens_its_views(app):
    app.open()
    for stop in TOUR:
        app.page.get_by_role("link", name=stop.question).click()
        expect(app.verdict).to_be_visible()
        expect(app.settle().page.get_by_test_id("stAlert")).to_have_count(0)
        if stop.params.get("view") == "scale":
            expect(app.slider("Stretch x by")).to_have_value("8")
        app.go("kNN Explorer")
