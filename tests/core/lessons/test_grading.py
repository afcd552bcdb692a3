import io
import json
import subprocess
import sys
import zipfile
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.grading import GROUPS, judge
from knn_core.lessons import homework
from knn_core.lessons.answer_files import as_text, read_answers
from knn_core.lessons.grading import Answers, find_cause, grade
from knn_core.lessons.homework import TaskName, find_name
from knn_core.lessons.mistakes import common_mistakes
from knn_core.lessons.task import Task
from knn_core.metrics import EUCLIDEAN
from knn_core.plane.scene import Recipe, make_scene

FILES = Path(__file__).with_name("homework")
PLANE = homework.scene_task(make_scene(Recipe("moons")), 5, seed=0)
DIGITS = homework.mnist_task(5)
mistakes_of = cache(common_mistakes)


def read(data, task):
    return read_answers(as_text(data.encode() if isinstance(data, str) else data), task)


def answers_in(data, task):
    found = read(data, task)
    return Answers(found.candidates[found.likely], found.neighbors)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("m_u8_q_minus_train.txt", "uint8 overflow"),
        ("m_k3.txt", "it uses k = 3"),
        ("p_k3.txt", "it uses k = 3"),
        ("p_k7.txt", "it uses k = 7"),
        ("m_std.txt", "it scales the features"),
    ],
)
def test_a_mistake_is_named(name, cause):
    task = DIGITS if name.startswith("m") else PLANE
    answers = answers_in((FILES / name).read_bytes(), task)
    assert find_cause(task, answers, mistakes_of(task)).startswith(cause)


@pytest.mark.parametrize("name", ["m_actual.csv", "m_votes.csv", "m_list.txt"])
def test_right_answers_pass_whatever_stands_beside_them(name):
    assert grade(DIGITS, answers_in((FILES / name).read_bytes(), DIGITS)).is_right


def test_a_heading_of_0_is_not_counted_as_an_answer():
    with pytest.raises(ValueError, match="99 answers, 100 expected"):
        read((FILES / "m_99.csv").read_bytes(), DIGITS)
    assert answers_in("0\n" * 100, DIGITS).predictions.tolist() == [0] * 100


@pytest.mark.parametrize("data", ["moons", "spirals", "xor"])
def test_with_neighbors_no_cause_is_false_and_nine_in_ten_are_named(data):
    task = homework.scene_task(make_scene(Recipe(data, classes=3, seed=7)), 5, seed=7)
    outcomes = {group: [] for group in GROUPS}
    for group, programs in GROUPS.items():
        for program in (each for each in programs.values() if each.only != "pixels"):
            answers = Answers(*program.run(task.points, task.codes, task.queries, 5))
            outcomes[group].append(judge(task, mistakes_of(task), program, answers))
    assert set(outcomes["Right"]) == {"Passed"}
    assert "False cause" not in outcomes["A known mistake"] + outcomes["Another mistake"]
    known = outcomes["A known mistake"]
    assert known.count("Named") >= 9 * known.count("No cause")


@pytest.mark.parametrize("task", [PLANE, DIGITS], ids=["plane", "digits"])
def test_random_and_constant_answers_get_no_made_up_cause(task):
    random = np.random.default_rng(0).integers(0, len(task.names), 100)
    for predictions in (random, np.ones(100, int), np.sort(task.answers)):
        assert len(grade(task, Answers(predictions)).wrong) > 30
        assert find_cause(task, Answers(predictions), mistakes_of(task)) == ""


@pytest.mark.parametrize("k", [1, 2, 8, 9])
def test_any_k_can_be_graded_on_the_smallest_scene(k):
    task = homework.scene_task(make_scene(Recipe("grid")), k, seed=0)
    assert grade(task, Answers(task.answers)).is_right
    assert all(mistake.finding for mistake in common_mistakes(task))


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


def test_the_tasks_of_release_0_1_keep_their_data():
    assert PLANE.queries[0].tolist() == [0.579, 0.592]
    assert DIGITS.answers[:5].tolist() == [7, 2, 1, 0, 4]


