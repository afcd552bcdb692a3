import zipfile

import pandas as pd
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier


def test_check_my_knn(app):
    with zipfile.ZipFile(app.open("neighbors?view=check").download("Download the task")) as task:
        train, test = (pd.read_csv(task.open(name)) for name in ("train.csv", "test.csv"))
    for metric, finding in ("euclidean", "All 100"), ("cosine", "it uses Cosine distance"):
        model = KNeighborsClassifier(metric=metric).fit(train[["x", "y"]], train["label"])
        app.upload(pd.Series(model.predict(test)).to_csv().encode(), f"{metric}.csv")
        expect(app.verdict).to_contain_text(finding)
