import numpy as np
from playwright.sync_api import expect

from benchmarks.photo_scenes import SCENES
from knn_core.images.photo.decoding import MAX_BYTES

SEVEN = [(0.25, 0.2), (0.75, 0.2), (0.45, 0.85)]


def ring(x, y, across, down, start=0.0, stop=6.4):
    return [(x + across * np.cos(t), y + down * np.sin(t)) for t in np.linspace(start, stop, 12)]


def on_screen(app, points):
    box = app.page.get_by_test_id("knn-sketchpad").bounding_box()
    return [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]


def draw(app, *strokes):
    for points in strokes:
        first, *rest = on_screen(app, points)
        app.page.mouse.move(*first)
        app.page.mouse.down()
        for spot in rest:
            app.page.mouse.move(*spot)
        app.page.mouse.up()


def photo_of(number):
    return SCENES["Ballpoint"](number, np.random.default_rng(0))


def has_no_answer(app, text):
    expect(app.verdict).to_contain_text(text)
    expect(app.page.locator("[data-prediction]")).to_have_count(0)
    expect(app.page.get_by_role("group", name="Nearest neighbors")).to_have_count(0)


def test_a_number_is_read_digit_by_digit_and_survives_a_reload(app):
    app.open("draw")
    draw(app, ring(0.8, 0.5, 0.1, 0.2))
    app.predicts(0)
    draw(app, [(0.1, 0.3), (0.1, 0.7)], [(0.3, 0.3), (0.55, 0.3), (0.4, 0.7)])
    expect(app.verdict).to_have_text("The number is 170.")
    expect(app.page.get_by_test_id("knn-digit")).to_have_count(3)
    app.settle().page.mouse.click(*on_screen(app, [(0.42, 0.5)])[0])
    expect(app.page.get_by_test_id("knn-second-verdict")).to_have_attribute("data-prediction", "7")
    app.reload().predicts(170)
    app.press("Undo")
    app.predicts(10)
    app.press("Clear")
    has_no_answer(app, "Draw a digit")
    app.press("Undo")
    app.predicts(10)


def test_a_smiley_is_unlike_anything(app):
    app.open("draw")
    eyes = [(0.4, 0.35), (0.4, 0.45)], [(0.6, 0.35), (0.6, 0.45)]
    draw(app, ring(0.5, 0.5, 0.35, 0.35), *eyes, ring(0.5, 0.55, 0.2, 0.15, 0.3, 2.8))
    expect(app.verdict).to_contain_text("unlike anything it has seen")
    assert app.verdict.get_attribute("data-prediction") in set("0123456789")
    app.shows("Yours: ")


def test_a_lesson_carries_over_is_private_and_can_be_removed(new_app):
    mine, yours = new_app().open("draw"), new_app().open("draw")
    lessons = mine.page.get_by_test_id("knn-lesson")
    draw(mine, SEVEN)
    mine.predicts(7)
    mine.page.get_by_role("radio", name="1").dblclick()
    mine.predicts(1)
    mine.settle().press("Clear")
    draw(mine, [(0.27, 0.21), (0.74, 0.19), (0.47, 0.84)])
    mine.shows("1 (yours)")
    mine.reload().predicts(1)
    draw(yours, SEVEN)
    yours.predicts(7)
    mine.press("Clear")
    has_no_answer(mine, "Draw a digit")
    expect(lessons).to_have_count(1)
    mine.press("Remove this 1")
    expect(lessons).to_have_count(0)
    mine.press("Undo")
    mine.predicts(7)


def test_a_photo_takes_the_place_of_the_canvas_until_it_is_removed_or_gone(app):
    app.open("draw")
    draw(app, SEVEN)
    app.predicts(7)
    with app.page.expect_file_chooser() as chooser:
        app.press("Use a photo")
    chooser.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo_of("25")})
    app.predicts(25)
    app.page.get_by_role("button", name="Digit 1: 2").click()
    expect(app.page.get_by_test_id("knn-second-verdict")).to_have_attribute("data-prediction", "2")
    app.press("Remove photo")
    app.predicts(7)
    app.press("Undo")
    app.predicts(25)
    app.settle().upload(photo_of("8"), "*mine*.jpg")
    app.predicts(8)
    app.press("Undo")
    app.predicts(25)
    has_no_answer(app.reload(), "a.jpg is no longer loaded")
    app.press("Undo")
    app.predicts(7)


def test_a_refused_photo_leaves_no_answer_and_loses_no_drawing(app):
    alert = app.open("draw").page.get_by_test_id("stAlert")
    app.upload(b"not a picture", "*notes*.txt")
    has_no_answer(app, "*notes*.txt could not be read")
    expect(alert).to_contain_text("not a PNG")
    app.press("Undo")
    app.predicts(3)
    app.settle().upload(bytes(MAX_BYTES + 1), "huge.png")
    has_no_answer(app, "huge.png could not be read")
    expect(alert).to_contain_text("20 MB")
    draw(app, SEVEN)
    app.predicts(7)
    expect(alert).to_have_count(0)


def test_a_phone_has_it_all_in_sight_and_clears_right_after_a_fast_stroke(new_app):
    app = new_app(phone=True, is_mobile=True).open("draw")
    app.predicts(3)
    for part in app.page.get_by_test_id("knn-sketchpad"), app.slider("k"), app.verdict:
        expect(part).to_be_in_viewport(ratio=1)
    touch = app.page.context.new_cdp_session(app.page)
    clear = app.page.get_by_role("button", name="Clear").bounding_box()

    def send(kind, *spots):
        points = [{"x": x, "y": y} for x, y in spots]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    first, *rest = on_screen(app, [(0.5, y) for y in np.linspace(0.1, 0.9, 6)])
    send("touchStart", first)
    for spot in rest:
        send("touchMove", spot)
    send("touchEnd")
    send("touchStart", (clear["x"] + 10, clear["y"] + 10))
    send("touchEnd")
    has_no_answer(app, "The canvas is empty")
    with app.page.expect_file_chooser() as chooser:
        app.press("Camera")
    assert chooser.value.element.get_attribute("capture") == "environment"
