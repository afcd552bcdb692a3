import gc
import random
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

from knn_core.datasets.mnist import shared_mnist
from knn_core.images.drawing import synthetic
from knn_explorer import PACKAGE
from knn_explorer.server import budget, cache, memory, startup, users
from knn_explorer.server.budget import HEADROOM, Budget, Claim
from knn_explorer.server.memory import MB

LIMIT, BASE = 690 * MB, 400 * MB
SPARE = (LIMIT - HEADROOM - BASE) // MB


class Server:
    """A budget over made-up memory: a base, what running work has taken, and one real cache."""

    def __init__(self):
        self.cache, self.taken, self.started, self.refused = cache.Cache(), {}, [], {}
        self.left_behind = 0
        self.budget = Budget(LIMIT, self.in_use)
        self.claims = {}

    def in_use(self):
        return BASE + sum(self.taken.values()) + self.cache.size + self.left_behind

    def ask(self, name, megabytes, kind=None, waited=0, **options):
        self.claims[name] = Claim(
            kind,
            int(megabytes * MB),
            lambda: self.started.append(name),
            lambda reason: self.refused.update({name: reason}),
            made=time.monotonic() - waited,
            **options,
        )
        self.budget.request(self.claims[name])
        self.budget.step()

    def end(self, name):
        self.taken.pop(name, None)
        self.budget.release(self.claims[name])
        self.budget.step()


class Heavy:
    def __init__(self, megabytes):
        self.size = megabytes * MB

    def __sizeof__(self):
        return self.size


@pytest.fixture
def server(monkeypatch):
    """Keep the budget to the made-up memory, and the process's own budget away from it."""
    monkeypatch.setattr(cache, "_caches", cache.weakref.WeakSet())
    monkeypatch.setattr(cache, "NEW_FOR", 0)
    monkeypatch.setattr(memory, "release_library_code", lambda: None)
    monkeypatch.setattr(memory, "give_back", lambda: None)
    monkeypatch.setattr(budget, "gc", Mock())
    monkeypatch.setattr(budget.users, "held_by", lambda _: 0)
    return Server()


def test_work_waits_until_it_fits(server):
    server.ask("first", 200)
    server.ask("second", 100)
    assert server.started == ["first"]
    assert server.claims["second"].short_of_memory
    server.end("first")
    assert server.started == ["first", "second"]


def test_what_running_work_has_taken_is_not_counted_twice(server):
    server.ask("large", 200)
    server.taken["large"] = 200 * MB
    server.ask("rest", SPARE - 200)
    assert server.started == ["large", "rest"]


def test_small_work_passes_large_work_that_runs_or_waits(server):
    for name in "abc":
        server.ask(name, 60, "reading")
    server.ask("small", 10, "reading")
    server.ask("other kind", 60, "searching")
    assert server.started == ["a", "b", "small", "other kind"]
    assert not server.claims["c"].short_of_memory


def test_one_more_may_start_beside_slow_work_of_its_own_size(server):
    for name in "abcd":
        server.ask(name, 20, "reading")
    for name in "ab":
        server.claims[name].started -= budget.SLOW_AFTER + 1
    server.budget.step()
    assert server.started == ["a", "b", "c"]


def test_what_is_in_use_stays_if_dropping_it_would_not_help(server, monkeypatch):
    monkeypatch.setattr(budget.users, "everybody", lambda: ["present"])
    monkeypatch.setattr(budget.users, "held_by", lambda users: 200 * MB * len(users))
    server.left_behind = 200 * MB
    server.cache.put("model", Heavy(30), build_seconds=1)
    server.ask("large", 100)
    assert (server.started, server.refused) == ([], {})
    assert server.cache.get("model")


def test_a_model_is_not_charged_for_the_one_copy_of_mnist():
    images = shared_mnist()[0][0]
    assert cache.size_of([images, images.reshape(-1, 784), images[:1000].copy()]) // 1000 == 784


def test_a_newcomer_waits_while_the_server_is_full(new_user, monkeypatch):
    inside = [users.User("", is_admitted=True) for _ in range(startup.ALWAYS_ADMITTED)]
    monkeypatch.setattr(users, "everybody", lambda: inside)
    monkeypatch.setattr(startup, "budget", lambda: Mock(is_full=lambda: True))
    monkeypatch.setattr(startup, "st", page := Mock())
    page.empty().info.side_effect = lambda _: inside.pop()
    startup.set_up()
    assert "memory is full" in page.empty().info.call_args.args[0]
    assert users.current().is_admitted


def test_large_work_is_not_passed_for_ever(server):
    server.ask("running", 100)
    server.ask("large", 200, waited=budget.PASSED_FOR + 1)
    server.ask("later", 100)
    server.ask("tiny", 1)
    assert server.started == ["running", "tiny"]
    server.end("running")
    assert server.started[2:] == ["large"]


def test_a_file_leaves_room_to_read_it(server):
    server.ask("running", SPARE - 50)
    server.ask("file", 20, leaves=60 * MB)
    assert server.started == ["running"]


