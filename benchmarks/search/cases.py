"""The work that is timed."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from benchmarks.search.synthetic import Synthetic
from knn_core import load_mnist
from knn_core.arrays import Array

SKLEARN, FAISS, INTELEX, PYKDTREE = "scikit-learn", "FAISS", "intelex", "pykdtree"


class Files(NamedTuple):
    """Where the data is that the project does not carry."""

    fashion: Path
    embeddings: Path


class Data(NamedTuple):
    """Training rows, queries, and for the tasks that vote, the rows' labels."""

    x: Array
    queries: Array
    y: Any = None


@dataclass(frozen=True)
class Case:
    """One row of the table.

    A task is "search" (fit and find neighbors), "self" (each row's own neighbors), "predict" (fit
    and predict), "curve" (accuracy at every k, against one search for the largest), "single" (one
    query on a fitted model) or "first" (predict with nothing compiled). Peers answer only
    `peer_queries`, if given, and that time is scaled to all. As a peer gets its best input type,
    it does the same work here as in the case named by `peers_as_in`.
    """

    title: str
    load: Callable[[Files], Data]
    peers: tuple[str, ...] = (SKLEARN,)
    task: Literal["search", "self", "predict", "curve", "single", "first"] = "search"
    metric: str = "euclidean"
    p: float = 2
    k: int = 5
    peer_queries: int | None = None
    peers_as_in: str | None = None
    needs: str | None = None  # A field of `Files`.


def mnist(_: Files) -> Data:
    (x, y), (queries, _labels) = load_mnist()
    return Data(x.reshape(-1, 784), queries.reshape(-1, 784), y)


def mnist_over(divisor: float, files: Files) -> Data:
    x, queries, y = mnist(files)
    return Data(x / divisor, queries / divisor, y)


def fashion(files: Files) -> Data:
    def read(name: str, header: int) -> Array:
        packed = (files.fashion / f"{name}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)

    x, queries = (read(f"{part}-images-idx3", 16).reshape(-1, 784) for part in ("train", "t10k"))
    return Data(x, queries, read("train-labels-idx1", 8))


def sentences(files: Files) -> Data:
    """Take the last third of the file's rows as the queries."""
    rows = np.load(files.embeddings)
    return Data(*np.split(rows, [len(rows) - len(rows) // 3]))


def all_sentences(files: Files) -> Data:
    rows = np.load(files.embeddings)
    return Data(rows, rows)


def regions(rows: int, _: Files) -> Data:
    axis = np.linspace(-3, 3, 120)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    return Data(Synthetic("Gaussian", rows, 2, 0).draw()[0], grid)


def made_up(data: Synthetic, k: int = 5, metric: str = "euclidean", **options: Any) -> Case:
    """Describe a search of synthetic data, with pykdtree as a peer where it is at home."""
    title = f"{data}, k={k}" + ("" if metric == "euclidean" else f", {metric}")
    if "p" in options:
        title += f" p={options['p']:g}"
    if metric == "euclidean" and data.columns <= 8:
        options.setdefault("peers", (SKLEARN, PYKDTREE))
    return Case(title, lambda _: Data(*data.draw()), k=k, metric=metric, **options)


_WIDE_PEERS = SKLEARN, FAISS, INTELEX
_SENTENCES = partial(Case, peers=_WIDE_PEERS, metric="cosine", needs="embeddings")
_UNIT_VECTORS = Synthetic("unit vectors", 100_000, 768, 1000, "float32")
_TABLE = Synthetic("Gaussian", 10_000, 30, 1000)

GROUPS = {
    "headline": {
        "mnist": Case("MNIST", mnist, _WIDE_PEERS, "predict"),
    },
    "embeddings": {
        "sentences": _SENTENCES("Sentences, cosine, k=10", sentences, k=10),
        "sentences-100": _SENTENCES("Sentences, cosine, k=100", sentences, k=100),
        "sentences-self": _SENTENCES(
            "Sentences, each row's own 16", all_sentences, task="self", k=16
        ),
        "unit": made_up(_UNIT_VECTORS, 10, peers=_WIDE_PEERS),
        "unit-cosine": made_up(_UNIT_VECTORS, 10, "cosine", peers=_WIDE_PEERS, peers_as_in="unit"),
    },
    "awkward": {
        "3d": made_up(Synthetic("uniform", 1_000_000, 3, 200_000), 10),
        "timestamp": made_up(Synthetic("timestamped", 100_000, 8, 2000)),
        "sorted": made_up(Synthetic("timestamped", 50_000, 40, 2000)),
        "shifted": made_up(Synthetic("Gaussian", 50_000, 40, 2000, shift=3)),
        "large-k": made_up(Synthetic("Gaussian", 50_000, 40, 500), 3000),
        "equal": made_up(Synthetic("all equal", 50_000, 40, 2000, shift=3)),
        "sentinel": made_up(Synthetic("−999999 sentinel", 50_000, 40, 2000)),
        "sentinel-8": made_up(Synthetic("−999999 sentinel", 100_000, 8, 2000)),
        "walk": made_up(Synthetic("random walk", 50_000, 40, 2000)),
        "walk-8": made_up(Synthetic("random walk", 100_000, 8, 2000)),
        "lognormal": made_up(Synthetic("lognormal", 50_000, 40, 500), metric="manhattan"),
        "lognormal-8": made_up(Synthetic("lognormal", 100_000, 8, 2000), metric="manhattan"),
    },
    "tables": {
        "regions": Case(
            "200 × 2, a grid of 14,400 queries", partial(regions, 200), (SKLEARN, PYKDTREE)
        ),
        "regions-large": Case(
            "5,000 × 2, the same grid, k=50", partial(regions, 5000), (SKLEARN, PYKDTREE), k=50
        ),
        "table-150": made_up(Synthetic("Gaussian", 150, 4, 150)),
        "table-2k": made_up(Synthetic("Gaussian", 2000, 12, 500)),
        "table-100k": made_up(Synthetic("Gaussian", 100_000, 5, 10_000)),
        "table-1m": made_up(Synthetic("Gaussian", 1_000_000, 10, 1000)),
        "table-ties": made_up(Synthetic("whole numbers", 100_000, 3, 10_000)),
        "table-wide": made_up(Synthetic("Gaussian", 60_000, 64, 10_000)),
        "table-cosine": made_up(_TABLE, metric="cosine"),
        "table-chebyshev": made_up(_TABLE, metric="chebyshev"),
        "table-p": made_up(_TABLE, metric="minkowski", p=1.5),
    },
    "images": {
        "mnist-float": Case(
            "MNIST as float64", partial(mnist_over, 1), task="predict", peers_as_in="mnist"
        ),
        "mnist-255": Case(
            "MNIST / 255", partial(mnist_over, 255), task="predict", peers_as_in="mnist"
        ),
        "first": Case("MNIST, first use, compiling", mnist, task="first", peers_as_in="mnist"),
        "curve": Case("MNIST, accuracy at k=1..50", mnist, task="curve", k=50, peer_queries=2000),
        "single": Case("MNIST, one query", mnist, task="single"),
        "manhattan": Case(
            "MNIST, manhattan", mnist, (SKLEARN, FAISS), "predict", "manhattan", peer_queries=100
        ),
        "cosine": Case("MNIST, cosine", mnist, task="predict", metric="cosine", peer_queries=1000),
        "fashion": Case("Fashion-MNIST", fashion, task="predict", needs="fashion"),
    },
}
CASES = {name: case for group in GROUPS.values() for name, case in group.items()}
