"""Each page's main action in Firefox, and in WebKit, the engine of every iPhone.

Playwright drives only its own builds of these, so they are driven by the W3C's protocols.
"""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count

import pytest
from websockets.sync.client import connect

from benchmarks.harness import free_port, running

# Finds the first element, shadow roots included, that matches a selector and holds some words.
FIND = """const find = (selector, words, root = document) => {
  for (const node of root.querySelectorAll("*")) {
    const fits = node.matches(selector) && node.textContent.includes(words);
    if (fits && node.getClientRects().length) return node;
    const inside = node.shadowRoot && find(selector, words, node.shadowRoot);
    if (inside) return inside;
  }
};"""
VERDICT = "[data-testid=knn-verdict]"


class Browser:
    """The moves of a user, given a way to navigate, to evaluate, and to act."""

    def __init__(self, navigate, evaluate, perform):
        self.navigate, self.evaluate, self.perform = navigate, evaluate, perform

    def wait_for(self, expression):
        deadline = time.monotonic() + 90
        script = f"(() => {{ {FIND} return JSON.stringify(({expression}) ?? null); }})()"
        while not (value := json.loads(self.evaluate(script))):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)
        return value

    def open(self, url):
        self.navigate(url)
        self.settle()

    def settle(self):
        self.wait_for(
            "window.knnTab?.outcome && !knnTab.stale && !knnTab.busy.size"
            " && find('[data-test-script-state=notRunning]', '')"
            " && !find('[data-testid=stProgress]', '')"
        )

    def shows(self, selector, words=""):
        return self.wait_for(f"find({selector!r}, {words!r})?.textContent")

    def drag(self, selector, *spots, words=""):
        """Press, move and release at shares of an element's width and height."""
        element = f"find({selector!r}, {words!r})"
        self.wait_for(f"{element} && ({element}.scrollIntoView({{block: 'nearest'}}), true)")
        box = self.wait_for(f"{element}.getBoundingClientRect()")
        first, *rest = [
            {
                "type": "pointerMove",
                "x": round(box["x"] + across * box["width"]),
                "y": round(box["y"] + down * box["height"]),
            }
            for across, down in spots
        ]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.perform([{"type": "pointer", "id": "mouse", "actions": [first, down, *rest, up]}])

    def click(self, selector, words=""):
        self.drag(selector, (0.5, 0.5), words=words)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH.")
    return found


@contextmanager
def firefox(folder):
    # A proxy that nobody answers keeps Firefox from calling home. Loopback goes past it.
    proxy = {"type": 1, "http": "127.0.0.1", "ssl": "127.0.0.1"}
    proxy |= {"http_port": free_port(), "ssl_port": free_port(), "failover_direct": False}
    lines = [f'user_pref("network.proxy.{key}", {json.dumps(to)});' for key, to in proxy.items()]
    (folder / "user.js").write_text("\n".join(lines))
    port, numbers = free_port(), count()
    command = [program("firefox-esr", "firefox"), "--headless", "--profile", str(folder)]
    with (
        running([*command, f"--remote-debugging-port={port}"], port, env={"HOME": str(folder)}),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as socket,
    ):

        def call(method, **params):
            socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
            reply = json.loads(socket.recv(timeout=120))
            assert reply["type"] == "success", reply
            return reply["result"]

        call("session.new", capabilities={})
        tab = {"context": call("browsingContext.create", type="tab")["context"]}
        call("browsingContext.setViewport", **tab, viewport={"width": 1366, "height": 768})
        yield Browser(
            lambda url: call("browsingContext.navigate", **tab, url=url, wait="complete"),
            lambda script: call(
                "script.evaluate", expression=script, target=tab, awaitPromise=False
            )["result"]["value"],
            lambda actions: call("input.performActions", **tab, actions=actions),
        )


@contextmanager
def webkit(folder):
    driver, port = program("WebKitWebDriver"), free_port()

    def call(path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", port, timeout=120)
        connection.request(method, path, json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = {"DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(folder)}
            with running([driver, f"--port={port}"], port, env=env):
                session = f"/session/{call('/session', capabilities={})['sessionId']}"
                try:
                    call(f"{session}/window/rect", width=1366, height=860)
                    yield Browser(
                        lambda url: call(f"{session}/url", url=url),
                        lambda script: call(
                            f"{session}/execute/sync", script=f"return {script}", args=[]
                        ),
                        lambda actions: call(f"{session}/actions", actions=actions),
                    )
                finally:
                    call(session, "DELETE")
        finally:
            screen.terminate()


@pytest.fixture(scope="module", params=[firefox, webkit])
def other(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as started:
        yield started


def test_a_click_on_the_plane_is_answered_and_kept(other, server):
    other.open(f"{server.url}/neighbors?v=2&data=grid&k=1")
    other.shows(VERDICT, "the prediction is B")
    other.drag("[data-testid=knn-plane]", (0.5, 0.5), (0.25, 0.8))
    other.shows(VERDICT, "the prediction is A")
    other.open(other.wait_for("location.search.includes('query') && location.href"))
    other.shows(VERDICT, "the prediction is A")


def test_a_tile_of_mnist_is_explained(other, server):
    other.open(f"{server.url}/mnist?v=2")
    other.click("[data-index='1']")
    other.shows(VERDICT, "the prediction is 2")


def test_a_drawing_is_read_and_kept(other, server):
    other.open(f"{server.url}/draw?v=2")
    other.drag("[data-testid=knn-sketchpad]", (0.5, 0.2), (0.5, 0.5), (0.5, 0.8))
    other.shows(f"{VERDICT}[data-prediction='1']")
    other.settle()
    other.open(f"{server.url}/draw?v=2")
    other.shows(f"{VERDICT}[data-prediction='1']")


@pytest.mark.parametrize("page", ["choose_k", "limits", "dimensions", "embeddings", "your_data"])
def test_the_verdict_follows_the_first_slider(other, server, page):
    other.open(f"{server.url}/{page}?v=2")
    before = other.shows(VERDICT)
    other.drag("[role=slider]", (0.5, 0.5), (0.95, 0.5))
    other.wait_for(f"find({VERDICT!r}, '') && find({VERDICT!r}, '').textContent !== {before!r}")


def test_the_lab_grades_a_file(other, server):
    other.open(f"{server.url}/lab?v=2")
    other.wait_for("""find("[data-testid=stFileUploader]", "") && (() => {
      const input = document.querySelector("input[type=file]"), files = new DataTransfer();
      files.items.add(new File(["A\\n".repeat(100)], "answers.txt"));
      input.files = files.files;
      return input.dispatchEvent(new Event("change", { bubbles: true }));
    })()""")
    other.shows(VERDICT, "of 100")


def test_the_course_starts_and_reveals(other, server):
    other.open(server.url)
    other.click("button", "Start the course")
    other.shows("[data-testid=knn-question]", "iris")
    other.settle()
    other.click("button", "Reveal")
    other.shows(VERDICT, "versicolor")
