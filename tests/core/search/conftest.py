import numpy as np
import pytest


def plain_distances(queries, points, metric):
    """The textbook formulas in float64, sharing no code with the package."""
    points, table = np.asarray(points, dtype=np.float64), []
    with np.errstate(all="ignore"):
        for query in np.asarray(queries, dtype=np.float64):
            gaps = np.abs(points - query)
            if metric.name == "cosine":
                a, b = (v / np.abs(v).max(axis=-1, keepdims=True) for v in (points, query))
                lengths = np.sqrt((a * a).sum(axis=1) * (b * b).sum())
                table.append(1 - np.nan_to_num((a * b).sum(axis=1) / lengths))
            elif metric.p == np.inf:
                table.append(gaps.max(axis=1))
            else:
                table.append((gaps**metric.p).sum(axis=1) ** (1 / metric.p))
    return np.array(table)


@pytest.fixture
def assert_exact():
    """Hold a search to the plain one. On whole numbers in a common norm, nothing may swap."""

    def check(found, queries, points, metric):
        table = plain_distances(queries, points, metric)
        order = np.argsort(table, axis=1, kind="stable")[:, : found.indices.shape[1]]
        best = np.take_along_axis(table, order, axis=1)
        close = {"rtol": 1e-12, "atol": 1e-14 if metric.name == "cosine" else 0}
        np.testing.assert_allclose(found.distances, best, **close)
        np.testing.assert_allclose(np.take_along_axis(table, found.indices, axis=1), best, **close)

        distances, rows = found
        tied = distances[:, 1:] == distances[:, :-1]
        assert (distances[:, 1:] >= distances[:, :-1]).all()
        assert (rows[:, 1:] > rows[:, :-1])[tied].all()
        whole = all((np.asarray(v, float) % 1 == 0).all() for v in (points, queries))
        if whole and metric.name in ("euclidean", "manhattan", "chebyshev") and best.max() < 2**24:
            np.testing.assert_array_equal(rows, order)
        for listed in rows:  # No copy of the last neighbor in a lower row was passed over.
            copies = np.flatnonzero((points[: listed[-1]] == points[listed[-1]]).all(axis=1))
            assert np.isin(copies, listed).all()

    return check
