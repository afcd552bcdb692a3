import re

import pytest
from playwright.sync_api import expect

TABS = {
    "mnist": "canvas",
    "mnist?v=2&numbers=1": '[data-testid="knn-unroll"]',
    "mnist?v=2&view=confusion": '[data-testid="knn-matrix"]',
    "mnist?v=2&view=cost": '[data-testid="knn-chart"]',
    "limits": '[aria-label="Step by step"]',
    "limits?v=2&view=same": "canvas",
    "dimensions": '[data-testid="knn-chart"]',
    "dimensions?v=2&view=noise": '[data-testid="knn-chart"]',
    "dimensions?v=2&view=mnist": '[data-testid="knn-chart"]',
}


def tile(app, index):
    return app.page.locator(f'[data-index="{index}"]')


def neighbors(app):
    return app.page.get_by_role("group", name="Nearest neighbors").first.locator("canvas")


def test_gallery_slider_and_inspection(app):
    app.open("mnist").shows("9,688 of 10,000")
    expect(tile(app, 0)).to_have_text("True: 7, Pred: 7")
    app.slide("k (neighbors)", -2)
    app.shows("9,705 of 10,000")
    tile(app, 2).click()
    app.predicts(1)
    expect(neighbors(app)).to_have_count(3)

    box = app.page.get_by_label("Go to image")
    box.fill("9999")
    box.press("Enter")
    expect(tile(app, 9999)).to_have_attribute("aria-pressed", "true")
    app.predicts(6)
    app.press("Mistakes")
    expect(app.page.locator(".tile.wrong")).to_have_count(24)
    app.shows("295 images pass these filters.")


def test_captions_accuracy_verdict_and_neighbors_follow_k_without_the_server(app):
    is_held = False

    def connect(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: None if is_held else server.send(message))

    app.page.route_web_socket(re.compile("stream"), connect)
    app.open("mnist?v=2&index=115&k=1")
    expect(tile(app, 115)).to_have_text("True: 4, Pred: 9")
    is_held = True
    app.slider("k (neighbors)").press("End")
    app.shows("9,534 of 10,000")
    expect(app.verdict).to_contain_text("of 50 neighbors")
    expect(neighbors(app)).to_have_count(50)
    predicted = app.verdict.get_attribute("data-prediction")
    expect(tile(app, 115)).to_have_text(f"True: 4, Pred: {predicted}")
    expect(tile(app, 111)).to_have_text("True: 7, Pred: 1")
    assert app.params["k"] == "1"


def test_the_pager_grows_again_after_a_filter_and_survives_the_matrix(app):
    app.open("mnist?v=2&show=close&k=1").shows("No image passes these filters.")
    app.press("All")
    expect(app.page.get_by_text("417", exact=True)).to_be_visible()
    app.settle().page.get_by_text("417", exact=True).click()
    expect(tile(app, 9999)).to_be_visible()
    app.press("Confusion matrix")
    app.page.get_by_role("button", name="True 4, predicted 9").click()
    app.predicts(9)
    app.settle().press("Gallery")
    expect(tile(app, 9999)).to_be_visible()


def test_a_cell_of_the_confusion_matrix_shows_its_images(app):
    app.open("mnist?view=confusion")
    cell = app.page.get_by_role("button", name="True 2, predicted 7")
    cell.press("Enter")
    expect(cell).to_have_attribute("aria-pressed", "true")
    expect(cell).to_be_focused()
    expect(app.page.locator("[data-index]")).to_have_text(["True: 2, Pred: 7"] * 4)
    app.predicts(7)


def test_the_vote_changes_while_a_distortion_is_dragged(app):
    app.open("limits").shows("Centering mends it.")
    app.predicts(6)
    track = app.slider("Shift").bounding_box()
    height = track["y"] + track["height"] / 2
    app.page.mouse.move(track["x"] + track["width"] / 2, height)
    app.page.mouse.down()
    app.page.mouse.move(track["x"], height, steps=4)
    app.predicts(0)
    app.page.mouse.up()
    app.settle().press("Rotate")
    expect(app.slider("Rotate")).to_have_attribute("aria-valuenow", "45")


def test_pointing_at_a_pixel_finds_it_among_the_numbers(app):
    app.open("mnist?v=2&numbers=1")
    box = app.page.get_by_test_id("knn-unroll").get_by_role("img").bounding_box()
    app.page.mouse.move(box["x"] + box["width"] * 7.5 / 28, box["y"] + box["height"] * 8.5 / 28)
    app.shows("Row 9, column 8 is number 232 of 784. Its value is 254.")


@pytest.mark.parametrize("phone", [True, False])
def test_the_picture_k_and_the_verdict_are_on_the_first_screen(new_app, phone):
    app = new_app(phone=phone)
    for path, picture in TABS.items():
        page = app.open(path).page
        k = page.get_by_test_id("knn-k")
        for part in (page.locator(picture).first, app.verdict, *k.all()):
            expect(part, path).to_be_in_viewport(ratio=0.99)
