import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from knn_core import distance, find_nearest_neighbors, knn_predict, majority_vote

GRID = [(x, y) for x in (1, 2, 3) for y in (1, 2, 3)]
OUTCOMES = [0, 0, 0, 0, 1, 1, 1, 1, 1]


def test_the_textbook_grid():
    assert find_nearest_neighbors((2.5, 2), GRID, k=2).tolist() == [4, 7]
    assert knn_predict((2.5, 2.7), GRID, OUTCOMES, k=2) == 1


def test_uint8_does_not_wrap_around():
    rows = np.array([[16], [0], [3]], dtype=np.uint8)
    assert distance(rows[1], rows[0]) == distance(rows[0], rows[1]) == 16
    assert find_nearest_neighbors(rows[1], rows, k=3).tolist() == [1, 2, 0]


def test_equal_distances_go_to_the_lower_row():
    assert find_nearest_neighbors((0, 0), [(1, 0), (0, 1)], k=1).tolist() == [0]


def test_a_tied_vote_goes_to_the_lowest_label():
    assert majority_vote(["dog", "cat"]) == "cat"
    assert majority_vote(iter([3, 1, 3, 1, 2])) == 1


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.normal(size=(40, 3)), rng.choice(["a", "b", "c"], 40)
    query, k = rng.normal(size=3), int(rng.integers(1, 41))
    oracle = KNeighborsClassifier(k).fit(points, labels)
    assert (find_nearest_neighbors(query, points, k) == oracle.kneighbors([query])[1]).all()
    assert knn_predict(query, points, labels, k) == oracle.predict([query])[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: knn_predict((0, 0), GRID, OUTCOMES, k=0), "got 0"),
        (lambda: knn_predict((0, 0), GRID, OUTCOMES, k=2.5), "got 2.5"),
        (lambda: knn_predict((0, 0), GRID, OUTCOMES, k=10), "k=10 .* 9 rows"),
        (lambda: knn_predict((np.nan, 0), GRID, OUTCOMES), "NaN"),
        (lambda: knn_predict((0, 0), [(0, np.inf)], [0], k=1), "infinity at row 0, column 1"),
        (lambda: knn_predict((0, 0), np.empty((0, 2)), []), r"shape \(0, 2\)"),
        (lambda: knn_predict((0, 0, 0), GRID, OUTCOMES), "2 columns, but 3"),
        (lambda: knn_predict((0, 0), GRID, OUTCOMES[:5]), r"9 labels.*\(5,\)"),
        (lambda: knn_predict((0,), [[1]], [np.nan], k=1), "NaN at row 0"),
        (lambda: distance(["a"], ["b"]), "real numbers"),
        (lambda: majority_vote([]), "empty"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
