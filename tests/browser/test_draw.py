import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from knn_core.datasets.mnist import shared_mnist

SEVEN = [(0.25, 0.2), (0.75, 0.2), (0.45, 0.85)]
ZERO = [(0.8 + 0.08 * np.cos(t), 0.8 + 0.13 * np.sin(t)) for t in np.linspace(0, 6.4, 16)]


def draw(app, points):
    box = app.page.get_by_test_id("knn-sketchpad").bounding_box()
    app.drag(*((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points))


def upload(app, data, name="digit.png"):
    file = {"name": name, "mimeType": "image/png", "buffer": data}
    app.page.locator("input[type=file]").set_input_files(file)


def test_draw_undo_and_clear(app):
    app.open("draw")
    draw(app, ZERO)
    app.predicts(0)
    app.press("Clear")
    expect(app.verdict).to_contain_text("Draw a digit")
    assert app.verdict.get_attribute("data-prediction") is None
    draw(app, [(0.62, 0.15), (0.6, 0.85)])
    app.predicts(1)
    draw(app, [(0.35, 0.15), (0.28, 0.55), (0.75, 0.55)])
    app.predicts(4)
    app.press("Undo")
    app.predicts(1)


def test_teaching_changes_the_answer_for_one_user_only(new_app):
    mine, yours = new_app().open("draw"), new_app().open("draw")
    draw(mine, SEVEN)
    mine.predicts(7)
    mine.page.get_by_role("radio", name="4").click()
    mine.predicts(4)
    mine.shows("4 (yours)")
    draw(yours, SEVEN)
    yours.predicts(7)
    mine.press("Undo teaching (1)")
    mine.predicts(7)


def test_a_photo_is_read_and_a_broken_one_keeps_the_drawing(app):
    photo = io.BytesIO()
    Image.fromarray(255 - shared_mnist()[1][0][1]).resize((300, 300)).save(photo, "PNG")
    app.open("draw").press("Use a photo")
    upload(app, photo.getvalue())
    app.predicts(2)
    upload(app, b"not a picture")
    expect(app.page.get_by_test_id("stAlert")).to_be_visible()
    app.predicts(3)
    app.page.keyboard.press("Escape")
    draw(app, SEVEN)
    app.predicts(7)
    expect(app.page.get_by_test_id("stAlert")).to_have_count(0)
