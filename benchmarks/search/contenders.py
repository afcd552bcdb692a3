"""Times one contender on one case. Each runs in a process of its own, and prints its seconds."""

import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.search.cases import CASES, Case, Data
from knn_core import KNNClassifier, accuracy_by_k
from knn_core.arrays import Array
from knn_core.search.threads import cores

Answer = Callable[[Array], Any]
Fit = Callable[[Case, Array, Array], Answer]
Setting = tuple[Fit, Any]  # With the type of input that it is given, at no charge.

OURS = "knn_core"
MODULES = {"scikit-learn": "sklearn", "FAISS": "faiss", "intelex": "sklearnex"}


def ours(case: Case, x: Array, y: Array) -> Answer:
    if case.task == "curve":  # The labels of the queries do not change the time.
        return lambda queries: accuracy_by_k(x, y, queries, y[: len(queries)], case.k)
    return KNNClassifier(case.k, metric=case.metric, p=case.p).fit(x, y).predict


def estimator(kind: Any, jobs: int | None, case: Case, x: Array, y: Array) -> Answer:
    model = kind(case.k, metric=case.metric, p=case.p, n_jobs=jobs).fit(x, y)
    answer: Answer = model.kneighbors if case.task == "curve" else model.predict
    return answer


def faiss_index(recipe: str, case: Case, x: Array, y: Array) -> Answer:
    import faiss

    metric = faiss.METRIC_L1 if case.metric == "manhattan" else faiss.METRIC_L2
    index = faiss.index_factory(x.shape[1], recipe, metric)
    index.train(x)
    index.add(x)
    return lambda queries: y[index.search(queries, case.k)[1]]


def settings(contender: str, case: Case, data: Data) -> list[Setting]:
    """List the settings that may be a contender's best."""
    if contender == OURS:
        return [(ours, data.x.dtype)]
    if contender == "FAISS":
        recipes = ["Flat"] + ["PCA784,FlatL2Panorama16_512"] * (case.metric == "euclidean")
        return [(partial(faiss_index, recipe), np.float32) for recipe in recipes]
    if contender == "intelex":
        from sklearnex.neighbors import KNeighborsClassifier as Intelex

        return [(partial(estimator, Intelex, None), np.float32)]
    # Its Euclidean search in many columns uses all cores whatever `n_jobs` is.
    jobs = [None] if case.metric == "euclidean" and data.x.shape[1] > 15 else [None, cores()]
    fits = [partial(estimator, KNeighborsClassifier, n_jobs) for n_jobs in jobs]
    return [(fit, kind) for fit in fits for kind in (np.float32, np.float64)]


def seconds(setting: Setting, case: Case, data: Data, asked: int, patience: float) -> float:
    """Return the median of up to 25 runs: as many as start within `patience` seconds.

    Only `asked` queries are answered, and their time is scaled to all.
    """
    fit, kind = setting
    x, queries = data.x.astype(kind, copy=False), data.queries[:asked].astype(kind, copy=False)
    if case.task == "single":
        answer = fit(case, x, data.y)
        return median(_clock(partial(answer, query[None]))[0] for query in queries[:50])
    runs: list[float] = []
    deadline = time.perf_counter() + patience
    while not runs or (len(runs) < 25 and time.perf_counter() < deadline):
        fitting, answer = _clock(partial(fit, case, x, data.y))
        runs.append(fitting + _clock(partial(answer, queries))[0] * len(data.queries) / asked)
    return median(runs)


def best_seconds(contender: str, case: Case, data: Data) -> float:
    """Try each setting on part of the queries, which also warms it up, and time the best."""
    options = settings(contender, case, data)
    asked = len(data.queries) if contender == OURS else case.peer_queries or len(data.queries)
    if case.task == "first" and contender == OURS:
        return seconds(options[0], case, data, asked, 0)
    part = min(asked, max(asked // 40, 10**7 // len(data.x), 50))
    best = min(options, key=lambda option: seconds(option, case, data, part, 0.1))
    return seconds(best, case, data, asked, 1.5)


def working_megabytes(case: Case, data: Data, times: int) -> float:
    """Return the peak memory of a fit and a prediction, beyond the data, on `times` the rows."""
    x, y = np.tile(data.x, (times, 1)), np.tile(data.y, times)
    ours(case, data.x, data.y)(data.queries[:10])  # Loads the compiled code.
    tracemalloc.start()
    ours(case, x, y)(data.queries)
    return tracemalloc.get_traced_memory()[1] / 1e6


def _clock(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Mind that for 0 < p < 1")
    name, folder, who, *memory = sys.argv[1:]
    work = CASES[name], CASES[name].load(Path(folder))
    print(working_megabytes(*work, int(memory[0])) if memory else best_seconds(who, *work))
