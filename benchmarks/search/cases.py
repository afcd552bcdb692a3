"""The work that is timed, and what each piece is held to."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from knn_core import load_mnist
from knn_core.arrays import Array


class Data(NamedTuple):
    """Labelled training rows, and queries."""

    x: Array
    y: Array
    queries: Array


@dataclass(frozen=True)
class Case:
    """One row of the table. Each target is the least ratio to a peer, or to the "fastest".

    A task is "predict" (fit and predict), "curve" (accuracy at every k, against one search for
    the largest), "single" (one query on a fitted model) or "first" (predict with nothing compiled).
    Peers answer only `peer_queries`, if given, and that time is scaled to all. As a peer gets
    its best input type, it does the same work here as in the case named by `peers_as_in`.
    """

    title: str
    load: Callable[[Path], Data]
    targets: tuple[tuple[str, float], ...] = (("scikit-learn", 1),)
    task: Literal["predict", "curve", "single", "first"] = "predict"
    metric: str = "euclidean"
    p: float = 2
    k: int = 5
    peer_queries: int | None = None
    peers_as_in: str | None = None


def mnist(_: Path) -> Data:
    (x, y), (queries, _labels) = load_mnist()
    return Data(x.reshape(-1, 784), y, queries.reshape(-1, 784))


def fashion(folder: Path) -> Data:
    def read(name: str, header: int) -> Array:
        packed = (folder / f"{name}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)

    x, queries = (read(f"{part}-images-idx3", 16).reshape(-1, 784) for part in ("train", "t10k"))
    return Data(x, read("train-labels-idx1", 8), queries)


def divided(load: Callable[[Path], Data], divisor: float, folder: Path) -> Data:
    x, y, queries = load(folder)
    return Data(x / divisor, y, queries / divisor)


def gaussian(rows: int, columns: int, queries: int, _: Path) -> Data:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows + queries, columns))
    return Data(x[:rows], random.integers(0, 3, rows), x[rows:])


def regions(rows: int, folder: Path) -> Data:
    x, y, _ = gaussian(rows, 2, 0, folder)
    axis = np.linspace(-3, 3, 120)
    return Data(x, y, np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2))


def levels(folder: Path) -> Data:
    x, y, queries = gaussian(100_000, 3, 10_000, folder)
    return Data(x.round(), y, queries.round())


def _table(rows: int, columns: int, queries: int) -> tuple[str, Callable[[Path], Data]]:
    title = f"Gaussian {rows:,} × {columns}, {queries:,} queries"
    return title, partial(gaussian, rows, columns, queries)


def _under(metric: str, work: tuple[str, Callable[[Path], Data]], p: float = 2) -> Case:
    name = f"Minkowski p={p:g}" if metric == "minkowski" else metric.capitalize()
    return Case(f"{work[0]}, {name}", work[1], metric=metric, p=p)


_BYTES = (("scikit-learn", 12), ("fastest", 6))
_FLOATS = (("scikit-learn", 7),)
_UNPRUNED = (("scikit-learn", 1.5),)
_REGIONS = "Regions: 200 points, 14,400 queries", partial(regions, 200)
_TABLE = _table(10_000, 30, 1000)

CASES = {
    "mnist": Case("MNIST, uint8", mnist, _BYTES),
    "fashion": Case("Fashion-MNIST, uint8", fashion, _BYTES),
    "mnist-float": Case("MNIST, float64", partial(divided, mnist, 1), _FLOATS, peers_as_in="mnist"),
    "fashion-float": Case(
        "Fashion-MNIST, float64", partial(divided, fashion, 1), _FLOATS, peers_as_in="fashion"
    ),
    "mnist-255": Case("MNIST / 255", partial(divided, mnist, 255), _FLOATS),
    "fashion-255": Case("Fashion-MNIST / 255", partial(divided, fashion, 255), _FLOATS),
    "curve": Case("MNIST, accuracy at k=1..50", mnist, (("scikit-learn", 6),), "curve", k=50),
    "single": Case("MNIST, one query", mnist, (("scikit-learn", 25),), "single"),
    "first": Case("MNIST, first use, compiling", mnist, task="first", peers_as_in="mnist"),
    "manhattan": Case(
        "MNIST, Manhattan", mnist, (("FAISS", 10),), metric="manhattan", peer_queries=200
    ),
    "cosine": Case("MNIST, cosine", mnist, metric="cosine", peer_queries=1000),
    "gaussian-64": Case(*_table(60_000, 64, 10_000), _UNPRUNED),
    "gaussian-784": Case(*_table(60_000, 784, 2000), _UNPRUNED),
    "regions": Case(*_REGIONS),
    "regions-large": Case("Regions: 5,000 points, k=50", partial(regions, 5000), k=50),
    "regions-cosine": _under("cosine", _REGIONS),
    "regions-p": _under("minkowski", _REGIONS, 0.5),
    "table-150": Case(*_table(150, 4, 150)),
    "table-2k": Case(*_table(2000, 12, 500)),
    "table-100k": Case(*_table(100_000, 5, 10_000)),
    "table-1m": Case(*_table(1_000_000, 10, 1000)),
    "table-1m-many": Case(*_table(1_000_000, 10, 10_000), peer_queries=1000),
    "table-ties": Case("Whole numbers 100,000 × 3, 10,000 queries", levels),
    "table-cosine": _under("cosine", _TABLE),
    "table-chebyshev": _under("chebyshev", _TABLE),
    "table-p": _under("minkowski", _TABLE, 1.5),
}
