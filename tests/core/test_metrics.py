import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_core.metrics import METRICS, get_metric

COSINE = get_metric("cosine")


@pytest.mark.parametrize("width", [2, 9])
@pytest.mark.parametrize(
    ("name", "p"), [(name, 2) for name in METRICS] + [("minkowski", 0.5), ("minkowski", 3)]
)
def test_distances_match_scipy(name, p, width):
    a, b = np.random.default_rng(0).normal(size=(2, 20, width))
    metric = get_metric(name, p)
    options = {"p": p} if name == "minkowski" else {}
    expected = cdist(a, b, name.replace("manhattan", "cityblock"), **options)
    np.testing.assert_allclose(metric.between(a, b), expected, atol=1e-14)
    paired = metric.paired(metric.prepare(a).T, metric.prepare(b).T)
    np.testing.assert_allclose(paired, expected.diagonal(), atol=1e-14)


@pytest.mark.parametrize("p", [0.5, 1, 2, np.inf])
def test_bytes_do_not_wrap_around(p):
    rows = np.array([[0], [16]], np.uint8)
    assert get_metric(p=p).between(rows, rows).tolist() == [[0, 16], [16, 0]]


def test_cosine_is_exact_where_it_is_a_whole_number():
    query = np.array([[1, 3, 0, 0]])
    points = np.array([[7, 21, 0, 0], [0, 0, 0.3, 0.7], [0, 0, 0, 0], [-3, -9, 0, 0]])
    assert COSINE.between(query, points).tolist() == [[0, 1, 1, 2]]
    assert COSINE.between(points[[2]], points).tolist() == [[1, 1, 1, 1]]


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_cosine_keeps_small_angles_at_any_magnitude(scale):
    rows = np.array([[1, 0], [1, 1e-10]]) * [[scale], [1]]
    assert COSINE.between(rows, rows)[0, 1] == pytest.approx(0.5e-20, abs=0, rel=1e-9)


def test_other_names_give_the_same_metric():
    assert get_metric("l1") == get_metric("cityblock") == get_metric("minkowski", 1)
    assert get_metric("minkowski", np.inf) == get_metric("chebyshev", p=7)


@pytest.mark.parametrize(
    ("name", "p", "message"),
    [("hammer", 2, "'hammer'"), *(("minkowski", p, repr(p)) for p in (0, -1, np.nan, "2"))],
)
def test_a_bad_metric_is_named(name, p, message):
    with pytest.raises(ValueError, match=f"got {message}"):
        get_metric(name, p)
