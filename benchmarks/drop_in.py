"""Fit and query on sparse text and under other metrics, beside scikit-learn's `NearestNeighbors`.

python -m benchmarks.drop_in
"""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np
from sklearn import neighbors
from sklearn.feature_extraction.text import TfidfVectorizer

from knn_core import NearestNeighbors

RUNS = 3
VOCABULARY = 50_000


def tf_idf(documents: int, words: int) -> Any:
    """Return the TF-IDF of made-up documents, whose words follow Zipf's law."""
    shares = 1 / np.arange(3, VOCABULARY + 3)
    drawn = np.random.default_rng(0).choice(VOCABULARY, (documents, words), p=shares / shares.sum())
    return TfidfVectorizer(analyzer=np.ndarray.tolist).fit_transform(drawn)


def cases() -> Iterator[tuple[str, Any, Any, dict[str, Any]]]:
    """Yield a name, the training rows, the queries and the options."""
    cosine = {"metric": "cosine"}
    for words, rows, queries in [(8, 300, 50), (8, 15_000, 1000), (150, 10_000, 500)]:
        x = tf_idf(rows + queries, words)
        name = f"TF-IDF, {rows:,} texts of {words} words"
        yield f"{name}, cosine", x[:rows], x[rows:], cosine
        if rows > 1000:
            yield f"{name}, cosine", x[:rows], x[rows : rows + 1], cosine
            yield f"{name}, cosine, k=200", x[:rows], x[rows:], {**cosine, "n_neighbors": 200}
            yield f"{name}, Euclidean", x[:rows], x[rows : rows + 200], {}
    x = tf_idf(13_000, 150)
    yield "TF-IDF, 10,000 texts of 150 words, cosine", x[:10_000], x[10_000:], cosine
    random = np.random.default_rng(0)
    for metric, rows, columns, queries in [
        ("haversine", 50_000, 2, 5000),
        ("hamming", 10_000, 64, 500),
        ("jaccard", 10_000, 64, 500),
        ("correlation", 10_000, 64, 500),
    ]:
        x = random.random((rows + queries, columns))
        if metric in ("hamming", "jaccard"):
            x = x < 0.3
        yield f"{rows:,} × {columns}, {metric}", x[:rows], x[rows:], {"metric": metric}


def seconds(model: Any, x: Any, queries: Any) -> float:
    """Return the best time to fit and query."""
    times = []
    for _ in range(RUNS):
        start = perf_counter()
        model.fit(x).kneighbors(queries)
        times.append(perf_counter() - start)
    return min(times)


def main() -> None:
    """Print the table. scikit-learn gets the better of one job and all."""
    print("| Work | Queries | Ours | scikit-learn | Ratio |\n| --- | --- | --- | --- | --- |")
    for name, x, queries, options in cases():
        ours = seconds(NearestNeighbors(**options), x, queries)
        peers = [neighbors.NearestNeighbors(n_jobs=jobs, **options) for jobs in (None, -1)]
        theirs = min(seconds(peer, x, queries) for peer in peers)
        times = f"{1000 * ours:.1f} ms | {1000 * theirs:.1f} ms"
        print(f"| {name} | {queries.shape[0]:,} | {times} | {theirs / ours:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
