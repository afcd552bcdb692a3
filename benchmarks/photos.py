"""How well and how fast pictures of numbers are read.

    python -m benchmarks.photos [--folder FOLDER] [--tables scenes speed]

`FOLDER` has real photos and a `labels.csv` with the columns `file` and `label`. Rows whose label
is not a number are skipped.
"""

import argparse
import csv
from io import BytesIO
from pathlib import Path
from time import perf_counter

import numpy as np
from PIL import Image

from benchmarks.drawings import table
from benchmarks.photo_scenes import SCENES, written
from knn_core.images import read_number

SEED = 2024  # The thresholds were set on other seeds.


def outcomes(title: str, cases: list[tuple[bytes, str]]) -> None:
    """Print how many of the pictures give their number, are flagged or refused, or are wrong."""
    right = noticed = 0
    for data, number in cases:
        try:
            read = read_number(data)
        except ValueError:
            noticed += 1
            continue
        if "".join(str(why.prediction) for why in read) == number:
            right += 1
        elif any(why.unfamiliar for why in read):
            noticed += 1
    print(f"| {title} | {len(cases)} | {right} | {noticed} | {len(cases) - right - noticed} |")


def scenes(folder: Path | None) -> None:
    """Print the outcomes on simulated scenes, and on real photos as they are and cropped."""
    table("Pictures", "Count", "Right", "Refused or unfamiliar", "Wrong")
    if folder:
        with (folder / "labels.csv").open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["label"].isdigit()]
        real = [((folder / row["file"]).read_bytes(), row["label"]) for row in rows]
        outcomes("Real photos", real)
        outcomes("The same, cropped to the ink", [(cropped(data), label) for data, label in real])
    rng = np.random.default_rng(SEED)
    for name, make in SCENES.items():
        rows_of_three = ["".join(map(str, rng.integers(0, 10, 3))) for _ in range(5)]
        numbers = [*"0123456789", *rows_of_three]
        outcomes(name, [(make(number, rng), number) for number in numbers])


def cropped(data: bytes) -> bytes:
    """Cut a picture down to the boxes of its digits."""
    boxes = np.array([why.box for why in read_number(data)])
    picture = Image.open(BytesIO(data))
    corners = np.array([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]) * picture.size
    left, top, right, bottom = corners.ravel().tolist()
    return encoded(picture.crop((left, top, right, bottom)), "PNG")


def encoded(picture: Image.Image, format: str) -> bytes:
    """Return a picture as a file, compressed with little effort."""
    file = BytesIO()
    quick = {"compress_level": 1, "method": 0, "enc_params": {"preset": "ultrafast"}}
    picture.save(file, format, **quick)
    return file.getvalue()


def speed() -> None:
    """Print the time that a 12-megapixel photo of three digits takes, in each format."""
    rng = np.random.default_rng(SEED)
    ink = np.zeros((756, 1008))
    number = written("170", rng, height=200)
    ink[250 : 250 + len(number), 200 : 200 + number.shape[1]] = number
    gray = 200 - 160 * ink + rng.normal(0, 3, ink.shape)
    picture = Image.fromarray(gray.astype(np.uint8)).resize((4032, 3024)).convert("RGB")
    read_number(encoded(picture.reduce(8), "PNG"))  # Builds the reader, and loads the HEIC plugin.
    table("`read_number`, 12 megapixels", "File", "Best of 3")
    for format in "JPEG", "PNG", "WEBP", "HEIF":
        data, seconds = encoded(picture, format), []
        for _ in range(3):
            start = perf_counter()
            read_number(data)
            seconds.append(perf_counter() - start)
        print(f"| {format} | {len(data) / 1e6:.1f} MB | {1000 * min(seconds):.0f} ms |", flush=True)


def main() -> None:
    """Print the tables in Markdown."""
    names = ["scenes", "speed"]
    parser = argparse.ArgumentParser(description="Measure the reading of pictures.")
    parser.add_argument("--folder", type=Path, help="real photos, with a labels.csv")
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    if "scenes" in options.tables:
        scenes(options.folder)
    if "speed" in options.tables:
        speed()


if __name__ == "__main__":
    main()
