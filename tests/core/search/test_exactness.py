"""Every method, on every kind of data, against the plain search."""

import numpy as np
import pytest

from knn_core import load_mnist
from knn_core.metrics import EUCLIDEAN, get_metric
from knn_core.search import Index, threads
from knn_core.search.bounds import VECTOR_METRICS
from knn_core.search.box_tree import BoxTree
from knn_core.search.direct import Direct, smallest
from knn_core.search.scan import Scan
from knn_core.search.storage import as_bytes, readable
from knn_core.search.sweep import Sweep
from knn_core.search.tree import Tree
from knn_core.search.trials import CodedSample, choose_coder

METRICS = {f"p={p}": get_metric(p=p) for p in (0.5, 1, 1.5, 2, 3, np.inf)}
METRICS["cosine"] = get_metric("cosine")
every_metric = pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)


def smooth(random, shape):
    """Rows near a few directions, with columns that move together: short codes prune these."""
    directions = np.repeat(random.normal(size=(3, shape[1])), 8, axis=1)[:, : shape[1]]
    return random.normal(size=(shape[0], 3)) @ directions + 0.02 * random.normal(size=shape)


def with_outliers(random, shape):
    rows = smooth(random, shape)
    rows[::37] *= 10.0 ** random.integers(1, 30, size=(len(rows[::37]), 1))
    return rows


KINDS = {
    "gaussian": lambda r, shape: r.normal(size=shape),
    "smooth": smooth,
    "float32": lambda r, shape: smooth(r, shape).astype(np.float32),
    "bytes": lambda r, shape: np.clip(128 + 40 * smooth(r, shape), 0, 255).astype(np.uint8),
    "grid": lambda r, shape: r.integers(-3, 4, shape),
    "sparse": lambda r, shape: r.random(shape) < 0.03,
    "copies": lambda r, shape: smooth(r, (12, shape[1]))[r.integers(0, 12, shape[0])],
    "constant": lambda r, shape: np.full(shape, 0.1),
    "far from zero": lambda r, shape: smooth(r, shape) + 1e12,
    "far clusters": lambda r, shape: smooth(r, shape) + 1e7 * r.integers(0, 2, (shape[0], 1)),
    "mixed units": lambda r, shape: r.normal(size=shape) * np.logspace(-8, 8, shape[1]),
    "outliers": with_outliers,
    "sorted": lambda r, shape: r.normal(size=shape).cumsum(axis=0),
    "sentinel": lambda r, shape: np.where(r.random(shape) < 0.05, -999999, r.normal(size=shape)),
    "multiples": lambda r, shape: r.integers(0, 3, shape) * r.integers(0, 8, (shape[0], 1)),
    "huge": lambda r, shape: smooth(r, shape) * 1e90,
    "tiny": lambda r, shape: smooth(r, shape) * 1e-90,
    "overflowing": lambda r, shape: smooth(r, shape) * 1e250,
    "underflowing": lambda r, shape: smooth(r, shape) * 1e-250,
}


def build_scan(points, metric, queries):
    rows = readable(points) if as_bytes(points) is None else as_bytes(points)
    return Scan(rows, metric, choose_coder(rows, metric, queries, shorten=True)[0])


class CodesAlone:
    """The scan, with no sweep to take over from codes that suit the data badly."""

    def __init__(self, points, metric):
        self._scan = build_scan(points, metric, points[:1])

    def search(self, queries, k):
        return self._scan.search_within(queries, k, np.inf)[0]


METHODS = {
    "direct": (Direct, 150, 5),
    "tree": (Tree, 1500, 2),
    "wider tree": (Tree, 1500, 6),
    "short scan": (CodesAlone, 203, 7),
    "scan": (CodesAlone, 2101, 67),
    "box tree": (BoxTree, 4200, 3),
    "wider box tree": (BoxTree, 250, 9),
    "sweep": (lambda points, metric: Sweep(readable(points), metric), 1301, 7),
}
every_method_and_metric = pytest.mark.parametrize(
    ("method", "metric"),
    [
        pytest.param(method, metric, id=f"{method}-{name}")
        for method in METHODS
        for name, metric in METRICS.items()
        if metric.name in VECTOR_METRICS or not method.endswith("box tree")
    ],
)


