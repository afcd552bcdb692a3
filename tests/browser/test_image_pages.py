import numpy as np
from playwright.sync_api import expect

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


def test_sliding_a_distortion_changes_the_vote(app):
    app.open("limits")
    expect(app.page.get_by_test_id("knn-second-verdict")).to_have_attribute("data-prediction", "0")
    expect(app.verdict).not_to_have_attribute("data-prediction", "0")
    app.slider("Shift").press("Home")
    app.predicts(0)
