"""The scripts about images run without this project, and print what `ImageKNN` finds."""

import ast
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.images import METHODS, ImageKNN
from knn_core.voting import TIE_RULES, VoteRule
from knn_explorer.images.image_sets import Setup
from knn_explorer.views.mnist.script import mnist_script

(IMAGES, LABELS), (TEST_IMAGES, TRUTH) = shared_mnist()


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a script with a stand-in for Keras's download, and return what it printed."""

    def run(source, data, name="mnist"):
        nodes = list(ast.walk(ast.parse(source)))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
        packages = {module.split(".")[0] for module in modules} - sys.stdlib_module_names
        assert packages == {"numpy", "sklearn", "keras"}
        data_sets = SimpleNamespace(**{name: SimpleNamespace(load_data=lambda: data)})
        monkeypatch.setitem(sys.modules, "keras.datasets", data_sets)
        exec(source, {"__name__": "__main__"})
        return capsys.readouterr().out

    return run


def listed(printed):
    found = re.findall(r"image (\d+): label \d, distance (\S+)", printed)
    return [int(row) for row, _ in found], [float(distance) for _, distance in found]


@pytest.mark.parametrize("setup", [*(Setup(method=m) for m in METHODS), Setup(metric="manhattan")])
def test_each_method_finds_the_same_neighbors_and_accuracy(run, setup):
    train, test = (IMAGES[:400], LABELS[:400]), (TEST_IMAGES[:25], TRUTH[:25])
    printed = run(mnist_script(setup, VoteRule("distance"), 7, 18, False), (train, test))
    model = ImageKNN(setup.method, 7, weights="distance", metric=setup.metric).fit(*train)
    expected = model.explain(TEST_IMAGES[18])
    rows, distances = listed(printed)
    assert rows == expected.neighbors.tolist()
    assert distances == pytest.approx(expected.distances, rel=1e-4)
    assert f"Test image 18. True: 3, Pred: {expected.prediction}" in printed
    assert f"Accuracy: {model.score(*test):.2%}" in printed


def test_each_tie_rule_gives_its_own_accuracy(run):
    train, test = (IMAGES[:100], LABELS[:100]), (TEST_IMAGES[:1000], TRUTH[:1000])
    scores = set()
    for ties in TIE_RULES:
        rule = VoteRule("uniform", ties, 11)
        source = mnist_script(Setup("fashion"), rule, 6, None, False)
        score = ImageKNN("pixels", 6, ties=ties, random_state=11).fit(*train).score(*test)
        assert run(source, (train, test), "fashion_mnist") == f"Accuracy: {score:.2%}\n"
        scores.add(score)
    assert len(scores) == len(TIE_RULES)


def test_a_training_image_is_left_out_and_its_twins_count_in_order(run):
    images, labels = IMAGES[:60].copy(), LABELS[:60].copy()
    images[[3, 40]], labels[[3, 40]] = images[20], 9
    source = mnist_script(Setup(), VoteRule("distance"), 9, 20, True)
    printed = run(source, ((images, labels), (TEST_IMAGES[:2], TRUTH[:2])))
    rows, distances = listed(printed)
    assert "Training image 20. True: 4, Pred: 9" in printed
    assert (rows[:2], len(rows)) == ([3, 40], 9)
    assert np.count_nonzero(distances) == 7
