import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from knn_explorer.server import jobs
from knn_explorer.state import session


@pytest.fixture
def shelf(new_user, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE", 0)
    return uuid.uuid4().hex


def result(shelf, key, work, **options):
    jobs.shared(shelf, key, "", work, **options)
    jobs._shelves[shelf][key].future.result(30)
    return jobs.shared(shelf, key, "", work, **options)


def endless(progress):
    while True:
        progress(0.5)
        time.sleep(0.001)


def test_thirty_users_share_one_run_and_all_get_a_bar(shelf):
    runs, release = [], threading.Event()

    def work(progress):
        runs.append(release.wait(30))
        return "done"

    def user(_):
        return jobs.shared(shelf, "key", "Searching", work), len(jobs._pending())

    with ThreadPoolExecutor(30) as users:
        assert list(users.map(user, range(30))) == [(None, 1)] * 30
    release.set()
    assert (result(shelf, "key", work), runs) == ("done", [True])


def test_work_stops_when_nobody_waits_and_starts_again_on_request(shelf, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0.05)
    jobs.shared(shelf, "key", "", endless)
    jobs._shelves[shelf]["key"].future.result(30)
    monkeypatch.setattr(jobs, "PATIENCE", 30)
    assert result(shelf, "key", lambda _: "again") == "again"


def test_a_failure_is_not_repeated_at_once(shelf, monkeypatch):
    runs = []

    def fail(_):
        runs.append(1)
        raise ConnectionError("no network")

    assert [result(shelf, "key", fail) for _ in range(5)] == [None] * 5
    assert (len(runs), jobs._shelves[shelf]["key"].failure) == (1, "no network")
    monkeypatch.setattr(jobs, "RETRY_AFTER", -1)
    assert result(shelf, "key", lambda _: "back") == "back"


def test_a_shelf_keeps_the_latest_used(shelf):
    for key in "abcad":
        result(shelf, key, lambda _: "kept", keep=2)
    assert [jobs.finished(shelf, key) for key in "abcd"] == ["kept", None, None, "kept"]


def test_private_work_is_replaced_and_stays_with_its_user(shelf, new_user, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 1e9)
    jobs.private("slot", 1, "", endless)
    replaced = session.session_value("jobs", dict)["slot"]
    monkeypatch.setattr(jobs, "GRACE", 30)
    assert jobs.private("slot", 2, "", lambda _: "mine") == "mine"
    replaced.future.result(30)
    new_user()
    assert jobs.private("slot", 2, "", lambda _: "yours") == "yours"
