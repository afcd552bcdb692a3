import re

from playwright.sync_api import expect


def is_at(slider, value):
    expect(slider).to_have_attribute("aria-valuenow", str(value))


def along(slider, part):
    box = slider.bounding_box()
    return box["x"] + part * box["width"], box["y"] + box["height"] / 2


def test_k_reports_before_the_release_and_by_keys_and_stepper(app):
    k = app.open("neighbors?v=2&data=grid&k=1").page.get_by_test_id("knn-k")
    app.page.mouse.move(*along(k, 0.02))
    app.page.mouse.down()
    app.page.mouse.move(*along(k, 0.99), steps=15)
    expect(app.verdict).to_contain_text("of 9 neighbors")
    app.page.mouse.up()
    assert app.settle().params["k"] == "9"
    for _ in range(3):
        app.press("Decrease k (neighbors)")
    app.slide("k (neighbors)", -2)
    is_at(k, 4)
    assert app.settle().params["k"] == "4"
    is_at(app.reload().slider("k (neighbors)"), 4)


def test_a_slider_under_more_works_and_is_named_outside(app):
    app.open("neighbors?v=2&noise=0.3").press("More")
    app.slide("Noise", 2)
    assert app.settle().params["noise"] == "0.4"
    is_at(app.slider("Noise"), 0.4)
    app.shows("Noise: 0.4")


def test_the_answer_follows_k_while_the_server_hears_nothing(app):
    app.open("neighbors?v=2&data=grid&k=1")
    regions = app.plane.locator("canvas").first
    app.page.evaluate(
        """() => {
          const send = WebSocket.prototype.send, held = [];
          WebSocket.prototype.send = function (message) { held.push([this, message]); };
          window.release = () => {
            WebSocket.prototype.send = send;
            held.forEach(([socket, message]) => socket.send(message));
          };
        }"""
    )
    for k in range(2, 10):
        app.slide("k (neighbors)", 1)
        expect(app.verdict).to_contain_text(f"of {k} neighbors")
        expect(app.plane.locator("[data-neighbors]")).to_have_attribute("data-neighbors", str(k))
        expect(app.page.get_by_role("group", name="Neighbors").locator("tbody tr")).to_have_count(k)
    ahead = app.verdict.text_content()
    app.page.evaluate("release()")
    assert app.settle().params["k"] == "9"
    expect(app.verdict).to_have_text(ahead)
    dragged = regions.evaluate("canvas => canvas.toDataURL()")
    app.reload()
    expect(regions).to_have_attribute("data-painted", re.compile(r"\d"))
    assert regions.evaluate("canvas => canvas.toDataURL()") == dragged
