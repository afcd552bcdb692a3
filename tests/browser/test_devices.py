"""Every page on a phone, a laptop and a projector, in both themes, and on a slow network."""

import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knn_explorer.state.pages import PAGES

OURS = '[data-testid^="stBidiComponent"]'
OVERFLOW = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    return main.scrollWidth - main.clientWidth;
}"""


def touch_drag(app, spots):
    session = app.page.context.new_cdp_session(app.page)
    for kind, (x, y) in zip(["touchStart", *["touchMove"] * len(spots)], spots, strict=False):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def scrolled(app):
    return app.page.get_by_test_id("stMain").evaluate("main => main.scrollTop")


@pytest.mark.parametrize(
    ("device", "addresses"),
    [
        ({"phone": True, "color_scheme": "dark"}, ["", *PAGES]),
        ({"color_scheme": "light"}, ["", *PAGES]),
        ({"viewport": {"width": 1024, "height": 768}}, ["mnist?view=confusion", "limits"]),
    ],
    ids=["phone", "laptop", "projector"],
)
def test_pages_fit_and_pass_axe(new_app, device, addresses):
    app = new_app(**device)
    for address in addresses:
        app.open(address)
        expect(app.page.locator(f"{OURS} .root").last).to_be_attached()
        assert app.page.evaluate(OVERFLOW) <= 0, address
        found = Axe().run(app.page, context=OURS).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], address


PICTURES = {
    "neighbors": "[data-bounds]",
    "mnist": '[data-index="1"]',
    "choose_k": "svg[role=img]",
    "draw": "[data-testid=knn-sketchpad]",
    "limits": ".tile",
    "dimensions?view=noise": "svg[role=img]",
    "embeddings?view=photos": ".tile, img",
    "your_data": "[data-bounds]",
}


@pytest.mark.parametrize("phone", [True, False], ids=["phone", "laptop"])
def test_picture_k_and_verdict_are_on_the_first_screen(new_app, phone):
    app = new_app(phone=phone)
    for address, picture in PICTURES.items():
        app.open(address)
        shown = app.page.locator(picture).filter(visible=True).first
        for part in shown, app.page.get_by_test_id("knn-k"), app.verdict:
            expect(part, address).to_be_in_viewport(ratio=0.99, timeout=10_000)
        expect(app.verdict).to_have_role("status")
        tabs = app.page.locator(".st-key-tabs button").all()
        assert len({tab.bounding_box()["y"] for tab in tabs}) <= 1, address


def test_the_menu_of_a_phone_closes_after_a_choice(new_app):
    app = new_app(phone=True).open("dimensions")
    app.page.get_by_test_id("stExpandSidebarButton").click()
    link = app.page.get_by_test_id("stSidebarNavLink").filter(has_text="Neighbors")
    link.click()
    expect(app.plane).to_be_visible()
    expect(link).not_to_be_in_viewport()


def test_a_finger_moves_the_point_and_draws_without_scrolling(new_app):
    app = new_app(phone=True).open("neighbors?data=grid&k=1")
    spots = [app.spot(1, y) for y in (1, 1.5, 2, 2.5, 3)]
    before = scrolled(app)
    touch_drag(app, spots)
    app.predicts("A")
    assert scrolled(app) == before

    pad = app.open("draw").page.get_by_test_id("knn-sketchpad")
    pad.scroll_into_view_if_needed()
    box, before = pad.bounding_box(), scrolled(app)
    touch_drag(app, [(box["x"] + 150 + i, box["y"] + 200 - 15 * i) for i in range(10)])
    app.predicts(1)
    assert scrolled(app) == before


def test_a_slow_network_builds_no_backlog_and_the_last_position_wins(app):
    held, holding = [], []

    def relay(browser):
        server = browser.connect_to_server()
        browser.on_message(lambda m: held.append((server, m)) if holding else server.send(m))

    def deliver():
        app.page.wait_for_timeout(150)
        sent, held[:] = held.copy(), []
        for server, message in sent:
            server.send(message)
        return len(sent)

    app.page.route_web_socket("**/stream", relay)
    app.open("neighbors?data=grid&k=1").predicts("B")
    holding.append(True)
    start = time.monotonic()
    app.drag(app.spot(3, 3), app.spot(3, 1), app.spot(2, 2), app.spot(1, 3))
    marker = [float(part) for part in app.plane.get_attribute("data-query").split(",")]
    assert marker == pytest.approx([1, 3], abs=0.02)
    app.predicts("B")
    # Sixteen positions make two requests, plus a repeat for every 3 seconds with no answer.
    sent = 0
    while app.verdict.get_attribute("data-prediction") != "A":
        sent += deliver()
        assert sent <= 2 + (time.monotonic() - start) // 3 < 20