@pytest.mark.parametrize(
    ("task", "name"),
    [(PLANE, TaskName("moons", 5)), (DIGITS, TaskName("mnist", 5))],
    ids=["2D", "MNIST"],
)
def test_the_starter_notebook_writes_a_file_that_names_its_task(task, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zipfile.ZipFile(io.BytesIO(homework.as_zip(task, name))).extractall()
    cells = json.loads(Path(f"{name}.ipynb").read_text())["cells"]
    *first, save = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    space = {}
    exec("\n".join(first), space)
    with pytest.raises(NotImplementedError):
        exec(save, space)
    space["nearest"] = lambda x, rows, k: EUCLIDEAN.between(x[None], rows)[0].argsort()[:k]
    space["vote"] = lambda labels: max(labels, key=list(labels).count)
    exec(save, space)
    text = Path(f"{name}-answers.csv").read_text()
    answers = answers_in(text, task)
    assert (find_name(text), answers.neighbors.shape) == (name, (100, 5))
    assert grade(task, answers).is_right


def test_a_tasks_name_survives_being_written():
    for name in (TaskName("xor", 4, 5000, 1e-05, 5, 999_999, 2**32 - 1), TaskName("iris", 150)):
        assert find_name(f"my {name}-answers (2).csv") == name
    assert str(TaskName("moons", 5, 100, 0.6, 2, 0)) == "knn-task-moons-k5"
    assert find_name("knn-task.csv") is None


def saved(save, *args, **options):
    file = io.BytesIO()
    save(file, *args, **options)
    return file.getvalue()


def frame(labels, **others):
    return pd.DataFrame({"label": labels, **others})


FORMS = {
    "lines": lambda labels: "\n".join(map(str, labels)),
    "spaced": lambda labels: "\r\n\r\n".join(f" {label} " for label in labels),
    "row": lambda labels: ",".join(map(str, labels)),
    "named row": lambda labels: "Predictions: " + " ".join(map(str, labels)),
    "list": lambda labels: str(labels.tolist()),
    "list of NumPy values": lambda labels: str(list(labels)),
    "named list": lambda labels: f"my answers = {labels.tolist()}",
    "json": lambda labels: json.dumps(labels.tolist(), indent=1),
    "array": str,
    "repr": repr,
    "column vector": lambda labels: str(labels[:, None]),
    "R": lambda labels: "".join(
        f" [{i + 1}] {' '.join(map(str, labels[i : i + 36]))}\n" for i in (0, 36, 72)
    ),
    "series": lambda labels: pd.Series(labels).to_csv(),
    "bare series": lambda labels: pd.Series(labels).to_csv(index=False),
    "no heading": lambda labels: pd.Series(labels).to_csv(header=False),
    "printed series": lambda labels: pd.Series(labels).to_string(dtype=True),
    "printed frame": lambda labels: frame(labels).to_string(),
    "one-row frame": lambda labels: pd.DataFrame([labels]).to_csv(index=False),
    "two words": lambda labels: pd.Series(labels, name="my label").to_csv(index=False),
    "semicolons": lambda labels: "\ufeff" + frame(labels, id=range(100)).to_csv(sep=";"),
    "quoted": lambda labels: frame(labels).to_csv(quoting=1),
    "title": lambda labels: "My results, k = 5\n\n" + frame(labels).to_csv(sep="\t"),
    "title and footer": lambda labels: "k = 5\n" + "\n".join(map(str, labels)) + "\nAccuracy: 0.93",
    "sentences": lambda labels: "".join(f"Row {i}: {label}\n" for i, label in enumerate(labels)),
    "UTF-16": lambda labels: "\r\n".join(map(str, labels)).encode("utf-16"),
    "npy": lambda labels: saved(np.save, labels),
    "xlsx": lambda labels: saved(frame(labels).to_excel),
    "bare xlsx": lambda labels: saved(pd.Series(labels).to_excel, index=False),
    "beside the truth": lambda labels: frame(labels[::-1], y_pred=labels).to_csv(),
    "beside labels": lambda labels: frame(labels, neighbors=["1 1 0"] * 100).to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_answers_are_read_as_people_save_them(form):
    for task, labels in (DIGITS, DIGITS.answers), (PLANE, np.array(["a", "B"])[PLANE.answers]):
        answers = answers_in(FORMS[form](labels), task)
        assert (answers.predictions.tolist(), answers.neighbors) == (task.answers.tolist(), None)


def test_answers_saved_as_floats():
    european = pd.Series(DIGITS.answers * 1.0).to_csv(sep=";", decimal=",")
    for text in saved(np.savetxt, DIGITS.answers), european, str(DIGITS.answers * 1.0):
        assert answers_in(text, DIGITS).predictions.tolist() == DIGITS.answers.tolist()


@pytest.mark.parametrize("heading", [False, ["a", "b"], [0, 1]])
def test_columns_that_could_both_be_answers_are_left_to_the_student(heading):
    text = frame(DIGITS.answers, other=DIGITS.answers[::-1]).to_csv(index=False, header=heading)
    found = read(text, DIGITS)
    assert found.likely is None
    assert [column[0] for column in found.candidates.values()] == [7, 9]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("A\n" * 99, "99 answers, 100 expected"),
        ("label\n" + "A\n" * 99, "99 answers, 100 expected"),
        ("A\n" * 101, "101 answers"),
        ("A\n" * 50 + "Z\n" + "A\n" * 49, "Answer 51 is 'Z', not one of A, B"),
        ("label\nZ\n" + "A\n" * 99, "Answer 1 is 'Z'"),
        ("predicted,actual\n" + "A,A\n" * 99 + ",B\n", "Answer 100 is missing"),
        ("0\n1\n" * 50, "none of the labels A, B"),
        (str(pd.Series(["A"] * 100)), "cut short"),
        (saved(np.save, np.array([None])), "no plain array"),
        ("", "empty"),
        ("A\n" * 60_000, "at most 100 kB"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(ValueError, match=message):
        read(data, PLANE)


@pytest.mark.parametrize("seed", range(5))
def test_any_text_is_read_or_refused(seed):
    random = np.random.default_rng(seed)
    pieces = [
        "0",
        "7",
        "\n",
        "\n",
        "\n7",
        ",",
        ";",
        '"',
        " ",
        "[",
        "]",
        "pred",
        "neighbors",
        "\r",
        "\0",
    ]
    for _ in range(200):
        text = "".join(random.choice(pieces, random.integers(1, 40))) + "\n7" * random.choice(
            [0, 99]
        )
        try:
            found = read_answers(text, DIGITS)
        except ValueError as error:
            assert str(error).endswith(".")
        else:
            assert {len(column) for column in found.candidates.values()} == {100}


def test_a_class_that_hands_in_at_once_loads_chardets_models_once():
    program = """
import threading, tracemalloc
from knn_core.lessons.answer_files import as_text
threads = [threading.Thread(target=as_text, args=(b"A\\\\n" * 100,)) for _ in range(12)]
tracemalloc.start()
for step in threading.Thread.start, threading.Thread.join:
    list(map(step, threads))
print(tracemalloc.get_traced_memory()[1])
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 45_000_000
