"""Draw shapes at random, time each beside scikit-learn, and print the worst ratios."""

import argparse
import json
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import sklearn.neighbors
from threadpoolctl import threadpool_limits

import knn_core
from benchmarks.search.__main__ import duration
from benchmarks.search.cases import SKLEARN
from benchmarks.search.contenders import OURS
from benchmarks.search.kernels import LESSER_CPUS, environment, kernel_of
from benchmarks.search.synthetic import DISTRIBUTIONS, Synthetic
from knn_core.metrics import get_metric

_METRICS = {"euclidean": 0.5, "cosine": 0.2, "manhattan": 0.15, "chebyshev": 0.1, "minkowski": 0.05}
_TYPES = {"float64": 0.55, "float32": 0.35, "int64": 0.1}
# Pairs times (columns + 30), such that scikit-learn takes up to about half a second.
_MOST_WORK = {"euclidean": 6e9, "cosine": 2e9, "manhattan": 1e9, "chebyshev": 1e9, "minkowski": 6e7}
_MOST_CELLS, _MOST_NEIGHBORS = 10**7, 10**6
_POWER = 3  # Of the Minkowski metric.


class Shape(NamedTuple):
    """Some data, and how it is searched."""

    data: Synthetic
    metric: str
    k: int


def draw_shape(seed: int) -> Shape:
    random = np.random.default_rng(seed)

    def up_to(most: float, least: float = 1) -> int:
        """Draw a whole number, each order of magnitude being as likely."""
        return round(float(least * (max(most, least) / least) ** random.random()))

    metric, dtype = (
        str(random.choice(list(odds), p=list(odds.values()))) for odds in (_METRICS, _TYPES)
    )
    columns = up_to(1000)
    rows = up_to(min(10**6, _MOST_CELLS / columns), least=100)
    k = up_to(min(rows, 20 if random.random() < 0.6 else 5000))
    most = min(
        10**5,
        _MOST_WORK[metric] / (rows * (columns + 30)),
        _MOST_NEIGHBORS / k,
        _MOST_CELLS / columns,
    )
    queries = max(up_to(most), up_to(most))
    distribution = str(random.choice(list(DISTRIBUTIONS)))
    is_sorted, shift = random.random() < 0.25, 3 if random.random() < 0.15 else 0
    return Shape(
        Synthetic(distribution, rows, columns, queries, dtype, is_sorted, shift), metric, k
    )


def time_shape(contender: str, shape: Shape, one_core: bool) -> float:
    """Return the best time for a fit and a search. Ours must also give the plain distances."""
    points, queries = shape.data.draw()
    library = knn_core if contender == OURS else sklearn.neighbors
    clock = time.process_time if one_core else time.perf_counter

    def search(n_jobs: int) -> Any:
        options = {"p": _POWER} if shape.metric == "minkowski" else {}
        model = library.NearestNeighbors(
            n_neighbors=shape.k, metric=shape.metric, n_jobs=n_jobs, **options
        )
        return model.fit(points).kneighbors(queries)

    if contender == OURS:  # This also compiles.
        table = get_metric(shape.metric, _POWER).between(queries[:3], points)
        np.testing.assert_allclose(search(1)[0][:3], np.sort(table)[:, : shape.k], 1e-11, 1e-14)
    jobs = [1] if one_core else [-1] if contender == OURS else [1, -1]
    return min(_best_time(partial(search, n_jobs), clock) for n_jobs in jobs)


def _best_time(work: Callable[[], Any], clock: Callable[[], float]) -> float:
    runs: list[float] = []
    while len(runs) < 5 and sum(runs) < 0.05:
        start = clock()
        work()
        runs.append(clock() - start)
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search.shapes", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first shape")
    parser.add_argument("--count", type=int, default=150)
    parser.add_argument("--worst", type=int, default=5, help="how many shapes to print")
    parser.add_argument("--cpu", choices=["best", *LESSER_CPUS], default="best")
    parser.add_argument("--one-core", action="store_true", help="compare CPU time, on one thread")
    parser.add_argument("--only", choices=[OURS, SKLEARN], help="print one side's times as JSON")
    options = parser.parse_args()
    shapes = {
        seed: draw_shape(seed) for seed in range(options.first, options.first + options.count)
    }
    if options.only:
        warnings.simplefilter("ignore")
        with threadpool_limits(1 if options.one_core else None):
            times = [time_shape(options.only, shape, options.one_core) for shape in shapes.values()]
        print(json.dumps([times, kernel_of(options.only)]))
        return

    def run(contender: str) -> Any:
        command = [
            sys.executable,
            "-m",
            "benchmarks.search.shapes",
            *sys.argv[1:],
            "--only",
            contender,
        ]
        return json.loads(subprocess.check_output(command, env=environment(contender, options.cpu)))

    (ours, our_kernel), (theirs, their_kernel) = run(OURS), run(SKLEARN)
    ratios = [peer / own for own, peer in zip(ours, theirs, strict=True)]
    print(f"| Seed | Shape | {OURS} | {SKLEARN} | Ratio |\n| --- | --- | --- | --- | --- |")
    for ratio, own, peer, seed in sorted(zip(ratios, ours, theirs, shapes, strict=True))[
        : options.worst
    ]:
        data, metric, k = shapes[seed]
        title = f"{data}, k={k}, {metric}"
        print(f"| {seed} | {title} | {duration(own)} | {duration(peer)} | {ratio:.2f}× |")
    slower = sum(ratio < 1 for ratio in ratios)
    print(f"\nOf {len(ratios)} shapes, {slower} are slower. Median ratio: {median(ratios):.1f}×.")
    print(f"{OURS}: {our_kernel}. {SKLEARN}: {their_kernel}.")


if __name__ == "__main__":
    main()
