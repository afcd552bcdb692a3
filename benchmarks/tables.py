"""Times the way from a file to its score. Run `python -m benchmarks.tables`."""

import argparse
import io
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from playwright.sync_api import Browser
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import chromium, serve
from knn_core.metrics import EUCLIDEAN
from knn_core.tables.dataset import prepare
from knn_core.tables.model import Model
from knn_core.tables.reading.table import compact, load_table
from knn_core.tables.scoring import assess
from knn_core.tables.splits import MAX_K, split_rows
from knn_explorer.server.cache import size_of

T = TypeVar("T")

CASES = (
    (20_000, 20, "CSV"),
    (20_000, 20, "CSV with decimal commas"),
    (20_000, 20, "XLSX"),
    (200_000, 20, "CSV"),
    (5_000, 1_000, "CSV"),
)
HEADER = """\
| Rows × features | File | Read | Choose k and score | Rows scored \
| Upload to curve | Kept | Model |
| --- | --- | --- | --- | --- | --- | --- | --- |"""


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


class Core(NamedTuple):
    """Seconds to read and to score, the rows scored, and the bytes of the table and the model."""

    reading: float
    scoring: float
    scored: int
    table_bytes: int
    model_bytes: int


def in_core(data: bytes, repeats: int) -> Core:
    """Measure the steps that need no browser."""
    reading, table = timed(lambda: load_table(io.BytesIO(data)), repeats)
    compact(table)
    dataset = prepare(table, "label", list(table.frame.columns[:-1]), regression=False)

    def score() -> int:
        split = split_rows(dataset)
        assess(dataset, split)
        return split.scored + len(split.test)

    model = Model(dataset, "standard", EUCLIDEAN)
    model_bytes = size_of([model.space.points, model.y, model.rows])
    return Core(reading, *timed(score, repeats), size_of(table), model_bytes)


def in_browser(browser: Browser, url: str, data: bytes, repeats: int) -> float:
    """Return the median seconds from choosing the file to seeing its curve."""
    seconds = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        path.write_bytes(data)
        for _ in range(repeats):
            page = browser.new_page()
            page.set_default_timeout(300_000)
            page.goto(f"{url}/your_data?v=2&view=score")
            page.get_by_text("Decision tree").first.wait_for()
            start = time.perf_counter()
            page.locator("input[type=file]").set_input_files(path)
            page.get_by_role("button", name="Confirm the target").click()
            page.get_by_text("validated k").wait_for()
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
    parser.add_argument("--quick", action="store_true", help="one run, and no GridSearchCV")
    quick = parser.parse_args().quick
    repeats = 1 if quick else 3
    in_core(make_file(2_000, 20, "CSV"), 1)  # Compiles the search, if that was never done.
    print(HEADER)
    with serve() as server, chromium() as browser:
        for rows, features, kind in CASES:
            data = make_file(rows, features, kind)
            core = in_core(data, repeats)
            whole = in_browser(browser, server.url, data, repeats)
            print(
                f"| {rows:,} × {features:,} | {kind}, {len(data) / 2**20:.0f} MB "
                f"| {core.reading:.1f} s | {core.scoring:.1f} s | {core.scored:,} | {whole:.1f} s "
                f"| {core.table_bytes / len(data):.1f} | {core.model_bytes / len(data):.1f} |",
                flush=True,
            )
    if quick:
        return
    seconds = grid_search(make_file(*CASES[0]))
    print(f"\nOn the first table's folds, scikit-learn's `GridSearchCV` takes {seconds:.0f} s.")


if __name__ == "__main__":
    main()
