"""What an index promises besides its answers: checks, threads, progress and memory."""

import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from knn_core import load_mnist
from knn_core.search import Index, threads

SHAPES = {"direct": (60, 2), "tree": (3000, 2), "scan": (3000, 24)}
every_method = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


class Cancelled(Exception):
    pass


def cancel(_):
    raise Cancelled


def work(shape, queries=10_000):
    random = np.random.default_rng(0)
    return Index(random.normal(size=shape)), random.normal(size=(queries, shape[1]))


@pytest.mark.parametrize(
    ("queries", "k", "message"),
    [
        ([[0, 0]], 0, "got 0"),
        ([[0, 0]], 2.5, "got 2.5"),
        ([[0, 0]], 4, "k=4 is more than the 3"),
        ([[0, np.nan]], 1, "NaN at row 0, column 1"),
        ([[np.inf, 0]], 1, "infinity"),
        ([[0, 0, 0]], 1, "3 columns"),
        (np.empty((0, 2)), 1, "at least one row"),
    ],
)
def test_bad_input_is_named(queries, k, message):
    with pytest.raises(ValueError, match=message):
        Index(np.eye(3, 2)).search(queries, k)


@every_method
def test_a_row_is_not_its_own_neighbor_but_its_twins_are(shape):
    points = work(shape)[0].points
    points[[10, 20, 30, 40]] = points[0]
    found = Index(points).search_self(2)
    assert found.indices[[0, 10, 40]].tolist() == [[10, 20], [0, 20], [0, 10]]
    assert (found.indices != np.arange(len(points))[:, None]).all()


@every_method
def test_progress_rises_to_one_on_the_calling_thread(shape, assert_exact):
    index, queries = work(shape)
    heard = []
    found = index.search(queries, 3, lambda done: heard.append((done, threading.get_ident())))
    shares, callers = zip(*heard, strict=True)
    assert list(shares) == sorted(shares) and shares[-1] == 1 and len(set(shares)) > 2
    assert set(callers) == {threading.get_ident()}
    assert_exact(found.of(slice(None, None, 97)), queries[::97], index.points, index.metric)


@every_method
def test_a_cancelled_search_leaves_no_thread_and_a_working_index(shape, assert_exact):
    index, queries = work(shape)
    with pytest.raises(Cancelled):
        index.search(queries, 3, cancel)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("knn-search")]
    assert_exact(index.search(queries[:50], 3), queries[:50], index.points, index.metric)


@pytest.mark.parametrize("cores", [1, 3])
def test_cancelling_skips_the_blocks_that_have_not_started(cores, monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: cores)
    workers = []

    def block(_):
        workers.append(threading.get_ident())
        threading.Event().wait(0.01)

    with pytest.raises(Cancelled):
        threads.map_blocks(block, 1000, 1, cancel)
    assert len(workers) < 1000 and len(set(workers)) <= cores


def test_an_error_in_a_block_reaches_the_caller():
    with pytest.raises(Cancelled):
        threads.map_blocks(cancel, 10, 2)


@every_method
def test_many_threads_may_share_a_fresh_index(shape):
    index, queries = work(shape, 1200)
    expected = Index(index.points).search(queries, 12)
    with ThreadPoolExecutor(12) as pool:
        for k, found in enumerate(pool.map(lambda k: index.search(queries, k), range(1, 13)), 1):
            np.testing.assert_array_equal(found, expected.first(k))


def test_a_search_finishes_while_another_is_under_way():
    index, queries = work(SHAPES["scan"])
    answers = []
    with ThreadPoolExecutor(1) as other:

        def meanwhile(done):
            if 0 < done < 1:
                answers.append(other.submit(index.search, queries[:20], 3).result(timeout=30))

        found = index.search(queries, 3, meanwhile)
    np.testing.assert_array_equal(answers[0], found.of(slice(20)))


@every_method
def test_a_pickle_holds_only_the_points(shape):
    index, queries = work(shape, 200)
    found = index.search(queries, 3)
    saved = pickle.dumps(index)
    assert len(saved) < index.points.nbytes + 1000
    np.testing.assert_array_equal(pickle.loads(saved).search(queries, 3), found)


def test_an_index_of_mnist_keeps_far_less_than_a_copy(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 2)
    (x, _), (test, _) = load_mnist()
    points, queries = x.reshape(-1, 784), test[:1000].reshape(-1, 784)
    Index(points[:3000]).search(queries, 5)  # Loads the compiled code.
    tracemalloc.start()
    try:
        index = Index(points)
        index.search(queries, 5)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < points.nbytes / 3 and peak < 60e6
