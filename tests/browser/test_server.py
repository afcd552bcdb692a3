"""Slow work, the memory budget, uploads, errors and updates, as a user meets them."""

import io
import re
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from benchmarks.harness import AS_ON_CLOUD, ROOT, serve

SLOW_VIEW = "limits?view=ladder"
BUDGET_APP = (*AS_ON_CLOUD, str(Path(__file__).with_name("budget_app.py")))

# Looks at the page on every frame for two seconds, and returns what should not have been there.
WATCH = """async () => {
  const seen = new Set(), end = performance.now() + 2000;
  const isShown = (node) => node.checkVisibility({ visibilityProperty: true });
  while (performance.now() < end) {
    await new Promise(requestAnimationFrame);
    const stop = [...document.querySelectorAll("button")].find((b) => b.innerText === "Stop");
    if (stop && isShown(stop)) seen.add("a Stop button");
    const old = document.querySelector("[data-testid=stElementContainer][data-stale=true]");
    if (old?.innerText && !old.querySelector("[data-testid=stProgress]")) seen.add(old.innerText);
  }
  return [...seen];
}"""


def bar(app):
    return app.page.get_by_test_id("stProgress").first


def becomes_idle(server):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        before = server.cpu_seconds()
        time.sleep(1)
        if server.cpu_seconds() - before < 0.05:
            return True
    return False


def test_slow_work_leaves_a_calm_page_and_ends_when_its_user_goes_elsewhere(new_app):
    with serve() as server:
        app = new_app(server.url)
        app.page.goto(f"{server.url}/{SLOW_VIEW}")
        expect(bar(app)).to_be_visible()
        # The run has ended, though the work goes on: there is nothing to stop, and nothing fades.
        state = app.page.get_by_test_id("stApp")
        expect(state).to_have_attribute("data-test-script-state", "notRunning")
        assert app.page.evaluate(WATCH) == []
        expect(bar(app)).not_to_have_text(bar(app).inner_text())
        expect(bar(app)).to_be_visible()

        app.go("Neighbors")
        expect(app.verdict).to_be_visible()
        assert becomes_idle(server)


def large_photo():
    noise = np.random.default_rng(0).integers(225, 256, (1000, 1000, 3), np.uint8)
    picture, file = Image.fromarray(noise), io.BytesIO()
    ImageDraw.Draw(picture).line([(300, 250), (700, 250), (450, 800)], "black", 50)
    picture.save(file, "png")
    assert file.tell() > 2**20
    return file.getvalue()


def test_a_photo_stays_off_the_disk_of_a_fresh_server(new_app, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import pathlib, tempfile\n"
        "folder = pathlib.Path(__file__).parent\n"
        "(folder / 'watching').touch()\n"
        "tempfile.SpooledTemporaryFile.rollover = lambda _: (folder / 'on disk').touch()\n"
    )
    with serve(env={"PYTHONPATH": str(tmp_path)}) as server:
        app = new_app(server.url).open("draw")
        app.upload(large_photo(), "seven.png")
        app.predicts(7)
    assert (tmp_path / "watching").exists()
    assert not (tmp_path / "on disk").exists()


@pytest.fixture
def checkout(tmp_path):
    for folder in "knn_core", "knn_explorer", "pages", ".streamlit":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "app.py", tmp_path)
    return tmp_path


@pytest.mark.parametrize("address", ["", "mnist"])
def test_a_broken_install_shows_no_traceback(new_app, checkout, address):
    (checkout / "knn_core" / "__init__.py").write_text("import a_secret_package")
    with serve(cwd=checkout, env={"PYTHONPATH": ""}) as server:
        page = new_app(server.url).page
        page.goto(f"{server.url}/{address}")
        error = page.get_by_test_id("stException")
        expect(error).to_be_visible()
        assert not re.search(r"Traceback|\.py|secret|ModuleNotFound", error.inner_text())


@pytest.mark.parametrize("first", ["neighbors", "choose_k"])
def test_a_push_gives_new_pages_over_new_modules(new_app, checkout, first):
    with serve(cwd=checkout, env={"PYTHONPATH": ""}) as server:
        stays = new_app(server.url).open(first).open("neighbors?v=2&data=grid&k=1")
        with (checkout / "knn_explorer" / "ui" / "text.py").open("a") as module:
            module.write("\nNEWS = 'The push has arrived.'\n")
        with (checkout / "pages" / "choose_k.py").open("a") as page:
            page.write("\nimport streamlit\nfrom knn_explorer.ui.text import NEWS\n")
            page.write("streamlit.text(NEWS)\n")
        stays.page.get_by_test_id("stTopNavLink").filter(has_text="Choose k").last.click()
        stays.shows("The push has arrived.")
        stays.settle().go("Neighbors")
        expect(stays.plane).to_have_attribute("data-points", "9")


@pytest.fixture(scope="module")
def small_server():
    with serve(command=BUDGET_APP, env={"KNN_EXPLORER_MEMORY_MB": "560"}) as server:
        yield server


@pytest.fixture
def visitor(new_app, small_server):
    def arrive(query=""):
        app = new_app(small_server.url)
        app.page.goto(f"{small_server.url}/{query}")
        app.shows("Files: []")
        return app

    return arrive


def test_an_error_shows_no_traceback_under_the_hosts_options(visitor):
    app = visitor()
    app.press("Fail")
    error = app.page.get_by_test_id("stException")
    expect(error).to_be_visible()
    assert not re.search(r"Traceback|\.py|secret|RuntimeError", error.inner_text())


def test_work_and_files_wait_for_memory_and_say_so(visitor):
    holder = visitor()
    holder.page.get_by_text("Fill the memory").click()
    expect(bar(holder)).to_have_text("Filling")

    small, large = visitor("?needs=1"), visitor("?needs=60")
    small.shows("Done")
    expect(bar(large)).to_have_text("Working: waiting for memory to come free")
    small.upload(bytes(5_000_000), "large.bin")
    small.page.wait_for_function("""() => {
      const line = getComputedStyle(document.querySelector(".stFileUploader"), "::after");
      return line.content.includes("waits its turn") && line.opacity === "1";
    }""")
    small.shows("Files: []")

    holder.page.get_by_text("Fill the memory").click()
    large.shows("Done")
    small.shows("Files: [5000000]")


def test_what_can_never_fit_is_refused_and_nothing_is_lost(visitor, tmp_path):
    app = visitor("?needs=900")
    app.shows("This needs about 900 MB of memory")
    app.upload(b"kept", "small.bin")
    app.shows("Files: [4]")
    (tmp_path / "huge.bin").write_bytes(bytes(45_000_000))
    app.page.locator("input[type=file]").set_input_files(tmp_path / "huge.bin")
    app.shows(re.compile("huge.bin.* was not loaded. This needs about 199 MB"))
    app.shows("Files: [4]")


def test_those_who_left_make_room_and_those_who_stay_keep_their_files(visitor):
    stays, leaves = visitor(), visitor()
    for app in stays, leaves:
        app.upload(bytes(1000), "mine.bin")
        app.shows("Files: [1000]")
    leaves.page.close()
    stays.page.get_by_text("Fill the memory").click()
    expect(bar(stays)).to_have_text("Filling")
    expect(stays.page.get_by_text(re.compile("Departed: [1-9]"))).to_be_visible()

    expect(bar(visitor("?needs=60"))).to_contain_text("waiting for memory")
    deadline = time.monotonic() + 60
    while not stays.page.get_by_text("Departed: 0").count():
        assert time.monotonic() < deadline
        stays.press("Look")
    stays.shows("Files: [1000]")
