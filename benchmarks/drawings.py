"""How well and how fast real pen strokes are read.

    python -m benchmarks.drawings pen-digits.jsonl.gz [--tables methods speed] [--methods pixels]

Each line of the file is a JSON object with a `label`, a `writer` number and `strokes` in a box of
500. Nothing is fitted to the file, but its writers have informed the styles and the settings.
"""

import argparse
import gzip
import json
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Bools, Floats, Ints, Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.images import (
    DRAWING_K,
    DRAWING_METHOD,
    METHODS,
    DigitReader,
    ImageKNN,
    default_reader,
    read_drawing,
    read_drawn_number,
    render_canvas,
    render_number,
    render_strokes,
)
from knn_core.images.drawing.synthetic import draw_outline
from scripts.encoder_examples import non_digits

CANVAS = 500
OTHER_METHODS_STEP = 4  # Methods other than the default read every fourth drawing, to save time.
FIRST_ANSWER = "import knn_core; knn_core.read_drawing([[(0, 0), (60, 0), (25, 100)]])"

# Outlines as in `STYLES`. The encoder was trained on none of these shapes.
NEW_DOODLES = {
    "house": "0,45 50,0 | 100,45 | 0,45 | 0,100 | 100,100 | 100,45",
    "arrow": "0,50 100,50 / 66,20 100,50 | 66,80",
    "person": "40,0 28,12 40,26 52,12 40,0 / 40,26 40,66 | 16,100 / 40,66 64,100 / 8,40 72,40",
    "fish": "100,20 50,70 0,50 | 50,26 100,80 | 100,20",
    "tree": "40,100 40,70 | 0,70 | 44,0 | 88,70 | 50,70 | 50,100",
    "sun": "50,30 30,50 50,70 70,50 50,30 / 50,0 50,20 / 0,50 20,50 / 80,50 100,50 / 50,80 50,100",
    "tick": "0,60 26,100 | 90,0",
    "equals sign": "0,30 100,30 / 0,70 100,70",
    "C": "66,14 34,0 2,50 34,100 68,86",
    "F": "60,0 0,0 | 0,100 / 0,48 48,48",
    "H": "0,0 0,100 / 60,0 60,100 / 0,50 60,50",
    "N": "0,100 0,0 | 66,100 | 66,0",
    "P": "0,100 0,0 | 46,4 54,32 0,56",
    "V": "0,0 36,100 | 72,0",
}


class PenDigits(NamedTuple):
    """Recorded drawings, each also redrawn by `render_strokes`."""

    strokes: list[list[Floats]]
    images: Pixels
    labels: Ints
    writers: Ints


def load(path: Path) -> PenDigits:
    """Read the file."""
    with gzip.open(path) as lines:
        rows = [json.loads(line) for line in lines]
    strokes = [[np.array(line, dtype=np.float64) for line in row["strokes"]] for row in rows]
    labels, writers = (np.array([row[key] for row in rows]) for key in ("label", "writer"))
    return PenDigits(strokes, np.stack(list(map(render_strokes, strokes))), labels, writers)


def table(*heads: str) -> None:
    """Start a Markdown table."""
    print(f"\n| {' | '.join(heads)} |\n{'| --- ' * len(heads)}|")


def methods(everything: PenDigits, names: list[str]) -> None:
    """Print each method's accuracy, unprepared, prepared, and with the synthetic styles."""
    table(
        "Method", "Canvas resized", "Redrawn", "With synthetic styles", "95% interval",
        "Worst digit", "Worst writer", "Called unfamiliar",
    )  # fmt: skip
    for name in names:
        step = 1 if name == DRAWING_METHOD else OTHER_METHODS_STEP
        pen = PenDigits(*(part[::step] for part in everything))  # type: ignore[arg-type]
        resized = np.stack([render_canvas(strokes, CANVAS) for strokes in pen.strokes])
        plain = ImageKNN(name, DRAWING_K, weights="distance").fit(*shared_mnist()[0])
        answers = list(map(DigitReader(plain).explain, pen.images))
        right: Bools = np.array([why.prediction for why in answers]) == pen.labels
        by_digit = np.bincount(pen.labels, right) / np.bincount(pen.labels)
        by_writer = np.array([right[pen.writers == each].mean() for each in set(pen.writers)])
        resampled = np.random.default_rng(0).choice(by_writer, (2000, len(by_writer))).mean(axis=1)
        low, high = np.quantile(resampled, [0.025, 0.975])
        title = f"`{name}` (default)" if name == DRAWING_METHOD else f"`{name}`"
        print(
            f"| {title} | {plain.score(resized, pen.labels):.1%} "
            f"| {plain.score(pen.images, pen.labels):.1%} | **{right.mean():.1%}** "
            f"| {low:.1%} to {high:.1%} | {by_digit.argmin()}: {by_digit.min():.1%} "
            f"| {by_writer.min():.1%} | {np.mean([why.unfamiliar for why in answers]):.1%} |",
            flush=True,
        )


