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


def test_gallery_slider_and_inspection(app):
    app.open("mnist").shows("9,688 of 10,000")
    expect(app.page.locator('[data-index="0"]')).to_have_text("True: 7, Pred: 7")
    app.slide("k (neighbors)", -2)
    app.shows("9,705 of 10,000")
    app.page.locator('[data-index="2"]').click()
    app.predicts(1)
    neighbors = app.page.get_by_role("group", name="Nearest neighbors")
    expect(neighbors.locator("canvas")).to_have_count(3)

    box = app.page.get_by_label("Go to image")
    box.fill("9999")
    box.press("Enter")
    expect(app.page.locator('[data-index="9999"]')).to_have_attribute("aria-pressed", "true")
    app.predicts(6)
    app.press("Mistakes")
    expect(app.page.locator(".tile.wrong")).to_have_count(24)


def test_a_cell_of_the_confusion_matrix_shows_its_images(app):
    app.open("mnist?view=confusion")
    cell = app.page.get_by_role("button", name="True 2, predicted 7")
    cell.press("Enter")
    expect(cell).to_have_attribute("aria-pressed", "true")
    expect(cell).to_be_focused()
    expect(app.page.locator("[data-index]")).to_have_text(["True: 2, Pred: 7"] * 5)
    app.predicts(7)
    app.page.get_by_role("button", name="True 4, predicted 9").click()
    app.predicts(9)


def test_k_metric_and_edits_survive_a_change_of_page(app):
    app.open("neighbors?k=60&metric=manhattan")
    app.press("Add")
    app.click_at(0, 0)
    expect(app.plane).to_have_attribute("data-points", "101")
    app.go("MNIST")
    app.shows("9,438 of 10,000")
    app.go("Choose k")
    expect(app.page.locator("[data-points]").first).to_have_attribute("data-points", "101")
    app.go("Neighbors")
    expect(app.slider("k (neighbors)")).to_have_value("60")
    expect(app.verdict).to_contain_text("of 60 neighbors")
    expect(app.plane).to_have_attribute("data-points", "101")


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


def test_sliding_a_distortion_changes_the_vote(app):
    app.open("limits")
    expect(app.page.get_by_test_id("knn-second-verdict")).to_have_attribute("data-prediction", "0")
    expect(app.verdict).not_to_have_attribute("data-prediction", "0")
    app.slider("Shift").press("Home")
    app.predicts(0)