def test_what_is_cheap_to_rebuild_goes_first_and_then_what_departed_users_left(server, monkeypatch):
    def end_departed(away_seconds, most=0):
        had, server.left_behind = server.left_behind, 0 if most else server.left_behind
        return had and most

    monkeypatch.setattr(budget.users, "end_departed", end_departed)
    monkeypatch.setattr(budget.users, "held_by", lambda _: server.left_behind)
    server.left_behind = 100 * MB
    server.cache.put("slow", Heavy(50), build_seconds=30)
    server.cache.put("quick", Heavy(50), build_seconds=0.1)
    server.ask("first", 90)
    assert (server.cache.get("quick"), server.left_behind) == (None, 100 * MB)
    assert server.cache.get("slow")
    server.end("first")
    server.ask("second", 200)
    assert (server.started, server.cache.size, server.left_behind) == (["first", "second"], 0, 0)


def test_work_is_refused_only_if_it_would_not_fit_with_everybody_gone(server, monkeypatch):
    server.ask("huge", 500)
    assert "needs about 500 MB" in server.refused["huge"]
    monkeypatch.setattr(budget.users, "held_by", lambda _: 100 * MB)
    server.ask("large", SPARE + 50)
    assert "large" not in server.refused
    monkeypatch.setattr(budget.users, "held_by", lambda _: 0)
    server.budget.step()
    assert f"can spare {SPARE} MB of its 690 MB" in server.refused["large"]
    assert server.started == []


@pytest.mark.parametrize("seed", range(20))
def test_random_work_all_runs_and_never_passes_the_limit(server, seed):
    chance, ended = random.Random(seed), set()
    for step in range(2000):
        if step < 60:
            server.ask(step, chance.choice([1, 10, 60, SPARE - 1]), chance.choice([None, "a", "b"]))
        running = [name for name in server.started if name not in ended]
        for name in running:
            server.taken[name] = chance.randint(0, server.claims[name].size)
        assert BASE + sum(server.claims[name].size for name in running) <= LIMIT - HEADROOM / 2
        if running and chance.random() < 0.5:
            ended.add(name := chance.choice(running))
            server.end(name)
        if len(ended) == 60:
            break
    assert len(ended) == 60


def test_a_cache_is_limited_in_bytes_and_keeps_the_latest_used(server):
    built = []

    @cache.cached(megabytes=2.5)
    def zeros(name):
        built.append(name)
        return np.zeros(MB, np.uint8)

    for name in "abacab":
        zeros(name)
    assert built == ["a", "b", "c", "b"]


def test_a_class_that_asks_at_once_builds_a_value_once():
    built, together = [], threading.Barrier(8)

    @cache.cached()
    def slow(name):
        built.append(name)
        time.sleep(0.05)
        return name

    def ask(name):
        together.wait()
        return slow(name)

    with ThreadPoolExecutor(8) as pool:
        assert "".join(pool.map(ask, "abababab")) == "abababab"
    assert sorted(built) == ["a", "b"]


def test_the_synthetic_styles_are_shared_and_go_with_their_last_user(monkeypatch):
    monkeypatch.setattr(synthetic, "_shared", weakref.WeakValueDictionary())
    monkeypatch.setattr(synthetic, "synthetic_digits", lambda: (np.zeros(9), np.zeros(1)))
    styles = synthetic.shared_styles()
    assert synthetic.shared_styles()[0] is styles[0]
    images = weakref.ref(styles[0])
    del styles
    assert images() is None


def test_a_dropped_value_that_is_still_in_use_is_not_built_twice():
    results, model = cache.Cache(), Heavy(1)
    results.put("model", model, build_seconds=1)
    results.drop("model")
    assert results.get("model") is model
    del model
    gc.collect()
    assert results.get("model") is None


@pytest.mark.parametrize(
    ("groups", "files", "setting", "megabytes"),
    [
        ("0::/", {"memory.max": "700000000"}, "", 700),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "700000000"}, "", 700),
        ("4:memory:/outside", {"memory/memory.limit_in_bytes": "700000000"}, "", 700),
        ("0::/", {"memory.max": "700000000"}, "500", 500),
        ("0::/", {"memory.max": "700000000"}, "900", 700),
        ("0::/", {"memory.max": "max"}, " 900 ", 900),
        ("4:memory:/", {"memory/memory.limit_in_bytes": "9223372036854771712"}, "", None),
    ],
)
def test_the_limit(groups, files, setting, megabytes, tmp_path, monkeypatch):
    for name, text in {"own": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setenv("KNN_EXPLORER_MEMORY_MB", setting)
    half_of_the_machine = memory.psutil.virtual_memory().total // 2
    assert memory.limit() == (megabytes * MB if megabytes else half_of_the_machine)


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("KNN_EXPLORER_MEMORY_MB", "1 GB")
    with pytest.raises(ValueError, match=r"whole number of megabytes.*'1 GB'"):
        memory.limit()


def test_every_upload_goes_through_the_budget():
    direct = [
        path.name for path in PACKAGE.rglob("*.py") if "file_uploader(" in path.read_text("utf-8")
    ]
    assert direct == ["uploads.py"]
