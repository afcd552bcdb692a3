"""The loader runs against a stand-in server on the loopback address."""

import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from knn_core.datasets import fashion
from knn_core.datasets.fashion import FASHION_CLASSES, load_fashion_mnist

IMAGES = np.random.default_rng(0).integers(0, 256, (100, 28, 28), dtype=np.uint8)
LABELS = (np.arange(100) % len(FASHION_CLASSES)).astype(np.uint8)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.status != 200:
            self.server.may_finish.wait(30)
            self.send_error(self.server.status)
            return
        array = IMAGES if "images" in self.path else LABELS
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        body = self.server.alter(gzip.compress(header + array.tobytes()))
        may_finish = self.server.may_finish
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-1])
        if "images" in self.path:
            may_finish.wait(30)
        self.wfile.write(body[-1:])

    def log_message(self, *_):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.may_finish = [], 200, threading.Event()
    server.alter = bytes
    server.may_finish.set()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("KNN_FASHION_MNIST_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.may_finish.set()
    for thread in threading.enumerate():  # No download may outlive the stand-in.
        if thread.name == "fashion-download":
            thread.join()
    server.shutdown()
    server.server_close()


def test_it_downloads_once_with_progress(host):
    host.may_finish.clear()
    heard = []

    def progress(share):
        heard.append(share)
        if share > 0:
            host.may_finish.set()

    (x_train, y_train), (x_test, _) = load_fashion_mnist(progress)
    np.testing.assert_array_equal([x_train, x_test], [IMAGES, IMAGES])
    np.testing.assert_array_equal(y_train, LABELS)
    assert 0 < heard[-2] < heard[-1] == 1
    load_fashion_mnist()
    assert len(host.requests) == 4


def test_a_refusal_names_its_cause_and_can_be_retried(host):
    host.status = 403
    with pytest.raises(ConnectionError, match=r"Fashion-MNIST.*403"):
        load_fashion_mnist()
    host.status = 200
    assert len(load_fashion_mnist()[0][0]) == len(IMAGES)


def test_no_network_names_its_cause(host):
    host.shutdown()
    host.server_close()
    with pytest.raises(ConnectionError, match="refused"):
        load_fashion_mnist()


def test_a_silent_host_times_out(host):
    host.may_finish.clear()
    with pytest.raises(ConnectionError, match="nothing arrived"):
        load_fashion_mnist(timeout=0.3)


def test_overlapping_callers_share_one_failure(host):
    host.status = 503
    host.may_finish.clear()
    waiting = set()

    def progress(_):
        waiting.add(threading.get_ident())
        if len(waiting) == 3:
            host.may_finish.set()

    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(load_fashion_mnist, progress) for _ in range(3)]
    assert all(isinstance(call.exception(), ConnectionError) for call in calls)
    assert len(host.requests) == 1


def test_a_retry_is_not_harmed_by_the_attempt_that_it_replaces(host, tmp_path):
    host.may_finish = stalled = threading.Event()
    host.alter = lambda body: body[:-20] if len(body) > 1000 else body
    first = fashion._under_way(timeout=30)
    with pytest.raises(ConnectionError, match="nothing arrived"):
        load_fashion_mnist(timeout=0.3)
    host.may_finish, host.alter = threading.Event(), bytes
    host.may_finish.set()
    np.testing.assert_array_equal(load_fashion_mnist()[0][0], IMAGES)
    stalled.set()
    assert first.outcome.exception(30)
    host.status = 500
    np.testing.assert_array_equal(load_fashion_mnist()[0][0], IMAGES)
    assert not list(tmp_path.rglob("*.part"))


@pytest.mark.parametrize("alter", [lambda body: body[:-5], lambda _: b"<html>Sign in</html>"])
def test_a_damaged_download_is_named_and_not_kept(host, alter, tmp_path):
    host.alter = alter
    with pytest.raises(ConnectionError, match="arrived damaged"):
        load_fashion_mnist()
    assert not list(tmp_path.rglob("*.gz"))


def test_a_damaged_file_is_fetched_again(host, tmp_path):
    load_fashion_mnist()
    next(tmp_path.rglob("train-images*")).write_bytes(b"")
    np.testing.assert_array_equal(load_fashion_mnist()[0][0], IMAGES)
    assert len(host.requests) == 5


def test_it_works_where_nothing_can_be_saved(host, tmp_path):
    (tmp_path / "datasets").write_text("A file is in the folder's way.")
    np.testing.assert_array_equal(load_fashion_mnist()[1][0], IMAGES)
