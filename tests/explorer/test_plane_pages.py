import json
import re

import numpy as np
import pytest

from knn_core.evaluation import Validation
from knn_explorer.views.choose_k.findings import advice, winners

NEIGHBORS = ["view=explore&test=1&linear=1", "quiz=1", "view=steps&step=5", "view=scale"]
CHOOSE_K = ["view=curves", "compare=1", "view=variance", "view=bayes"]
VIEWS = [
    *(f"neighbors?v=2&{tab}" for tab in [*NEIGHBORS, "view=regression&test=1&linear=1"]),
    *(f"choose_k?v=2&{tab}" for tab in CHOOSE_K),
]
ONE_POINT = "data=grid&edits=" + "~".join(["e0"] * 8)
HARD_SCENES = {
    "one point": ONE_POINT,
    "cosine": "data=grid&k=5000&metric=cosine&query=0_0&weights=distance",
    "duplicates": "data=blobs&noise=0&classes=5&n=10&metric=minkowski&p=0.5&ties=shrink&k=10",
}


def payloads(page):
    return [json.loads(element.proto.bytes) for element in page.app.get("bidi_component")]


def errors(page):
    return {each["name"]: each["y"] for each in page["curves"]["series"]}


@pytest.mark.parametrize("scene", HARD_SCENES)
def test_every_tab_takes_a_hard_scene(view, scene):
    for address in VIEWS:
        shown = view(f"{address}&{HARD_SCENES[scene]}")
        assert not shown.app.warning
        if scene == "one point" and address.endswith(("curves", "compare=1")):
            problems = [error.value[:34] for error in shown.app.error]
            assert problems == ["Choosing k needs at least 3 points"]
        else:
            assert not shown.app.error
            assert shown["verdict"]["sentence"]


@pytest.mark.parametrize("address", VIEWS)
def test_a_hidden_answer_is_not_even_sent(view, address):
    sent = payloads(view(f"{address}&hide=answer"))
    planes = [each for each in sent if "backdrop" in each]
    assert planes
    for plane in planes:
        backdrop = json.loads(plane["backdrop"])
        assert not any([*plane["images"], *plane["linked"], *plane["outline"], *plane["frames"]])
        assert not any([backdrop["curves"], backdrop["tested"]])
    for key in "prediction", "scores", "table", "series", "values":
        assert not any(each.get(key) for each in sent)


def test_a_link_hides_controls_and_keeps_their_values(view):
    page = view("neighbors?k=7&hide=k.view.edits")
    assert not any("stops" in each for each in payloads(page))
    assert not page.app.segmented_control
    assert [toggle.label for toggle in page.app.toggle] == ["Test points", "Linear model"]
    assert (page["plane"]["edits"], page["plane"]["count"]) == (None, 7)


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("neighbors?data=grid&k=2", "2 of 2 neighbors are B, so the prediction is B."),
        ("neighbors?data=grid&k=2&query=1.6_2.0", "1 vote each. By the lowest label, it is A."),
        ("neighbors?data=grid&k=2&query=1.6_2.0&ties=nearest", "among them, it is B."),
        ("neighbors?data=iris&metric=manhattan", "is versicolor. As close as the last neighbor"),
        ("neighbors?data=grid&query=2_1&weights=distance", "An exact match takes the whole vote"),
        ("neighbors?data=grid&k=9", "majority baseline"),
        ("neighbors?view=scale&stretch=8&standardize=1", "5 of the 5 neighbors from before"),
        ("neighbors?v=2&view=steps&data=grid&step=1", "√(0.5² + 0.3²) = 0.583"),
        ("neighbors?v=2&view=steps&data=grid&step=1&metric=manhattan", "0.5 + 0.3 = 0.8"),
        ("choose_k?n=300&noise=0.7", "Use k = 23."),
        ("choose_k?view=variance", "steadier from sample to sample at k = 25"),
        ("choose_k?view=variance&large=100", "majority baseline"),
    ],
)
def test_the_page_says(view, address, words):
    assert words in view(address).says


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("neighbors?view=quiz&hide=view", {"quiz": "1", "hide": "view.quiz"}),
        ("neighbors?view=steps&step=4", {"view": "steps", "step": "5"}),
        ("neighbors?data=circles", {"data": None, "query": "1.6_-0.3"}),
        ("choose_k?view=compare", {"compare": "1"}),
        (
            "neighbors?view=regression&n=30&seed=4",
            {"view": "regression", "n": "30", "seed": "4", "samples": "30", "curve_seed": "4"},
        ),
    ],
)
def test_a_version_1_link_opens_the_view_that_took_its_place(view, old, new):
    expected = {"v": "2", "data": "moons", "n": "100", "noise": "0.6"} | new
    assert view(old).params == {key: text for key, text in expected.items() if text}


