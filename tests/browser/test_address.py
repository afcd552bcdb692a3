"""The address and the browser's storage bring back what was on screen."""

from playwright.sync_api import expect

from benchmarks.harness import free_port, serve

REPLACED = "Your edited points were replaced"


def has_points(app, count):
    expect(app.plane).to_have_attribute("data-points", str(count))


def add_point(app, x, y):
    count = int(app.settle().plane.get_attribute("data-points"))
    app.press("Add")
    app.click_at(x, y)
    has_points(app, count + 1)
    app.settle()


def test_a_click_is_in_the_address_and_only_tabs_and_pages_are_in_the_history(app):
    app.open("neighbors?v=2&data=grid&k=1")
    entries = app.page.evaluate("history.length")
    app.click_at(1, 1)
    app.predicts("A")
    assert app.settle().params["query"] == "1.0_1.0"
    assert app.page.evaluate("history.length") == entries
    app.reload().predicts("A")

    app.press("Scale")
    assert app.settle().params["view"] == "scale"
    app.go("Dimensions")
    assert app.page.evaluate("history.length") == entries + 2
    assert app.back().params["view"] == "scale"
    assert "view" not in app.back().params
    expect(app.slider("Stretch x by")).to_have_count(0)
    app.forward()
    expect(app.slider("Stretch x by")).to_be_visible()


def test_each_page_owns_its_settings_and_keeps_them_through_a_reload(app):
    app.open("neighbors?v=2&k=9&metric=chebyshev&view=scale")
    app.go("Dimensions")
    assert app.params == {"v": "2"}
    app.reload().go("Choose k")
    assert app.params == {"v": "2", "k": "9", "metric": "chebyshev"}
    app.go("Neighbors")
    assert app.params == {"v": "2", "k": "9", "metric": "chebyshev", "view": "scale"}


def test_what_is_set_under_more_is_named(app):
    app.open("neighbors?v=2&weights=distance&noise=0.3&stretch=2")
    line = app.page.locator(".st-key-also-set")
    expect(line).to_contain_text("Noise: 0.3 · Weights: By distance")
    expect(line).not_to_contain_text("Stretch")  # It changes nothing on this tab.


def test_replaced_edits_are_announced_and_undo_goes_back_through_resets(app):
    app.open("neighbors?v=2&data=grid")
    for spot in (1.5, 1.5), (2.5, 1.5):
        add_point(app, *spot)
    has_points(app.reload(), 11)
    app.press("Reset")
    app.shows(REPLACED)
    add_point(app, 1.2, 2.5)
    app.open("neighbors?v=2&data=iris").shows(REPLACED)
    app.press("Bring them back")
    has_points(app, 10)
    expect(app.page.get_by_text(REPLACED)).to_have_count(0)
    for count in 9, 11, 10:
        app.settle().press("Undo")
        has_points(app, count)


def test_many_edits_stay_in_the_browser(app, new_app):
    edits = "~".join(f"a1.{number:03}_2.5_0" for number in range(300))
    app.open(f"neighbors?v=2&data=grid&edits={edits}")
    assert len(app.params["edits"]) < 30
    has_points(app.reload(), 309)
    url = app.page.evaluate("location.href")

    second_tab = app.another_tab().open(url)
    has_points(second_tab, 309)
    expect(second_tab.page.get_by_test_id("stAlert")).to_have_count(0)
    new_app().open(url).shows("only the browser that made them")


def test_a_restart_loses_nothing_and_repeats_nothing(new_app):
    port = free_port()
    with serve(port=port) as server:
        app = new_app(server.url).open("neighbors?v=2&data=grid&k=1")
        add_point(app, 1.5, 1.5)
        app.press("Ask")
    stale = app.page.locator("[data-stale=offline]").filter(has=app.verdict)
    expect(stale).to_have_count(1)
    app.predicts("B")
    app.click_at(1, 1)
    with serve(port=port):
        app.predicts("A")
        expect(stale).to_have_count(0)
        has_points(app.settle(), 10)


def test_a_link_hides_things_on_its_own_page_and_offers_them_back(app):
    app.open("neighbors?v=2&hide=k.more")
    expect(app.slider("k (neighbors)")).to_have_count(0)
    app.go("MNIST")
    expect(app.slider("k (neighbors)")).to_be_visible()
    app.go("Neighbors")
    app.press("Hidden")
    app.press("Show everything")
    expect(app.slider("k (neighbors)")).to_be_visible()

    app.open("neighbors?v=2&hide=k&lock=1").press("Hidden")
    app.shows("chose to keep it that way")
    expect(app.page.get_by_role("button", name="Show everything")).to_have_count(0)


def test_an_old_link_to_a_moved_tab_leaves_no_trap_for_back(app):
    app.open("dimensions").open("mnist?v=1&view=check&k=3")
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Lab")
    assert app.settle().params["k"] == "3"
    app.back()
    expect(app.page.get_by_role("heading", level=1)).to_have_text("Dimensions")