def unfamiliar(pen: PenDigits) -> None:
    """Print how often digits, and things that are not digits, are called unfamiliar."""
    rng = np.random.default_rng(12345)
    doodles = [draw_outline(outline, 50, rng) for outline in NEW_DOODLES.values()]
    kinds = {
        "Pen digits": pen.images,
        "MNIST test digits": shared_mnist()[1][0][:3000],
        "Doodles, scribbles and touching pairs of the kinds trained on": non_digits(900, rng),
        f"{len(doodles)} shapes and letters that were never trained on": np.concatenate(doodles),
    }
    table("Input", "Images", "Called unfamiliar")
    for kind, images in kinds.items():
        share = np.mean([default_reader().explain(image).unfamiliar for image in images])
        print(f"| {kind} | {len(images):,} | {share:.1%} |", flush=True)


def teaching(pen: PenDigits) -> None:
    """Let each writer draw in turn, and teach the first mistakes on each digit."""
    reader = default_reader()
    before = np.array([reader.explain(image).prediction for image in pen.images]) == pen.labels
    table("Lessons a digit", "Lessons", "Later mistakes mended", "Other digits spoiled", "Writers")
    for most in (1, 2):
        given = mended = mendable = spoiled = spoilable = better = worse = 0
        for writer in set(pen.writers):
            lessons: list[tuple[Pixels, int]] = []
            gain = 0
            for row in np.flatnonzero(pen.writers == writer):
                image, label = pen.images[row], int(pen.labels[row])
                taught = [digit for _, digit in lessons].count(label)
                right = before[row]
                if lessons:
                    right = reader.explain(image, taught=lessons).prediction == label
                    gain += int(right) - int(before[row])
                    if before[row]:
                        spoilable, spoiled = spoilable + 1, spoiled + int(not right)
                    elif taught:
                        mendable, mended = mendable + 1, mended + int(right)
                if not right and taught < most:
                    lessons.append((image, label))
            given, better, worse = given + len(lessons), better + (gain > 0), worse + (gain < 0)
        print(
            f"| Up to {most} | {given} | {mended} of {mendable} | {spoiled} of {spoilable:,} "
            f"| {better} better off, {worse} worse |",
            flush=True,
        )


def numbers(pen: PenDigits) -> None:
    """Print how well strokes are sorted into digits, alone and set in rows by one writer."""
    rng = np.random.default_rng(0)
    whole = np.mean([len(render_number(strokes)) == 1 for strokes in pen.strokes])
    table("On the canvas", "Drawings", "Right number of digits", "Read right")
    print(f"| One digit | {len(pen.strokes):,} | {whole:.1%} | |")
    for space in (0.3, 0.1, 0.0):
        counted = right = 0
        for writer in rng.choice(pen.writers, 400):
            rows = rng.choice(np.flatnonzero(pen.writers == writer), 3)
            read = read_drawn_number(in_a_row([pen.strokes[row] for row in rows], space))
            counted += len(read) == len(rows)
            right += [why.prediction for why in read] == pen.labels[rows].tolist()
        title = f"Three digits, {space:.0%} of their height apart"
        print(f"| {title} | 400 | {counted / 400:.1%} | {right / 400:.1%} |", flush=True)


def in_a_row(drawings: list[list[Floats]], space: float) -> list[Floats]:
    """Set drawings side by side at their own sizes, with `space` times the height between boxes."""
    row, left = [], 0.0
    for strokes in drawings:
        points = np.concatenate(strokes)
        width, height = np.ptp(points, axis=0)
        row += [stroke - points.min(axis=0) + [left, -height / 2] for stroke in strokes]
        left += width + space * height
    return row


def speed(pen: PenDigits) -> None:
    """Print the time of `read_drawing`, in a new process and once warm."""
    read_drawing(pen.strokes[0])  # This also leaves the compiled code in its cache.
    warm, cold = [], []
    for strokes in pen.strokes[:300]:
        start = perf_counter()
        read_drawing(strokes)
        warm.append(1000 * (perf_counter() - start))
    for _ in range(3):
        start = perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_ANSWER], check=True)
        cold.append(perf_counter() - start)
    table("`read_drawing`", "Median", "Slowest")
    print(f"| First answer of a new process | {np.median(cold):.1f} s | {max(cold):.1f} s |")
    print(f"| Later answers | {np.median(warm):.1f} ms | {max(warm):.1f} ms |")


def main() -> None:
    """Print the tables in Markdown."""
    tables = {each.__name__: each for each in (unfamiliar, teaching, numbers, speed)}
    names = ["methods", *tables]
    parser = argparse.ArgumentParser(description="Measure the reading of pen strokes.")
    parser.add_argument("path", type=Path, help="pen digits as gzipped JSON lines")
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    options = parser.parse_args()
    pen = load(options.path)
    print(f"{len(pen.labels):,} digits by {len(set(pen.writers))} writers, k={DRAWING_K}.")
    for name in options.tables:
        if name == "methods":
            methods(pen, options.methods)
        else:
            tables[name](pen)


if __name__ == "__main__":
    main()
