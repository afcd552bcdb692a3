"""Times one contender on one case. Each runs in a process of its own, and prints what it found."""

import json
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import sklearn.neighbors

import knn_core
from benchmarks.search.cases import CASES, FAISS, INTELEX, PYKDTREE, SKLEARN, Case, Data, Files
from benchmarks.search.kernels import kernel_of
from knn_core.arrays import Array
from knn_core.search.threads import cores

Answer = Callable[[Array], Any]
Fit = Callable[[Case, Array, Array], Answer]
Setting = tuple[Fit, Any]  # With the type of input that it is given, at no charge.

OURS = "knn_core"
MODULES = {SKLEARN: "sklearn", FAISS: "faiss", INTELEX: "sklearnex", PYKDTREE: "pykdtree"}

_PATIENCE = 1.0  # Seconds within which further runs start.
_MOST_RUNS = 25


def ours(case: Case, x: Array, y: Array) -> Answer:
    if case.task == "curve":  # The labels of the queries do not change the time.
        return lambda queries: knn_core.accuracy_by_k(x, y, queries, y[: len(queries)], case.k)
    answer = estimator(knn_core.KNNClassifier, knn_core.NearestNeighbors, None, case, x, y)
    return (lambda _: answer(None)) if case.task == "self" else answer


def estimator(
    classifier: Any, searcher: Any, jobs: int | None, case: Case, x: Array, y: Array
) -> Callable[[Array | None], Any]:
    votes = case.task in ("predict", "single", "first")
    kind = classifier if votes else searcher
    model = kind(n_neighbors=case.k, metric=case.metric, p=case.p, n_jobs=jobs).fit(x, y)
    answer: Callable[[Array | None], Any] = model.predict if votes else model.kneighbors
    return answer


def faiss_index(recipe: str, metric: str, case: Case, x: Array, y: Array) -> Answer:
    import faiss

    index = faiss.index_factory(x.shape[1], recipe, getattr(faiss, f"METRIC_{metric}"))
    index.train(x)
    index.add(x)
    return partial(index.search, k=case.k)


def pykdtree(case: Case, x: Array, y: Array) -> Answer:
    from pykdtree.kdtree import KDTree

    return partial(KDTree(x).query, k=case.k)


def settings(contender: str, case: Case, data: Data) -> list[Setting]:
    """List the settings that may be a contender's best."""
    if contender == OURS:
        return [(ours, data.x.dtype)]
    if contender == PYKDTREE:
        return [(pykdtree, np.float32), (pykdtree, np.float64)]
    if contender == FAISS:
        recipes = [("Flat", "L1" if case.metric == "manhattan" else "L2")]
        if has_unit_rows(data):
            recipes.append(("Flat", "INNER_PRODUCT"))
        if case.metric == "euclidean" and data.x.shape[1] == 784:
            recipes.append(("PCA784,FlatL2Panorama16_512", "L2"))
        return [(partial(faiss_index, *recipe), np.float32) for recipe in recipes]
    if contender == INTELEX:
        from sklearnex.neighbors import KNeighborsClassifier, NearestNeighbors

        return [(partial(estimator, KNeighborsClassifier, NearestNeighbors, None), np.float32)]
    kinds = sklearn.neighbors.KNeighborsClassifier, sklearn.neighbors.NearestNeighbors
    # Its Euclidean search in many columns uses all cores whatever `n_jobs` is.
    jobs = [None] if case.metric == "euclidean" and data.x.shape[1] > 15 else [None, cores()]
    fits = [partial(estimator, *kinds, n_jobs) for n_jobs in jobs]
    return [(fit, kind) for fit in fits for kind in (np.float32, np.float64)]


def has_unit_rows(data: Data) -> bool:
    return np.allclose(np.linalg.norm(data.x[:100], axis=1), 1)


def seconds(setting: Setting, case: Case, data: Data, asked: int, patience: float) -> float:
    """Return the best of the runs that start within `patience` seconds.

    Only `asked` queries are answered, and their time is scaled to all.
    """
    fit, kind = setting
    x, queries = data.x.astype(kind, copy=False), data.queries[:asked].astype(kind, copy=False)
    if case.task == "single":
        answer = fit(case, x, data.y)
        return median(_clock(partial(answer, query[None]))[0] for query in queries[:25])
    runs: list[float] = []
    deadline = time.perf_counter() + patience
    while not runs or (len(runs) < _MOST_RUNS and time.perf_counter() < deadline):
        fitting, answer = _clock(partial(fit, case, x, data.y))
        runs.append(fitting + _clock(partial(answer, queries))[0] * len(data.queries) / asked)
    return min(runs)


def best_seconds(contender: str, case: Case, data: Data) -> float:
    """Try each setting on part of the queries, which also warms it up, and time the best."""
    asked = len(data.queries)
    if contender != OURS:
        asked = case.peer_queries or asked
        if case.task == "self":  # Each row also finds itself.
            case = replace(case, k=case.k + 1)
        if case.metric == "cosine" and has_unit_rows(data):  # The same order, and quicker for them.
            case = replace(case, metric="euclidean")
    options = settings(contender, case, data)
    if case.task == "first":
        return seconds(options[0], case, data, asked, 0)
    part = asked if contender == OURS else min(asked, max(asked // 20, 10**7 // len(data.x), 50))
    best = min(options, key=lambda option: seconds(option, case, data, part, 0.05))
    return seconds(best, case, data, asked, _PATIENCE)


def working_megabytes(case: Case, data: Data) -> float:
    """Return the peak memory of a fit and a search, beyond the data that they are given."""
    ours(case, data.x, data.y)(data.queries)  # Loads the compiled code.
    tracemalloc.start()
    ours(case, data.x, data.y)(data.queries)
    return tracemalloc.get_traced_memory()[1] / 1e6


def _clock(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


if __name__ == "__main__":
    name, who, quantity, *paths = sys.argv[1:]
    work = CASES[name], CASES[name].load(Files(*map(Path, paths)))
    figure = working_megabytes(*work) if quantity == "memory" else best_seconds(who, *work)
    print(json.dumps([figure, kernel_of(who)]))
