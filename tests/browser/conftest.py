import os
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.harness import CHROMIUM, chromium, serve

collect_ignore = ["budget_app.py"]  # An app that one test serves.

PATIENCE = int(os.environ.get("KNN_TEST_SECONDS", 60)) * 1000
expect.set_options(timeout=PATIENCE)

# Streamlit counts as idle from a click until the server's first word. A few requests get none.
WATCH_SOCKET = """{
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    window.unansweredUntil = Date.now() + 3000;
    this.addEventListener("message", () => { window.unansweredUntil = 0; }, { once: true });
    send.call(this, data);
  };
}"""
# True once the page has been at rest for three looks in a row.
SETTLED = """() => {
  const tab = window.knnTab, app = document.querySelector("[data-testid=stApp]");
  const atRest = app?.dataset.testScriptState === "notRunning" && tab?.session && !tab.stale
    && !tab.busy.size && !tab.keeper.asked && !tab.keeper.bar.wanted && !tab.keeper.bar.moved
    && !(Date.now() < window.unansweredUntil)
    && !document.querySelector("[data-testid=stProgress]");
  window.looksAtRest = atRest ? (window.looksAtRest ?? 0) + 1 : 0;
  return window.looksAtRest >= 3 && !(window.looksAtRest = 0);
}"""


class App:
    """One user's browser tab, with the moves that tests share."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.faults = []
        page.set_default_timeout(PATIENCE)
        page.add_init_script(WATCH_SOCKET)
        page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        page.on("request", self._check_host)
        self.verdict = page.get_by_test_id("knn-verdict")
        self.plane = page.get_by_test_id("knn-plane")

    def _check_host(self, request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            self.faults.append(f"request to another host: {request.url}")

    def open(self, path=""):
        self.page.goto(path if path.startswith("http") else f"{self.url}/{path}")
        expect(self.page.get_by_role("heading", level=1)).to_be_visible()
        return self.settle()

    def settle(self):
        """Wait until nothing is running, on its way, or stale."""
        self.page.wait_for_function(SETTLED, timeout=3 * PATIENCE, polling=30)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)
        self.settle()

    def press(self, name):
        """Click a button, a tab of a page or an option of a segmented control."""
        page = self.page
        page.get_by_role("button").or_(page.get_by_role("radio")).filter(
            has=page.get_by_text(name, exact=True)
        ).or_(page.get_by_role("button", name=name, exact=True)).first.click()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def slider(self, label):
        return self.page.get_by_role("slider", name=label)

    def slide(self, label, steps):
        for _ in range(abs(steps)):
            self.slider(label).press("ArrowRight" if steps > 0 else "ArrowLeft")

    def spot(self, x, y):
        """Return where a position of the plane is on the screen."""
        expect(self.plane).to_be_visible()
        self.plane.scroll_into_view_if_needed()
        left, right, bottom, top = map(float, self.plane.get_attribute("data-bounds").split(","))
        box = self.plane.bounding_box()
        return (
            box["x"] + box["width"] * (x - left) / (right - left),
            box["y"] + box["height"] * (top - y) / (top - bottom),
        )

    def click_at(self, x, y):
        self.page.mouse.click(*self.spot(x, y))

    def drag(self, *spots):
        self.page.mouse.move(*spots[0])
        self.page.mouse.down()
        for spot in spots[1:]:
            self.page.mouse.move(*spot, steps=5)
        self.page.mouse.up()

    def predicts(self, label):
        expect(self.verdict).to_have_attribute("data-prediction", str(label))

    def shows(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def upload(self, data, name, nth=0):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.page.locator("input[type=file]").nth(nth).set_input_files(file)

    def another_tab(self):
        """Return a new tab of the same browser."""
        return App(self.page.context.new_page(), self.url)

    def reload(self):
        self.settle().page.reload()
        return self.settle()

    def back(self):
        self.settle().page.go_back()
        return self.settle()

    def forward(self):
        self.settle().page.go_forward()
        return self.settle()

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        reason = "Browser tests need Chromium, and there is none on the PATH."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server(browser):
    with serve() as started:
        yield started


@pytest.fixture
def new_app(browser, server):
    """Open tabs as separate users. None may raise a script error or contact another host."""
    apps = []

    def make(url=server.url, phone=False, **options):
        size = {"width": 390, "height": 720} if phone else {"width": 1366, "height": 768}
        context = browser.new_context(**{"viewport": size, "has_touch": phone, **options})
        apps.append(App(context.new_page(), url))
        return apps[-1]

    yield make
    for app in apps:
        app.page.context.close()
    assert [fault for app in apps for fault in app.faults] == []


@pytest.fixture
def app(new_app):
    return new_app()
