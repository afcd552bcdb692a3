"""kNN as students write it, right and wrong. None of this shares code with the grader."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

Run = Callable[[Any, Any, Any, int], Any]
"""Takes the training rows, their labels, the test rows and k. Returns the predictions and the
neighbors, or `None` for neighbors that are not rows of the task."""


class Program(NamedTuple):
    """`names` are words that a true finding holds. Empty if none would be true."""

    run: Run
    names: str = ""
    only: str = ""  # "pixels" or "plane"


def squares(x: Any, q: Any) -> Any:
    return cdist(q, x, "sqeuclidean")


def by_counter(labels: Any) -> Any:
    return Counter(labels.tolist()).most_common(1)[0][0]


def by_bincount(labels: Any) -> Any:
    return np.bincount(labels).argmax()


def by_sorting(labels: Any) -> Any:
    return sorted((count, label) for label, count in Counter(labels.tolist()).items())[-1][1]


def by_coin(labels: Any) -> Any:
    counts = np.bincount(labels)
    coin = np.random.default_rng(labels.tolist())
    return coin.choice(np.flatnonzero(counts == counts.max()))


def by_shrinking(labels: Any) -> Any:
    counts = np.bincount(labels)
    return counts.argmax() if (counts == counts.max()).sum() == 1 else by_shrinking(labels[:-1])


def loop(
    measure: Callable[[Any, Any], Any] = squares,
    pick: Callable[[Any, int], Any] = lambda order, k: order[:k],
    decide: Callable[[Any], Any] = by_counter,
) -> Run:
    """Return the textbook program, with any of its three steps changed."""

    def run(x: Any, y: Any, q: Any, k: int) -> Any:
        neighbors = np.array([pick(np.argsort(row), k) for row in measure(x, q)])
        return np.array([decide(y[rows]) for rows in neighbors]), neighbors

    return run


def each(distances: Callable[[Any, Any], Any]) -> Run:
    """Return the textbook program, measuring for one query at a time."""
    return loop(lambda x, queries: [distances(x, query) for query in queries])


def library(scaler: Any = None, **options: Any) -> Run:
    """Return a program that calls scikit-learn."""

    def run(x: Any, y: Any, q: Any, k: int) -> Any:
        if scaler is not None:
            x, q = scaler.fit_transform(x), scaler.transform(q)
        model = KNeighborsClassifier(**{"n_neighbors": k, **options}).fit(x, y)
        return model.predict(q), model.kneighbors(q, return_distance=False)

    return run


def slips(count: int) -> Run:
    """Return a right program whose output has a few answers changed at random."""

    def run(x: Any, y: Any, q: Any, k: int) -> Any:
        answers, neighbors = loop()(x, y, q, k)
        rows = np.random.default_rng(answers).choice(len(q), count, replace=False)
        answers[rows] = (answers[rows] + 1) % (y.max() + 1)
        return answers, neighbors

    return run


def right_programs() -> dict[str, Program]:
    """Return programs that must pass."""
    runs = {
        "scikit-learn": library(),
        "Counter": loop(),
        "bincount": loop(decide=by_bincount),
        "ties to the highest label": loop(decide=by_sorting),
        "ties by a coin": loop(decide=by_coin),
        "ties by shrinking k": loop(decide=by_shrinking),
        "float32": each(lambda x, q: np.linalg.norm(x.astype("f4") - q.astype("f4"), axis=1)),
        "both sets divided by 255": loop(lambda x, q: squares(x / 255, q / 255)),
        "expanded square": loop(lambda x, q: (x**2.0).sum(axis=1) - 2.0 * q @ x.T),
    }
    return {name: Program(run) for name, run in runs.items()}


def known_mistakes(k: int) -> dict[str, Program]:
    """Return programs with one of the mistakes that the grader knows."""
    programs = {
        "k - 1": Program(loop(pick=lambda order, k: order[: k - 1]), f"k = {k - 1}"),
        "k + 1": Program(library(n_neighbors=k + 1), f"k = {k + 1}"),
        "k - 2": Program(library(n_neighbors=k - 2), f"k = {k - 2}"),
        "k + 2": Program(loop(pick=lambda order, k: order[: k + 2]), f"k = {k + 2}"),
        "k = 1": Program(library(n_neighbors=1), "k = 1"),
        "k = 10": Program(loop(pick=lambda order, _: order[:10]), "k = 10"),
        "order[1 : k + 1]": Program(loop(pick=lambda order, k: order[1 : k + 1]), "it skips"),
        "order[k]": Program(loop(pick=lambda order, k: order[[k]]), "only neighbor"),
        "farthest": Program(loop(pick=lambda order, k: order[-k:]), "it takes the farthest"),
        "distance weights": Program(library(weights="distance"), "it weights"),
        "max(Counter)": Program(loop(decide=max), "it takes the highest"),
        "least common": Program(
            loop(decide=lambda y: Counter(y.tolist()).most_common()[-1][0]), "it picks"
        ),
        "int(mean)": Program(loop(decide=lambda y: int(y.mean())), "it takes the mean", "pixels"),
        "Manhattan": Program(loop(lambda x, q: cdist(q, x, "cityblock")), "it uses Manhattan"),
        "Chebyshev": Program(loop(lambda x, q: cdist(q, x, "chebyshev")), "it uses Chebyshev"),
        "cosine": Program(library(metric="cosine"), "it uses Cosine"),
        "sum, then square": Program(each(lambda x, q: (x - 1.0 * q).sum(axis=1) ** 2), "it adds"),
        "dot product": Program(loop(lambda x, q: -1.0 * q @ x.T), "it ranks by the dot"),
        "StandardScaler": Program(library(StandardScaler()), "it scales"),
        "MinMaxScaler": Program(library(MinMaxScaler()), "it scales"),
        "only x": Program(each(lambda x, q: abs(x[:, 0] - q[0])), "it uses only x", "plane"),
        "x and y swapped": Program(loop(lambda x, q: squares(x, q[:, ::-1])), "it swaps", "plane"),
        "astype(int)": Program(
            loop(lambda x, q: squares(x.astype(int), q.astype(int))), "it makes", "plane"
        ),
        "one set divided by 255": Program(
            loop(lambda x, q: squares(x / 255, q)), "it divides", "pixels"
        ),
    }
    for name, distances in {
        "uint8 squares": lambda x, q: np.sqrt(((x - q) ** 2).sum(axis=1)),
        "uint8 norm(train - x)": lambda x, q: np.linalg.norm(x - q, axis=1),
        "uint8 norm(x - train)": lambda x, q: np.linalg.norm(q - x, axis=1),
        "uint8 abs": lambda x, q: np.abs(q - x).sum(axis=1),
    }.items():
        programs[name] = Program(each(distances), "uint8", "pixels")
    return programs


def other_mistakes() -> dict[str, Program]:
    """Return programs whose mistake the grader has no entry for."""
    scale = StandardScaler().fit_transform
    return {
        "half the training rows": Program(lambda x, y, q, k: loop()(x[::2], y[::2], q, k)),
        "an 80% split": Program(lambda x, y, q, k: loop()(x[: len(x) * 4 // 5], y, q, k)),
        "labels a row off": Program(lambda x, y, q, k: loop()(x, np.roll(y, 1), q, k)),
        "sorted answers": Program(lambda *task: (np.sort(loop()(*task)[0]), None)),
        "Minkowski, p = 3": Program(library(p=3), only="plane"),
        "nearest centroid": Program(
            lambda x, y, q, k: (NearestCentroid().fit(x, y).predict(q), None)
        ),
        "each set scaled apart": Program(
            loop(lambda x, q: squares(scale(x), scale(q))), "it scales"
        ),
        "RobustScaler": Program(library(RobustScaler()), "it scales"),
        "one decimal": Program(loop(lambda x, q: squares(x.round(1), q.round(1))), only="plane"),
        "no square on y": Program(
            each(lambda x, q: (x[:, 0] - q[0]) ** 2 + abs(x[:, 1] - q[1])), only="plane"
        ),
        "black and white": Program(loop(lambda x, q: squares(x > 127, q > 127)), only="pixels"),
        "PCA": Program(library(PCA(30, random_state=0)), only="pixels"),
        "one slip": Program(slips(1)),
        "three slips": Program(slips(3)),
    }