@every_method_and_metric
@pytest.mark.parametrize("kind", KINDS)
def test_each_method_matches_the_plain_search(method, kind, metric, assert_exact):
    build, count, width = METHODS[method]
    random = np.random.default_rng(list(f"{method}{kind}{metric}".encode()))
    rows = KINDS[kind](random, (count + 5, width))
    points, queries = rows[:count], rows[count - 2 :]
    search = build(points, metric).search
    for k in (1, int(random.integers(2, 40))):
        found = search(queries, k)
        assert_exact(found, queries, points, metric)
    assert (found.distances[:2, 0] == 0)[queries[:2].any(axis=1)].all()


@every_method_and_metric
def test_k_may_be_all_the_points_and_queries_may_lie_far_outside(method, metric, assert_exact):
    build, count, width = METHODS[method]
    random = np.random.default_rng(1)
    points = KINDS["bytes"](random, (count, width))
    queries = random.normal(size=(4, width)) * [[0], [1], [1e3], [1e9]]
    for k in (3, count):
        assert_exact(build(points, metric).search(queries, k), queries, points, metric)


LAYOUTS = {
    "C": lambda rows: rows,
    "Fortran": np.asfortranarray,
    "strided": lambda rows: np.repeat(rows, 2, axis=1)[::-1, ::2],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "i4", "u8", "f2", "f4", ">f8", "g"])
@pytest.mark.parametrize("width", [2, 20])
def test_any_type_and_layout(width, dtype, layout, assert_exact):
    values = np.random.default_rng(2).integers(0, 400, (2520, width))
    rows = LAYOUTS[layout]((values % 2 if dtype == "?" else values).astype(dtype))
    index, queries = Index(rows[:2480]), rows[2480:]
    assert_exact(index.search(queries, 4), queries, index.points, index.metric)


@pytest.mark.parametrize("name", ["euclidean", "manhattan"])
@pytest.mark.parametrize("width", [2**15, 2**15 + 300])
def test_wide_bytes_do_not_overflow(name, width, assert_exact):
    points = np.repeat(np.array([[255], [254], [0]], np.uint8), width, axis=1)
    found = CodesAlone(points, get_metric(name)).search(points, 3)
    assert_exact(found, points, points, get_metric(name))


@pytest.mark.parametrize(("name", "divisor"), [("l2", None), ("l2", 255), ("l1", None)])
def test_mnist_is_exact_though_few_distances_are_measured(name, divisor, assert_exact):
    (x, _), (test, _) = load_mnist()
    points, queries = x[:10_000].reshape(-1, 784), test[:12].reshape(-1, 784)
    if divisor:
        points, queries = points / divisor, queries / divisor
    scan = build_scan(points, get_metric(name), queries)
    found, measured = scan.search_within(queries, 5, np.inf)
    assert_exact(found, queries, points, get_metric(name))
    assert measured.mean() < 0.1 * len(points)
    assert scan.coder.width <= 200


