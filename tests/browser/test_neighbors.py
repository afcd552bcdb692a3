import numpy as np
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier

from knn_core.plane.scene import Recipe, make_scene


def rows(app):
    return app.page.get_by_role("group", name="Neighbors", exact=True).locator("td:nth-child(2)")


def query(app):
    return [float(part) for part in app.plane.get_attribute("data-query").split(",")]


def test_clicks_get_scikit_learns_neighbors_and_vote(app):
    scene = make_scene(Recipe("moons"))
    oracle = KNeighborsClassifier().fit(scene.points, scene.labels)
    app.open("neighbors?data=moons")
    for x, y in np.random.default_rng(0).uniform(-2, 2, (6, 2)):
        app.click_at(x, y)
        asked = query(app)
        assert np.allclose(asked, (x, y), atol=0.03)
        expect(rows(app)).to_have_text([str(row) for row in oracle.kneighbors([asked])[1][0]])
        app.predicts("AB"[oracle.predict([asked])[0]])


def test_axes_have_equal_scale(app):
    app.open("neighbors?data=iris")
    (x0, y0), (x1, y1) = app.spot(5, 3), app.spot(6, 4)
    assert abs((x1 - x0) - (y0 - y1)) < 1


def test_the_vote_follows_a_drag_before_release(app):
    app.open("neighbors?data=grid&k=1")
    app.predicts("B")
    app.page.mouse.move(*app.spot(3, 3))
    app.page.mouse.down()
    app.page.mouse.move(*app.spot(1.1, 1.1), steps=20)
    expect(rows(app)).to_have_text(["0"])
    app.predicts("A")


def test_arrow_keys_move_the_query(app):
    app.open("neighbors?data=grid&k=1&query=1.6_2")
    app.predicts("B")
    app.plane.press("Shift+ArrowLeft")
    app.predicts("A")


def test_slider_metric_and_tie_rule(app):
    app.open("neighbors?data=grid&k=1&query=1.6_2")
    app.slide("k (neighbors)", 1)
    expect(app.verdict).to_contain_text("A tie: A and B have 1 vote each")
    app.predicts("A")
    app.press("More")
    app.choose("Tie rule", "Nearest neighbor")
    app.predicts("B")
    app.press("More")
    app.choose("Metric", "Cosine")
    expect(rows(app)).to_have_text(["5", "0"])


def test_add_move_relabel_erase_and_undo(app):
    app.open("neighbors?data=grid&k=1&query=2.5_2.6")
    app.press("Add")
    app.click_at(2.5, 2.5)
    expect(rows(app)).to_have_text(["9"])
    app.predicts("A")
    app.press("Relabel")
    app.press("C")
    app.click_at(2.5, 2.5)
    app.predicts("C")
    app.press("Move")
    app.drag(app.spot(2.5, 2.5), app.spot(2, 1.5), app.spot(1.5, 1.5))
    app.predicts("B")
    app.press("Erase")
    app.click_at(1.5, 1.5)
    expect(app.plane).to_have_attribute("data-points", "9")
    app.press("Undo")
    expect(app.plane).to_have_attribute("data-points", "10")
    app.press("Undo")
    app.predicts("C")
    app.press("Reset")
    app.predicts("B")
    app.press("Undo")
    app.predicts("C")


def test_the_keyboard_edits_too(app):
    app.open("neighbors?data=grid&k=1&query=2.5_2.6")
    app.page.get_by_role("button", name="Add").press("Enter")
    app.plane.press("Enter")
    app.predicts("A")
    app.page.get_by_role("button", name="Move").press("Enter")
    for key in ["Enter", *["Shift+ArrowDown"] * 4, "Enter"]:
        app.plane.press(key)
    app.predicts("B")
    app.page.get_by_role("button", name="Erase").press("Enter")
    app.plane.press("Enter")
    expect(app.plane).to_have_attribute("data-points", "9")


def test_quick_clicks_lose_no_edit(app):
    app.open("neighbors?data=grid")
    app.press("Add")
    for spot in [app.spot(x, 1.5) for x in np.linspace(1, 3, 12)]:
        app.page.mouse.click(*spot)
    expect(app.plane).to_have_attribute("data-points", "21")
    expect(app.slider("k (neighbors)")).to_have_attribute("aria-valuemax", "21")
