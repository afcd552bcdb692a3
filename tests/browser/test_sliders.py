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
