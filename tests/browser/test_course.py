"""Taking the course, presenting it, and making a lesson."""

import json

from playwright.sync_api import expect

from knn_explorer import SITE
from knn_explorer.course import chapters


def question(app):
    return app.page.get_by_test_id("knn-question")


def why(app):
    return app.page.get_by_test_id("knn-why")


def test_a_student_guesses_is_told_why_and_resumes_another_day(new_app):
    first, second, *_ = chapters.course()
    app = new_app(phone=True).open()
    app.press("Start the course")
    expect(question(app)).to_have_text(first.question)
    expect(app.settle().plane).to_be_in_viewport(ratio=0.99)
    expect(app.page.locator("[data-prediction]")).to_have_count(0)
    app.press("setosa")
    app.settle().page.get_by_role("button", name="Reveal").dblclick()
    expect(why(app)).to_contain_text("Not quite. The known flower most like yours is a versicolor")
    app.reload().predicts("versicolor")
    expect(why(app)).to_contain_text("Not quite.")
    app.press("Next")
    expect(question(app)).to_have_text(second.question)
    expect(question(app.back())).to_have_text(first.question)
    app.forward()

    tomorrow = app.another_tab().open()
    tomorrow.page.get_by_role("button", name="Resume").click()
    expect(question(tomorrow)).to_have_text(second.question)


def test_a_clicker_takes_a_presenter_through_the_whole_course(app):
    app.open().press("Start the course")
    expect(question(app)).to_be_visible()
    app.settle().press("Teach")
    app.press("Present")
    expect(app.page.get_by_test_id("stHeader")).to_be_hidden()
    for stop in chapters.course():
        expect(question(app)).to_have_text(stop.question)
        expect(app.settle().page.locator("[data-prediction]")).to_have_count(0)
        app.page.keyboard.press("PageDown")
        expect(why(app)).not_to_be_empty()
        expect(app.settle().page.get_by_test_id("stAlert")).to_have_count(0)
        app.page.keyboard.press("ArrowRight")
    app.shows("You have finished the course")
    app.settle().page.keyboard.press("Escape")
    expect(app.page.get_by_test_id("stHeader")).to_be_visible()


def test_a_teacher_makes_reorders_saves_and_loads_a_lesson(app):
    app.open()
    app.press("My lesson")
    app.shows("Load a saved lesson")
    app.upload((SITE / "tests/explorer/saved/lesson-v1.json").read_bytes(), "lesson.json")
    app.shows("2. Which k is best?")

    app.open("dimensions?v=2&d=100").press("Teach")
    app.page.get_by_label("Question").fill("How *near*?")
    app.page.get_by_label("Choices, one a line").fill("Near\n* Far")
    app.press("Add as stop 3")
    app.press("Open my lesson (3)")
    app.page.get_by_role("button", name="Earlier").last.click()
    app.shows("2. How *near*?")
    saved = json.loads(app.reload().download("Save as a file").read_text())["stops"][1]
    assert (saved["settings"], saved["right"]) == ({"v": "2", "d": "100"}, "Far")

    app.press("Start my lesson")
    expect(question(app)).to_have_text("Who wins {here}? <b>Think</b>")
    app.settle().press("Reveal")
    expect(why(app)).to_have_text("All three are B. ![x](http://localhost/x.png)")


def test_why_is_closed_until_asked_for(app):
    app.open("mnist")
    expect(app.page.get_by_text("An image is a point")).to_have_count(0)
    app.press("Why?")
    app.shows("An image is a point")
    expect(app.page.locator(".katex").first).to_be_visible()
    expect(app.page.locator(".katex-error")).to_have_count(0)
