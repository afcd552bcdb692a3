import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from knn_explorer.server import cache, jobs


@pytest.fixture
def kind(new_user, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE", 0)
    return uuid.uuid4().hex


def wait_for(kind, key):
    if job := jobs._unfinished.get((kind, key)):
        assert job.ended.wait(30)


def result(kind, key, work, ask=jobs.shared, needs=1):
    ask(kind, key, "", work, needs=needs)
    wait_for(kind, key)
    return ask(kind, key, "", work, needs=needs)


def endless(progress):
    while True:
        progress(0.5)
        time.sleep(0.001)


def test_thirty_users_share_one_run(kind):
    runs, release = [], threading.Event()

    def work(progress):
        runs.append(release.wait(30))
        return "done"

    with ThreadPoolExecutor(30) as users:
        assert set(users.map(lambda _: jobs.shared(kind, "key", "", work), range(30))) == {None}
    release.set()
    assert (result(kind, "key", work), runs) == ("done", [True])


def test_work_stops_when_nobody_waits_and_starts_again_on_request(kind, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0.05)
    jobs.shared(kind, "key", "", endless)
    wait_for(kind, "key")
    monkeypatch.setattr(jobs, "PATIENCE", 30)
    assert result(kind, "key", lambda _: "again") == "again"


def test_a_failure_is_not_repeated_at_once(kind, monkeypatch):
    runs, shown = [], []
    monkeypatch.setattr(jobs.st, "error", shown.append)

    def fail(_):
        runs.append(1)
        raise ConnectionError("no network")

    assert [result(kind, "key", fail) for _ in range(5)] == [None] * 5
    assert (len(runs), shown[-1]) == (1, "no network")
    monkeypatch.setattr(jobs, "RETRY_AFTER", -1)
    assert result(kind, "key", lambda _: "back") == "back"


def test_work_that_can_never_fit_is_refused_with_the_reason(kind, monkeypatch):
    shown = []
    monkeypatch.setattr(jobs.st, "error", shown.append)
    assert result(kind, "key", lambda _: "ran", needs=10**15) is None
    assert "needs about 1,000,000,000 MB of memory" in shown[-1]


def test_an_idle_model_is_released_and_other_results_stay(kind, monkeypatch):
    result(kind, "table", lambda _: "table")
    monkeypatch.setattr(jobs, "GRACE", 30)
    monkeypatch.setattr(jobs, "MODEL_IDLE", 0.5)
    assert jobs.model(kind, "model", "", lambda _: "model", needs=1) == "model"
    time.sleep(0.6)
    cache.drop_idle()
    assert (jobs.finished(kind, "model"), jobs.finished(kind, "table")) == (None, "table")


def test_private_work_is_replaced_and_stays_with_its_user(kind, new_user, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 1e9)
    jobs.private(kind, 1, "", endless)
    replaced = jobs._unfinished[jobs.users.current().slots[kind][1]]
    monkeypatch.setattr(jobs, "GRACE", 30)
    assert jobs.private(kind, 2, "", lambda _: "mine") == "mine"
    assert replaced.ended.wait(30)
    new_user()
    assert jobs.private(kind, 2, "", lambda _: "yours") == "yours"
