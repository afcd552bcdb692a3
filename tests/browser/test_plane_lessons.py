import re

import pandas as pd
import pytest
from playwright.sync_api import expect

TABS = [
    *(
        f"neighbors?v=2&{tab}"
        for tab in ("", "quiz=1", "view=steps", "view=scale", "view=regression")
    ),
    *(f"choose_k?v=2&{tab}" for tab in ("", "view=variance", "view=bayes")),
]


def button(app, name):
    return app.page.get_by_role("button", name=name)


def test_steps_step_and_play(app):
    app.open("neighbors?v=2&view=steps&data=grid&k=3").press("Next")
    expect(app.page.locator("[aria-current=step]")).to_contain_text("np.sqrt")
    expect(app.page.get_by_test_id("knn-values")).to_contain_text("√(0.5² + 0.3²) = 0.583")
    app.settle().press("Next")
    expect(app.page.get_by_test_id("knn-values")).to_contain_text("[2.267, 1.655, 1.53,")
    app.settle().press("Next")
    app.settle().press("Play")
    app.predicts("B")
    expect(button(app, "Play")).to_be_visible()
    assert app.settle().params["step"] == "5"


def test_the_quiz_keeps_score_through_a_double_click_and_a_reload(app):
    app.open("neighbors?view=quiz&data=grid&k=9")
    assert app.verdict.get_attribute("data-prediction") is None
    button(app, "▲ B").dblclick()
    app.shows("Right, B. Question 1 of 8. Score: 1 of 1.")
    box = button(app, "Next question").bounding_box()
    app.page.mouse.dblclick(box["x"] + 20, box["y"] + 20)
    app.settle().page.mouse.click(box["x"] + 20, box["y"] + 20)  # A slower second click.
    app.settle().shows("Question 2 of 8. Score: 1 of 1.")
    button(app, "● A").click()
    app.reload().shows("Not A. Question 2 of 8. Score: 1 of 2.")
    app.predicts("B")


def test_a_tool_does_not_work_where_it_cannot_be_seen(app):
    app.open("neighbors?v=2&data=grid").press("Erase")
    for tab, view in ("Step by step", "steps"), ("Scale", "scale"), ("Regression", "regression"):
        app.press(tab)
        app.page.wait_for_url(re.compile(f"view={view}"))
        points, before = (
            app.settle().plane.get_attribute(f"data-{x}") for x in ("points", "query")
        )
        app.click_at(1, 1)
        expect(app.settle().plane).not_to_have_attribute("data-query", before)
        expect(app.plane).to_have_attribute("data-points", points)


def test_regressions_noise_leaves_the_edited_points_alone(app):
    app.open("neighbors?v=2&edits=e0~e0&view=regression").press("More")
    app.slide("Noise", 2)
    app.settle().page.keyboard.press("Escape")
    app.press("Explore")
    expect(app.settle().plane).to_have_attribute("data-points", "198")
    assert (app.params["edits"], app.params["curve_noise"]) == ("e0~e0", "0.7")


def test_the_chart_moves_k_and_its_csv_and_code_download(app):
    chart = app.open("choose_k?v=2").page.get_by_test_id("knn-chart")
    box = chart.bounding_box()
    app.page.mouse.click(box["x"] + 5, box["y"] + 100)
    expect(app.verdict).to_contain_text("k = 1 overfits")
    expect(chart).to_have_attribute("data-cursor", "1")
    assert app.settle().params["k"] == "1"
    table = pd.read_csv(app.download("Download CSV"))
    best = table["k"][table["cross_validated"][::-1].round(9).idxmax()]
    expect(app.verdict).to_contain_text(f"Use k = {best}.")
    app.press("Show the code")
    assert "import numpy" in app.download("Download choose_k.py").read_text()


@pytest.mark.parametrize("phone", [False, True])
def test_picture_slider_and_verdict_are_on_the_first_screen(new_app, phone):
    app = new_app(phone=phone)
    for address in TABS:
        picture = app.open(address).page.locator("[data-bounds], [data-testid=knn-chart]").first
        for part in picture, app.page.get_by_role("slider").first, app.verdict:
            expect(part, address).to_be_in_viewport(ratio=0.99)
    app.open("neighbors?v=2").press("More")
    panel = app.settle().page.get_by_test_id("stPopoverBody").bounding_box()
    assert panel["y"] + panel["height"] < app.verdict.bounding_box()["y"]
