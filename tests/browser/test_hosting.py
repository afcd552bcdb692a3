"""Fresh servers, the installed wheel, and replicas behind a proxy."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT, free_port, running, serve, serve_replicas
from knn_explorer.state.pages import PAGES


def has_navigation_and_theme(app, title):
    expect(app.page.get_by_role("heading", level=1)).to_have_text(title)
    links = app.page.get_by_test_id("stTopNavLink").filter(visible=True)
    expect(links).to_have_text(
        ["kNN Explorer", *(page.title for page in PAGES.values() if page.listed)]
    )
    expect(app.page.get_by_test_id("stApp")).to_have_css("color", "rgb(27, 33, 48)")
    expect(app.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize("page", [name for name, page in PAGES.items() if page.listed])
def test_a_page_opens_as_the_first_request_to_a_fresh_server(new_app, page):
    with serve() as server:
        app = new_app(server.url)
        app.page.goto(f"{server.url}/{page}")
        expect(app.verdict).to_be_visible()
        has_navigation_and_theme(app.settle(), PAGES[page].title)


def test_the_wheel_runs_from_any_folder_with_no_home(new_app, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "-q"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    # Not even root can make a folder under /proc.
    env = {"PYTHONPATH": str(site), "HOME": "/proc/no-home"}
    where = [sys.executable, "-c", "import knn_explorer; print(knn_explorer.SITE)"]
    assert str(site) in subprocess.check_output(where, cwd=tmp_path, env=env, text=True)

    port = free_port()
    command = [
        str(site / "bin" / "knn-explorer"),
        f"--server.port={port}",
        "--server.headless=true",
    ]
    with running(command, port, tmp_path, env) as server:
        app = new_app(server.url).open("draw")
        app.predicts(3)
        has_navigation_and_theme(app, "Draw")
        if sys.platform == "linux":  # Where a server on all interfaces answers here too.
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.2", port))


def test_two_replicas_behind_the_documented_proxy(new_app):
    if shutil.which("nginx") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on the PATH.")
    with serve_replicas() as url:
        for _ in range(4):
            app = new_app(url).open("neighbors?data=grid&k=1")
            app.click_at(1, 1)
            app.predicts("A")
            app.press("Share")
            expect(app.page.get_by_test_id("stCode")).to_contain_text(f"{url}/neighbors?")
            # Files are kept by one replica, so these fail unless a user stays with it.
            scene = app.download("Save as a file").read_bytes().replace(b"grid", b"iris")
            file = {"name": "scene.json", "mimeType": "application/json", "buffer": scene}
            app.page.locator("input[type=file]").set_input_files(file)
            expect(app.plane).to_have_attribute("data-points", "150")
