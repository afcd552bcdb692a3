"""Times each public name of knn_core. Run with `python -m benchmarks.functions`.

"First" is the first call in a new process, after the import and with compiled code cached.
"""

import io
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

import knn_core as knn
from knn_core.arrays import Array

Call = Callable[[], object]


def rows(count: int, width: int) -> tuple[Array, Array]:
    """Return skewed, correlated rows in three classes."""
    random = np.random.default_rng(count)
    x = random.gamma(2, size=(count, width)).cumsum(axis=1)
    return x, random.integers(0, 3, count)


def textbook(count: int, width: int) -> Call:
    x, y = rows(count, width)
    return partial(knn.knn_predict, x[0], x, y)


def estimator(kind: Any, count: int, width: int) -> Call:
    x, y = rows(count, width)
    return lambda: kind().fit(x, y).predict(x[::10] + 0.1)


def explanation(count: int, width: int) -> Call:
    x, y = rows(count, width)
    return partial(knn.KNNClassifier().fit(x, y).explain, x[0] + 0.1)


def curve(count: int, width: int) -> Call:
    x, y = rows(count, width)
    return partial(knn.accuracy_by_k, x, y, x[::10] + 0.1, y[::10])


def images(method: str, count: int) -> Call:
    (x, y), (queries, _) = knn.load_mnist()
    return lambda: knn.ImageKNN(method).fit(x[:count], y[:count]).explain(queries[0])


def drawing(points: int) -> Call:
    turn = np.linspace(0, 2 * np.pi, points)
    return partial(knn.read_drawing, [np.column_stack([np.cos(turn), 2 * np.sin(turn)])])


def picture(width: int, height: int) -> Call:
    page, file = Image.new("RGB", (width, height), "ivory"), io.BytesIO()
    ring = (0.4 * width, 0.25 * height, 0.6 * width, 0.75 * height)
    ImageDraw.Draw(page).ellipse(ring, outline="navy", width=width // 80)
    page.save(file, "JPEG")
    return partial(knn.read_picture, file.getvalue())


def table(count: int, width: int) -> Call:
    frame = pd.DataFrame(rows(count, width)[0].round(3)).add_prefix("x")
    return partial(knn.read_table, io.BytesIO(frame.to_csv(index=False).encode()))


CALLS: dict[str, Callable[[], Call]] = {
    "`knn_predict`, 100 × 2": partial(textbook, 100, 2),
    "`knn_predict`, 20,000 × 50": partial(textbook, 20_000, 50),
    "`KNNClassifier`, 300 × 7": partial(estimator, knn.KNNClassifier, 300, 7),
    "`KNNClassifier`, 80,000 × 120": partial(estimator, knn.KNNClassifier, 80_000, 120),
    "`KNNRegressor`, 300 × 7": partial(estimator, knn.KNNRegressor, 300, 7),
    "`KNNRegressor`, 300,000 × 6": partial(estimator, knn.KNNRegressor, 300_000, 6),
    "`explain`, 5,000 × 2": partial(explanation, 5000, 2),
    "`explain`, 80,000 × 120": partial(explanation, 80_000, 120),
    "`accuracy_by_k`, 300 × 7": partial(curve, 300, 7),
    "`accuracy_by_k`, 40,000 × 35": partial(curve, 40_000, 35),
    "`load_mnist`": lambda: knn.load_mnist,
    "`ImageKNN`, pixels, 500": partial(images, "pixels", 500),
    "`ImageKNN`, deformation, 60,000": partial(images, "deformation", 60_000),
    "`ImageKNN`, learned, 500": partial(images, "learned", 500),
    "`read_drawing`, 40 points": partial(drawing, 40),
    "`read_drawing`, 20,000 points": partial(drawing, 20_000),
    "`read_picture`, 320 × 240": partial(picture, 320, 240),
    "`read_picture`, 4,032 × 3,024": partial(picture, 4032, 3024),
    "`read_table`, 150 × 5": partial(table, 150, 5),
    "`read_table`, 90,000 × 40": partial(table, 90_000, 40),
}


def milliseconds(call: Call) -> float:
    start = perf_counter()
    call()
    return 1000 * (perf_counter() - start)


def print_row(name: str) -> None:
    call = CALLS[name]()
    first, *later = (milliseconds(call) for _ in range(8))
    print(f"| {name} | {first:,.1f} | {median(later):,.1f} |")


if __name__ == "__main__" and len(sys.argv) > 1:
    print_row(sys.argv[1])
elif __name__ == "__main__":
    print("| Call | First (ms) | Later (ms) |\n| --- | --- | --- |", flush=True)
    for title in CALLS:
        subprocess.run([sys.executable, "-m", "benchmarks.functions", title], check=True)
