import zipfile

import pandas as pd
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier


def solve(download, **options):
    with zipfile.ZipFile(download) as task:
        train, test = (pd.read_csv(task.open(name)) for name in ("train.csv", "test.csv"))
    model = KNeighborsClassifier(**options).fit(train[["x", "y"]], train["label"])
    return pd.Series(model.predict(test))


def test_answers_stay_with_the_task_that_was_downloaded(app):
    download = app.open("lab?v=2&data=spirals&k=7").download("Download the task")
    app.settle().open("lab?v=2")
    app.shows("knn-task-moons-k5")
    app.upload(solve(download, n_neighbors=7).to_csv().encode(), "mine.csv")
    expect(app.verdict).to_contain_text("All 100 predictions are right")
    assert app.settle().params == {"v": "2", "data": "spirals", "k": "7"}

    app.upload(solve(download, n_neighbors=7, metric="cosine").to_csv().encode(), "cosine.csv")
    expect(app.verdict).to_contain_text("it uses Cosine distance")
    app.reload()
    expect(app.verdict).to_contain_text("it uses Cosine distance")
    app.slide("k (neighbors)", 1)
    expect(app.verdict).to_contain_text("answers another task")
    app.settle().press("Go back to that task")
    expect(app.verdict).to_contain_text("it uses Cosine distance")


def test_on_a_phone_the_download_is_first_and_an_unclear_file_is_asked_about(new_app):
    app = new_app(phone=True).open("neighbors?view=check")
    button = app.page.get_by_role("button", name="Download the task")
    assert button.bounding_box()["y"] < 150
    right = solve(app.download("Download the task"))
    both = pd.DataFrame({"one": right[::-1].to_numpy(), "two": right})
    app.settle().upload(both.to_csv().encode(), "both.csv")
    expect(app.verdict).to_contain_text("More than one column")
    app.choose("Which column holds your predictions?", "Column 3: two")
    expect(app.verdict).to_contain_text("All 100 predictions are right")
    expect(app.verdict).to_be_in_viewport()
    app.settle().upload(b"A\n" * 99, "short.txt")
    expect(app.verdict).to_contain_text("99 answers, 100 expected")
