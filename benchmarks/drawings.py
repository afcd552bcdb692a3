"""How well and how fast real pen strokes are read.

    python -m benchmarks.drawings pen-digits.jsonl.gz [--writers tuning] [--methods pixels]

Each line of the file is a JSON object with a `label`, a `writer` number and `strokes` in a box of
500. Writers 2, 6, 10 and so on are the test. Settings were chosen on the others.
"""

import argparse
import gzip
import json
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from knn_core.arrays import Array, Bools
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import (
    DRAWING_K,
    DRAWING_METHOD,
    METHODS,
    DigitReader,
    ImageKNN,
    read_drawing,
    render_canvas,
    render_strokes,
)
from knn_core.images.drawing.strokes import Strokes

CANVAS = 500
FIRST_ANSWER = "import knn_core; knn_core.read_drawing([[(0, 0), (60, 0), (25, 100)]])"


def load(path: Path, test: bool) -> tuple[list[Strokes], Array]:
    """Return the drawings and labels of the test writers, or of the others."""
    with gzip.open(path) as lines:
        rows = [row for row in map(json.loads, lines) if (row["writer"] % 4 == 2) == test]
    return [row["strokes"] for row in rows], np.array([row["label"] for row in rows])


def accuracies(drawings: list[Strokes], labels: Array, methods: list[str]) -> None:
    """Print each method's accuracy, unprepared, prepared, and with the synthetic styles."""
    resized = np.stack([render_canvas(strokes, CANVAS) for strokes in drawings])
    redrawn = np.stack([render_strokes(strokes) for strokes in drawings])
    print("| Method | Canvas resized | Redrawn | Redrawn, with synthetic styles | Worst digit |")
    print("| --- " * 5 + "|")
    for name in methods:
        plain = ImageKNN(name, DRAWING_K, weights="distance").fit(*shared_mnist()[0])
        reader = DigitReader(name)
        right: Bools = np.array([reader.explain(image).prediction for image in redrawn]) == labels
        by_digit = np.bincount(labels, right) / np.bincount(labels)
        print(
            f"| `{name}`{' (default)' * (name == DRAWING_METHOD)} "
            f"| {plain.score(resized, labels):.1%} | {plain.score(redrawn, labels):.1%} "
            f"| **{right.mean():.1%}** | {by_digit.argmin()}: {by_digit.min():.1%} |",
            flush=True,
        )


def timings(drawings: list[Strokes]) -> None:
    """Print the time of `read_drawing`, in a new process and once warm."""
    read_drawing(drawings[0])  # This also leaves the compiled code in its cache.
    warm, cold = [], []
    for strokes in drawings[:300]:
        start = perf_counter()
        read_drawing(strokes)
        warm.append(1000 * (perf_counter() - start))
    for _ in range(3):
        start = perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_ANSWER], check=True)
        cold.append(perf_counter() - start)
    print("| `read_drawing` | Median | Slowest |\n| --- | --- | --- |")
    print(
        f"| First answer of a new process, 3 runs | {np.median(cold):.1f} s | {max(cold):.1f} s |"
    )
    print(
        f"| Later answers, {len(warm)} drawings | {np.median(warm):.0f} ms | {max(warm):.0f} ms |"
    )


def main() -> None:
    """Print both tables in Markdown."""
    parser = argparse.ArgumentParser(description="Measure the reading of pen strokes.")
    parser.add_argument("path", type=Path, help="pen digits as gzipped JSON lines")
    parser.add_argument("--writers", choices=["test", "tuning"], default="test")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=list(METHODS))
    options = parser.parse_args()
    drawings, labels = load(options.path, options.writers == "test")
    print(f"{len(labels):,} digits by the {options.writers} writers, k={DRAWING_K}.\n")
    accuracies(drawings, labels, options.methods)
    print()
    timings(drawings)


if __name__ == "__main__":
    main()
