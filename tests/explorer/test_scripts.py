"""The scripts of Neighbors and Choose k run without this project, and print what the page shows."""

import json
import re
import sys
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

from knn_core import ImageKNN
from knn_core.curves import leave_one_out, validate
from knn_core.datasets.mnist import shared_mnist
from knn_core.voting import MAJORITY
from knn_explorer.state import links
from knn_explorer.views.choose_k.script import choose_k_script
from knn_explorer.views.choose_k.settings import SOURCE

TWO_POINTS = "data=grid&edits=" + "~".join(["e0"] * 7)


@pytest.fixture
def run(view, new_user, capsys):
    def run(address):
        page, name = view(address), address.partition("?")[0]
        links.apply(import_module(f"knn_explorer.views.{name}.settings").PAGE.in_link, page.params)
        source = getattr(import_module(f"knn_explorer.views.{name}.script"), f"{name}_script")()
        assert set(re.findall(r"^(?:import|from) (\w+)", source, re.M)) <= {"numpy", "sklearn"}
        exec(source, {})
        return page, capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    "scene",
    [
        "data=iris&metric=manhattan",
        "data=iris&k=8&metric=minkowski&p=1.5&weights=distance&query=6.3_2.9",
        "data=grid&k=2&query=1.6_2&ties=nearest",
        "data=grid&k=40&edits=e0~e0~l0_1&metric=cosine",
        TWO_POINTS,
    ],
)
def test_neighbors_script(run, scene):
    page, printed = run(f"neighbors?{scene}")
    verdict = page["verdict"]
    assert f"Neighbors: {verdict['table']['Row'][: verdict['count']]}" in printed
    assert printed.endswith(f"Prediction: {verdict['prediction']}\n")


@pytest.mark.parametrize(
    "scene",
    [
        "data=spirals&n=60&seed=2&ties=random&classes=3",
        "data=iris&metric=manhattan&ties=shrink",
        "data=iris&edits=e3&weights=distance&metric=cosine",
        "data=iris&ties=nearest",
    ],
)
def test_choose_k_script(run, scene):
    page, printed = run(f"choose_k?{scene}")
    assert re.search(r"Use k = \d+", printed)[0] + "." in page.says
    errors = json.loads(re.search(r"\[.*\]", printed)[0])
    assert errors == pytest.approx(page["curves"]["series"][1]["y"], abs=1e-4)


def test_two_points_are_too_few_on_the_page_and_in_the_script(run):
    page, printed = run(f"choose_k?{TWO_POINTS}")
    assert printed.strip() == page.app.error[0].value


def test_choose_k_script_for_images(new_user, monkeypatch, capsys):
    (images, labels), test = shared_mnist()
    images, labels, rows = images[:600], labels[:600], np.arange(400, 600)
    mnist = SimpleNamespace(load_data=lambda: ((images, labels), test))
    monkeypatch.setitem(sys.modules, "keras.datasets", SimpleNamespace(mnist=mnist))
    SOURCE.set("images")
    source = re.sub(r"FIRST = \d+\nSTOP = \d+", "FIRST, STOP = 400, 600", choose_k_script())
    assert "knn_core" not in re.findall(r"^(?:import|from) (\w+)", source, re.M)
    exec(source, {})
    found = ImageKNN("pixels").fit(images, labels).kneighbors(images[rows], 51)
    validation = validate(leave_one_out(found, rows, labels), MAJORITY)
    printed = capsys.readouterr().out
    assert printed.endswith(f"Use k = {validation.best_k}\n")
    assert json.loads(re.search(r"\[.*\]", printed)[0]) == pytest.approx(1 - validation.mean)
