"""What an index promises besides its answers: checks, threads, progress and memory."""

import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from knn_core import load_mnist
from knn_core.metrics import Metric
from knn_core.search import Index, threads

SHAPES = {"direct": (60, 2), "tree": (3000, 2), "box tree": (30_000, 2), "scan": (3000, 24)}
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
    assert list(shares) == sorted(shares) and shares[-1] == 1 and len(set(shares)) > 1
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


@pytest.fixture
def pool_sizes(monkeypatch):
    """Pretend to have four cores, and list the size of each pool of threads that starts."""
    sizes = []

    def pool(size, *options):
        sizes.append(size)
        return ThreadPoolExecutor(size, *options)

    monkeypatch.setattr(threads, "cores", lambda: 4)
    monkeypatch.setattr(threads, "ThreadPoolExecutor", pool)
    return sizes


@pytest.mark.parametrize("shape", [(70_000, 2), (9000, 200)])
@pytest.mark.parametrize(
    ("n_jobs", "sizes"), [(1, set()), (2, {2}), (-2, {3}), (-9, set()), (None, {4}), (99, {4})]
)
def test_n_jobs_caps_building_and_searching_for_one_call(shape, n_jobs, sizes, pool_sizes):
    index, queries = work(shape, 2000)
    index.search(queries, 3, n_jobs=n_jobs)
    assert set(pool_sizes) == sizes
    assert threads.allowed_threads() == 4


def test_a_block_starts_no_threads_of_its_own(pool_sizes):
    threads.map_blocks(lambda _: threads.map_blocks(lambda _: None, 4, 1), 4, 1)
    assert pool_sizes == [4]


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2"])
def test_bad_n_jobs_is_named(n_jobs):
    with pytest.raises(ValueError, match=f"got {n_jobs!r}"):
        Index([[0]]).search([[0]], 1, n_jobs=n_jobs)


@pytest.mark.parametrize("dtype", ["u1", "i8", "f4", "f8"])
@pytest.mark.parametrize(("rows", "highest"), [(5, 200), (5, 900), (60_000, 200), (60_000, 900)])
def test_a_copy_is_safe_from_later_changes(rows, highest, dtype):
    points = np.random.default_rng(0).integers(0, highest, (rows, 20)).astype(dtype)
    before = points.copy()
    index = Index(points, copy=True)
    points[:] = 0
    np.testing.assert_array_equal(index.points, before)
    assert (index.points.dtype == np.uint8) == (before.max() < 256)


def test_a_large_copy_names_a_bad_cell():
    points = np.zeros((60_000, 20))
    points[59_001, 7] = np.nan
    with pytest.raises(ValueError, match="NaN at row 59001, column 7"):
        Index(points, copy=True)


@pytest.mark.parametrize("width", [2, 40])
def test_a_metric_that_the_kernels_do_not_know_measures_for_itself(width):
    class LastColumn(Metric):
        def between(self, queries, points):
            return np.abs(queries[:, -1:] - points[:, -1])

    points = np.random.default_rng(0).normal(size=(3000, width))
    found = Index(points, LastColumn("last column", 2)).search(points[:500] + 0.1, 3)
    expected = Index(points[:, -1:]).search(points[:500, -1:] + 0.1, 3)
    np.testing.assert_array_equal(found.indices, expected.indices)


def test_a_prepared_index_builds_nothing_more():
    index, queries = work((40_000, 100), 300)
    index.prepare()
    built = dict(index._planner._built)
    for query in queries:
        index.search([query], 5)
    assert index._planner._built == built and "sweep" not in built


def test_an_error_in_a_block_reaches_the_caller():
    with pytest.raises(Cancelled):
        threads.map_blocks(cancel, 10, 2)


@every_method
def test_many_threads_may_share_a_fresh_index(shape):
    index, queries = work(shape, 1200)
    expected = Index(index.points).search(queries, 12)
    with ThreadPoolExecutor(12) as pool:
        for k, found in enumerate(pool.map(lambda k: index.search(queries, k), range(1, 13)), 1):
            np.testing.assert_allclose(found, expected.first(k), rtol=1e-14)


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
