import json
import re

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.images import DISTORTIONS
from knn_core.lessons.robustness import given_to_model
from knn_explorer.state import links
from knn_explorer.views.limits.accuracy import finding
from knn_explorer.views.limits.distort import what_mends
from knn_explorer.views.limits.settings import PAGE


def table(page):
    return {value: [text for text, _ in scores] for value, _, scores in page["scores"]["rows"]}


def test_centering_needs_no_model_of_its_own():
    images = shared_mnist()[0][0][::10]
    assert (given_to_model("centered", images) == images).all()


def test_centering_gets_the_credit_for_mending_a_shift(view):
    page = view("limits")
    readings = {tile["detail"]: tile["caption"] for tile in page["steps"]["tiles"]}
    assert (readings["Pixels"], readings["Centering"]) == ("Reads 6", "Reads 0")
    assert page["mends"]["lead"] == "Centering mends it."
    assert (page["verdict"]["prediction"], page["better verdict"]["prediction"]) == ("6", "0")
    assert page.slide("shift", 0)["mends"]["lead"] == "Pixels get it right."


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ((False, False, False), "No step mends it. All of them get it wrong."),
        ((False, False, True), "Deskewing mends it. Pixels alone get it wrong."),
        ((False, True, False), "Centering mends it. Deskewing gets it wrong."),
        ((True, False, False), "Pixels get it right. Centering gets it wrong."),
    ],
)
def test_the_first_step_that_reads_the_image_is_named(outcomes, words):
    is_right = dict(zip(("pixels", "centered", "deskewed"), outcomes, strict=True))
    assert " ".join(what_mends(is_right)) == words


def test_choosing_a_distortion_shows_it_alone(view):
    page = view("limits?v=2&dim=20")
    assert "Dim (%): 20" in page.app.caption[0].value
    page.app.session_state["changes"] = {"message": json.dumps({"id": "1", "value": 1})}
    assert page.run().params == {"v": "2", "change": "rotate", "shift": "0.0", "rotate": "45.0"}
    assert page["control-rotate"]["value"] == 45


def test_each_step_gets_the_credit_for_its_own_distortion(view):
    page = view("limits?view=accuracy")
    effects = {value: [e for _, e in scores] for value, _, scores in page["scores"]["rows"]}
    assert effects["shift"] == ["", "helps", "", "", "", ""]
    assert effects["thicken"] == ["", "", "", "helps", "helps", ""]
    assert effects["cover"][1] == "harms"
    assert "pixels get 26.5% right. Centering raises that to 99.0%." in page.says
    assert (
        "No step mends it. Centering lowers it"
        in view("limits?view=accuracy&distortion=cover").says
    )


def test_199_of_200_is_not_written_as_all():
    sentence, note = finding("shift", {"pixels": 0.5, "centered": 199 / 200, "learned": 1.0})
    assert (sentence[-9:], note[-7:]) == ("to 99.5%.", "100.0%.")


def test_the_error_rates_say_how_they_vote_and_agree_with_the_mnist_page(view):
    page = view("limits?v=1&view=ladder&learned=1")
    assert page.params == {"v": "2", "view": "accuracy", "distortion": "none"}
    assert "pixels get 3.09% wrong" in page.says
    assert "weighted by distance" in page.says
    rows = re.findall(r"\| ([\w ]+) \| (\d+) \| (\w+) \| ([\d.]+)%", page.text)
    errors = [float(error) for *_, error in rows[:4]]
    assert errors == sorted(errors, reverse=True)
    assert errors[3] < 0.6
    _, k, votes, error = rows[1]
    there = view(f"mnist?v=2&method=deskewed&k={k}&weights=distance")["accuracy"]["lead"]
    assert (votes, there) == ("weighted", f"Accuracy {100 - float(error):.2f}%:")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("view=accuracy&distortion=dim", "view=accuracy&distortion=dim"),
        ("view=ladder&distortion=dim&hide=learned", "view=accuracy&distortion=none"),
        ("rotate=30", "rotate=30"),
        ("shift=0&cover=5&dim=10", "shift=0&cover=5&dim=10&change=dim"),
        ("hide=shift.k", "change=rotate&hide=shift.k.change"),
        ("shift=x&k=200", "shift=x&k=50"),
    ],
)
def test_version_1_links_open_the_view_that_took_their_place(old, new):
    assert links.upgraded(PAGE, links.from_query(old)).params == links.from_query(f"v=2&{new}")


def test_the_different_images_are_equally_far(view):
    tiles = view("limits?view=same")["same"]["tiles"][1:]
    distances = [int(re.sub(r"\D", "", tile["detail"])) for tile in tiles]
    assert len(distances) >= 5
    assert np.allclose(distances, 1500, rtol=0.02)


@pytest.mark.parametrize("tab", ["distort", "accuracy", "same"])
def test_a_hidden_answer_is_not_given_away(view, tab):
    page = view(f"limits?v=2&view={tab}&hide=answer")
    sent = b"".join(element.proto.bytes for element in page.app.get("bidi_component"))
    assert not re.search(rb'"sentence"|Reads|d = \d|\d\.\d%', sent)
    if tab == "accuracy":
        assert table(page) == {name: ["?"] * 6 for name in ("none", *DISTORTIONS)}
    else:
        assert b"Original" in sent