@pytest.mark.parametrize("k", [1, 7, 150, 300])
def test_smallest_tells_apart_distances_that_differ_in_the_last_bit(k):
    table = 1 + np.random.default_rng(3).integers(0, 600, (200, 300)) * 2.0**-52
    table[::2, ::3] = np.inf
    order = np.argsort(table, axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(smallest(table, k).indices, order)


@every_metric
def test_in_the_plane_a_query_gets_the_same_bits_alone_and_in_a_batch(metric):
    random = np.random.default_rng(4)
    points, queries = random.integers(-20, 20, (2, 900, 2)) / 10
    batch = Index(points, metric).search(queries, 6)
    for row in range(0, 900, 9):
        alone = Index(points, metric).search(queries[[row]], 9).first(6)
        np.testing.assert_array_equal(alone, batch.of([row]))


@pytest.mark.parametrize("directions", [1, 10])
def test_the_winner_of_tree_against_scan_matches_the_plain_search(directions, assert_exact):
    random = np.random.default_rng(directions)
    rows = random.normal(size=(42_000, directions)) @ random.normal(size=(directions, 10))
    index = Index(rows[:21_000])
    found = index.search(rows[21_000:], 3)
    assert index._planner._verdicts
    assert_exact(found.of(np.arange(40)), rows[21_000:21_040], index.points, index.metric)


def test_sorted_rows_cost_no_more_than_a_few_panels(assert_exact):
    points = np.random.default_rng(5).normal(size=(50_000, 8))
    points[:, 0] = np.arange(len(points))
    latest = points[-10:]
    found, measured = build_scan(points, EUCLIDEAN, latest).search_within(latest, 5, np.inf)
    assert_exact(found, latest, points, EUCLIDEAN)
    assert measured.max() < len(points) / 25


@pytest.mark.parametrize("name", ["euclidean", "manhattan", "cosine"])
def test_the_sweep_answers_just_the_queries_that_codes_cannot(name, assert_exact):
    rows = smooth(np.random.default_rng(6), (9064, 40))
    rows[::3] = 30  # A third of the points tie, at the k-th distance of the queries beside them.
    points, queries, metric = rows[:9000], rows[9000:] + 0.01, get_metric(name)
    scan = build_scan(points, metric, queries)
    given_up = scan.search_within(queries, 3, 1000)[1] < 0
    assert given_up[::3].all() and not given_up.all()
    assert_exact(scan.search(queries, 3), queries, points, metric)


@pytest.mark.parametrize("count", [1, 16, 17, 257, 2**16 + 1])
def test_a_box_tree_may_have_any_number_of_points(count, assert_exact):
    rows = np.random.default_rng(count).integers(-99, 99, (count + 40, 2))
    points, queries = rows[:count], rows[count:]
    found = BoxTree(points, EUCLIDEAN).search(queries, min(count, 20))
    assert_exact(found, queries, points, EUCLIDEAN)


@pytest.mark.parametrize("method", ["scan", "box tree", "sweep"])
def test_under_cosine_multiples_tie_and_so_do_rows_that_share_no_column(method):
    build, _, _ = METHODS[method]
    points = np.zeros((300, 6))
    points[:100, :3] = np.arange(1, 101)[:, None] * [1, 3, 7]
    points[100:290, 3:] = np.random.default_rng(7).random((190, 3))
    found = build(points, METRICS["cosine"]).search(np.array([[11, 33, 77, 0, 0, 0]]), 300)
    assert found.indices.tolist() == [list(range(300))]
    assert found.distances.tolist() == [[0] * 100 + [1] * 200]


@pytest.mark.parametrize("name", ["euclidean", "manhattan", "chebyshev", "cosine"])
@pytest.mark.parametrize("kind", ["gaussian", "sorted", "grid", "constant", "overflowing"])
@pytest.mark.parametrize(("queries", "k"), [(2, 300), (45, 300), (45, 8), (45, 9)])
def test_the_sweep_in_tiles_and_in_lists(queries, k, kind, name, assert_exact):
    rows = KINDS[kind](np.random.default_rng(8), (5003, 5))
    points, metric = readable(rows[queries:]), get_metric(name)
    assert_exact(Sweep(points, metric).search(rows[:queries], k), rows[:queries], points, metric)


def test_the_sweep_shares_points_among_threads_and_keeps_the_order_of_ties(
    monkeypatch, assert_exact
):
    monkeypatch.setattr(threads, "cores", lambda: 3)
    points = readable(np.random.default_rng(9).integers(0, 2, (400_001, 8), np.uint8))
    assert_exact(Sweep(points, EUCLIDEAN).search(points[:2], 2000), points[:2], points, EUCLIDEAN)


@pytest.mark.parametrize("name", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("width", [2, 15])
@pytest.mark.parametrize("method", ["tree", "box tree", "scan", "sweep"])
def test_in_few_columns_every_method_gives_the_same_bits(method, width, name):
    """Tenths make many distances that are equal but for rounding."""
    points, queries = np.random.default_rng(10).integers(-20, 20, (2, 900, width)) / 10
    search = METHODS[method][0](points, get_metric(name)).search
    for some in queries[:1], queries:
        expected = Direct(points, get_metric(name)).search(some, 6)
        np.testing.assert_array_equal(search(some, 6), expected)


@pytest.mark.parametrize("name", ["euclidean", "cosine"])
def test_a_guess_spares_distances_and_a_wrong_one_costs_no_neighbor(
    name, monkeypatch, assert_exact
):
    rows, metric = np.random.default_rng(11).normal(size=(8020, 64)), get_metric(name)
    points, queries = rows[:8000], rows[8000:]
    scan = build_scan(points, metric, queries)
    guessed = scan.search_within(queries, 50, np.inf)[1]
    guess = CodedSample.likely_radii
    monkeypatch.setattr(CodedSample, "likely_radii", lambda *given: 0.97 * guess(*given))
    found, measured = scan.search_within(queries, 50, np.inf)
    assert_exact(found, queries, points, metric)
    assert measured.max() > 1.5 * guessed.mean()
