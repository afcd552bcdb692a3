import io
import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knn_core import majority_vote
from knn_core.lessons import homework
from knn_core.lessons.grading import Task, grade
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.scene import Recipe, make_scene

PLANE = homework.scene_task(make_scene(Recipe("moons")), 5, seed=0)


@pytest.fixture(scope="module")
def digits():
    return homework.mnist_task(5)


def student(task, measure, k=5):
    order = [np.argsort(measure(task.points, query))[:k] for query in task.queries]
    return np.array([majority_vote(task.codes[rows].tolist()) for rows in order])


def euclidean(points, query):
    return np.linalg.norm(points.astype(float) - query, axis=1)


@pytest.mark.parametrize(
    ("measure", "k", "cause"),
    [
        (lambda a, b: ((a - b) ** 2).sum(axis=1), 5, "uint8 overflow"),
        (lambda a, b: np.linalg.norm(a - b, axis=1), 5, "uint8 overflow"),
        (lambda a, b: np.abs(a.astype(float) - b).sum(axis=1), 5, "Manhattan"),
        (lambda a, b: -euclidean(a, b), 5, "farthest"),
        (euclidean, 1, "only the nearest"),
    ],
)
def test_mistakes_on_mnist_are_named(digits, measure, k, cause):
    assert cause in grade(digits, student(digits, measure, k)).cause


@pytest.mark.parametrize("k", [4, 6])
def test_k_off_by_one_is_named(k):
    assert "off by one" in grade(PLANE, student(PLANE, euclidean, k)).cause


def test_random_answers_get_no_made_up_cause():
    outcome = grade(PLANE, np.random.default_rng(0).integers(0, 2, 100))
    assert len(outcome.wrong) > 30
    assert outcome.cause == ""


def test_the_downloads_hold_a_task_that_scikit_learn_passes(digits):
    with zipfile.ZipFile(io.BytesIO(homework.as_zip(PLANE))) as archive:
        train, test = (pd.read_csv(archive.open(name)) for name in ("train.csv", "test.csv"))
    labels = KNeighborsClassifier().fit(train[["x", "y"]], train["label"]).predict(test)
    assert not grade(PLANE, homework.read_predictions("\n".join(labels).encode(), PLANE)).wrong.size
    arrays = np.load(io.BytesIO(homework.as_npz(digits)))
    model = KNeighborsClassifier().fit(arrays["x_train"], arrays["y_train"])
    assert not grade(digits, model.predict(arrays["x_test"])).wrong.size


@pytest.mark.parametrize("seed", range(15))
def test_exactly_the_winners_of_real_ties_are_accepted(seed):
    rng = np.random.default_rng(seed)
    points, codes, k = rng.integers(0, 3, (9, 2)), rng.integers(0, 3, 9), int(rng.integers(1, 7))
    task = Task(points, codes, ("A", "B", "C"), rng.integers(0, 3, (6, 2)), k)
    for distances, accepted in zip(
        EUCLIDEAN.between(task.queries, points), task.acceptable, strict=True
    ):
        winners = np.zeros(3, dtype=bool)
        for rows in map(list, combinations(range(9), k)):
            if distances[rows].max() <= np.delete(distances, rows).min():
                counts = np.bincount(codes[rows], minlength=3)
                winners |= counts == counts.max()
        assert accepted.tolist() == winners.tolist()


def savetxt(values):
    file = io.StringIO()
    np.savetxt(file, values)
    return file.getvalue()


@pytest.mark.parametrize(
    "write",
    [
        lambda labels: "\n".join(map(str, labels)),
        lambda labels: "\r\n\r\n".join(f" {label} " for label in labels),
        lambda labels: ",".join(map(str, labels)),
        lambda labels: str(labels.tolist()),
        lambda labels: str(labels),
        lambda labels: pd.Series(labels).to_csv(),
        lambda labels: pd.Series(labels).to_csv(index=False),
        lambda labels: pd.Series(labels, name="prediction").to_csv(index=False),
        lambda labels: "\ufeff" + pd.DataFrame({"id": range(100), "p": labels}).to_csv(sep=";"),
        lambda labels: pd.DataFrame({"label": labels, "id": range(100)}).to_csv(index=False),
        lambda labels: "My results\n\n" + pd.Series(labels, name="label").to_csv(sep="\t"),
    ],
)
def test_predictions_are_read_as_people_save_them(digits, write):
    for task, labels in (digits, digits.answers), (PLANE, np.array(["a", "B"])[PLANE.answers]):
        assert (homework.read_predictions(write(labels).encode(), task) == task.answers).all()


def test_predictions_saved_as_floats(digits):
    european = pd.Series(digits.answers * 1.0).to_csv(sep=";", decimal=",")
    for text in savetxt(digits.answers), european:
        assert (homework.read_predictions(text.encode(), digits) == digits.answers).all()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"A\n" * 99, "99 predictions"),
        (b"label\n" + b"A\n" * 99, "99 predictions"),
        (b"A\n" * 101, "101 predictions"),
        (b"A\n" * 50 + b"Z\n" + b"A\n" * 49, "Prediction 51 is 'z'"),
        (b"", "empty"),
        (b"A\n" * 60_000, "at most 100 kB"),
    ],
)
def test_a_bad_file_of_predictions_is_named(data, message):
    with pytest.raises(ValueError, match=message):
        homework.read_predictions(data, PLANE)