@pytest.mark.parametrize(
    "address",
    [
        "neighbors?v=2&data=iris&metric=chebyshev&ties=random&linear=1",
        "neighbors?v=2&weights=distance&metric=cosine",
        "neighbors?v=2&view=scale",
        "neighbors?v=2&view=regression",
        "choose_k?v=2",
    ],
)
def test_the_answers_sent_ahead_are_those_of_a_run_at_that_k(view, address):
    page = view(address)
    ahead = page["verdict"]["ahead"]["answers"]
    assert {str(stop[0]) for stop in page["control-k"]["stops"]} <= ahead.keys()
    for k in 2, 37, 100:
        assert ahead[str(k)].items() <= page.slide("k", k)["verdict"].items()


def test_the_steps_end_in_explores_verdict(view):
    model = "v=2&data=grid&k=3&query=1.7_1.2&metric=chebyshev&weights=distance"
    steps = view(f"neighbors?{model}&view=steps&step=5")
    assert steps.says == view(f"neighbors?{model}").says
    assert "weights, 1 / distance: [3.333, 1.429, 1.25]" in steps["listing"]["values"]


def test_the_table_has_positions_and_weights_only_where_they_differ(view):
    table = view("neighbors?v=2&data=grid")["verdict"]["table"]
    assert list(table) == ["Row", "Position", "Label", "Distance"]
    assert table["Position"][0] == "(2, 3)"
    weighted = view("neighbors?v=2&data=grid&weights=distance")["verdict"]["table"]
    assert weighted["Weight"][0] == "1.715"


def test_choose_k_opens_on_a_plain_u_and_explore_agrees(view):
    page = view("choose_k?v=2")
    curves, best = errors(page), int(re.search(r"Use k = (\d+)", page.says)[1])
    assert len(curves["Test"]) == 200
    assert curves["Training"][0] == 0
    for name in "Cross-validated", "Test":
        assert curves[name][best - 1] + 0.045 < min(curves[name][0], curves[name][-1])
    assert page.says.startswith("k = 5 overfits")
    read = [each["readings"][4] for each in page["curves"]["series"]]
    assert [score for _, score in view("neighbors?v=2")["verdict"]["scores"]] == read[::2]
    folds = [float(score.rstrip("%")) for score in page["folds"]["scores"]]
    assert f"{np.mean(folds):.1f}%" == read[1]
    assert page.slide("k", 100).says.startswith("k = 100 underfits")


def test_a_hidden_test_curve_is_not_quoted(view):
    page = view("choose_k?v=2&hide=test")
    assert list(errors(page)) == ["Training", "Cross-validated"]
    assert "test error" not in page.says


def test_comparing_does_not_crown_k_1_and_weights_mind_a_large_k_less(view):
    page = view("choose_k?v=2&compare=1")
    assert int(re.search(r"k = (\d+)", page.says)[1]) > 5
    assert (
        errors(page)["Euclidean, by distance"][70] < errors(page)["Euclidean, uniform"][70] - 0.05
    )


def test_equal_curves_share_the_first_place():
    runs = {
        "first": Validation(np.array([[0.1, 0.7], [0.1, 0.1]])),
        "worse": Validation(np.array([[0.3, 0.3], [0.3, 0.3]])),
        "second": Validation(np.array([[0.4, 0.1], [0.4, 0.1]])),
    }
    said = winners(runs, 1)
    assert said.text == "A tie: 2 curves share the lowest error, 60.0%."
    assert "“first” (k = 2) and “second” (k = 1)" in said.note
    assert "about as good" in advice(runs["first"], 1, 1)


def test_the_bayes_tab_claims_no_limit_under_cosine(view):
    cosine, euclidean = (view(f"choose_k?view=bayes&metric={m}") for m in ("cosine", "euclidean"))
    for page, claims in (cosine, False), (euclidean, True):
        assert ("twice" in page.says) == claims
        assert ("Twice that" in [each["name"] for each in page["bayes errors"]["series"]]) == claims


def test_bias_and_variance_draws_the_true_boundary_where_there_is_one(view):
    assert view("choose_k?v=2&view=variance&n=30")["large-boundaries"]["images"][1]
    assert view("choose_k?v=2&view=variance&data=grid")["large-boundaries"]["images"][1] is None


def test_the_answers_along_the_stretch_are_those_of_a_run(view):
    page = view("neighbors?v=2&view=scale&k=9")
    verdicts, planes = (page[key]["alsoAhead"]["answers"] for key in ("verdict", "plane"))
    for stretch in 1, 7.5:
        assert verdicts[str(stretch)].items() <= page.slide("stretch", stretch)["verdict"].items()
        assert planes[str(stretch)]["linked"] == page["plane"]["linked"][:9]
