"""Times the way from a file to its score. Run `python -m benchmarks.tables`."""

import argparse
import io
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import chromium, serve
from knn_core.tables.dataset import prepare
from knn_core.tables.reading.table import load_table
from knn_core.tables.scoring import assess
from knn_core.tables.splits import MAX_K, split_rows

T = TypeVar("T")

CASES = (
    (20_000, 20, "CSV"),
    (20_000, 20, "CSV with decimal commas"),
    (20_000, 20, "XLSX"),
    (200_000, 20, "CSV"),
    (5_000, 1_000, "CSV"),
)
HEADER = """\
| Rows × features | File | Read | Choose k and score | Rows scored | Upload to curve |
| --- | --- | --- | --- | --- | --- |"""


def make_file(rows: int, features: int, kind: str) -> bytes:
    """Return normal features in different units, and three classes that five of them decide."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    signal = x[:, :5].sum(axis=1) + random.normal(size=rows)
    frame = pd.DataFrame((x * random.uniform(1, 100, features)).round(4)).add_prefix("x")
    frame["label"] = np.array(["low", "middle", "high"])[np.digitize(signal, [-1, 1])]
    file = io.BytesIO()
    if kind == "XLSX":
        frame.to_excel(file, index=False)
    else:
        frame.to_csv(file, index=False, **({} if kind == "CSV" else {"sep": ";", "decimal": ","}))
    return file.getvalue()


def timed(work: Callable[[], T], repeats: int) -> tuple[float, T]:
    """Return the median seconds that `work` takes, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def in_core(data: bytes, repeats: int) -> tuple[float, float, int]:
    """Return the seconds to read and to score, and how many rows were scored."""
    reading, table = timed(lambda: load_table(io.BytesIO(data)), repeats)

    def score() -> int:
        dataset = prepare(table, "label", list(table.frame.columns[:-1]), regression=False)
        split = split_rows(dataset)
        assess(dataset, split)
        return split.scored + len(split.test)

    return reading, *timed(score, repeats)


def in_browser(url: str, data: bytes, kind: str, repeats: int) -> float:
    """Return the median seconds from choosing the file to seeing its curve."""
    name, seconds = "table.xlsx" if kind == "XLSX" else "table.csv", []
    with chromium() as browser, TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        for _ in range(repeats):
            page = browser.new_page()
            page.set_default_timeout(300_000)
            page.goto(f"{url}/your_data")
            page.get_by_role("radio", name="Score").click()
            page.locator(".js-plotly-plot").wait_for()
            page.get_by_role("button", name="Upload a table").click()
            page.locator(".st-key-upload").wait_for()
            start = time.perf_counter()
            page.locator("input[type=file]").set_input_files(path)
            page.get_by_text(re.compile(f"{name}: [0-9,]+ rows")).wait_for()
            page.locator("[data-test-script-state=notRunning] .js-plotly-plot").wait_for()
            seconds.append(time.perf_counter() - start)
            page.close()
    return median(seconds)


def grid_search(data: bytes) -> float:
    """Return the seconds that scikit-learn takes to try the same k on the same folds."""
    table = load_table(io.BytesIO(data))
    dataset = prepare(table, "label", list(table.frame.columns[:-1]), regression=False)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": range(1, MAX_K + 1)},
        cv=split_rows(dataset).folds,
        refit=False,
    )
    return timed(lambda: search.fit(dataset.x(), dataset.y), 1)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    in_core(make_file(2_000, 20, "CSV"), 1)  # Compiles the search, if that was never done.
    print(HEADER)
    with serve() as server:
        for rows, features, kind in CASES:
            data = make_file(rows, features, kind)
            reading, scoring, scored = in_core(data, repeats)
            whole = in_browser(server.url, data, kind, repeats)
            print(
                f"| {rows:,} × {features:,} | {kind}, {len(data) / 2**20:.0f} MB | {reading:.1f} s "
                f"| {scoring:.1f} s | {scored:,} | {whole:.1f} s |",
                flush=True,
            )
    seconds = grid_search(make_file(*CASES[0]))
    print(f"\nOn the first table's folds, scikit-learn's `GridSearchCV` takes {seconds:.0f} s.")


if __name__ == "__main__":
    main()
