import pandas as pd
from playwright.sync_api import expect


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


def test_curves_and_code_download(app):
    table = pd.read_csv(app.open("choose_k").download("Download CSV"))
    best = table["k"][table["cross_validated"][::-1].round(9).idxmax()]
    expect(app.verdict).to_contain_text(f"Use k = {best}.")
    app.press("Show the code")
    assert "accuracy_by_k" in app.download("Download choose_k.py").read_text()
