"""Accuracy, speed and memory of the embeddings, in the library and on the page.

python -m benchmarks.embeddings texts clinc150.csv.gz   (columns: split, text, intent)
python -m benchmarks.embeddings photos flowers.zip      (a folder for each class)
python -m benchmarks.embeddings page
"""

import argparse
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.harness import CHROMIUM, serve
from knn_core import embed_photos, embed_texts
from knn_core.arrays import Array
from knn_core.embeddings.corpus import sample_corpus
from knn_core.embeddings.pictures import raw_pixels, read_square
from knn_core.embeddings.space import Space
from knn_core.embeddings.words import WordWeights
from knn_core.evaluation import score_table
from knn_core.voting import VoteRule

K, RULE = 5, VoteRule("distance")
PHOTOS_A_CLASS, SPLITS = 20, 50
PATIENCE_MS = 120_000

# Milliseconds from an input until the frame after its answer. Inputs are 100 ms apart.
_TIME_KEYSTROKES = """async (box, text) => {
  const times = [];
  for (let length = 1; length <= text.length; length++) {
    box.value = text.slice(0, length);
    const start = performance.now();
    box.dispatchEvent(new Event("input"));
    while (window.knnTab.busy.size) await new Promise((done) => setTimeout(done, 1));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
    await new Promise((done) => setTimeout(done, 100));
  }
  return times;
}"""
_TIME_STEP = """async (slider) => {
  await new Promise((done) => setTimeout(done, 100));
  const start = performance.now();
  slider.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  while (window.knnTab.busy.size) await new Promise((done) => setTimeout(done, 1));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
# Answers a second: how often a list of neighbors is redrawn with other distances.
_COUNT_ANSWERS = """async (list, seconds) => {
  let count = 0, last = list.textContent;
  const watcher = new MutationObserver(() => {
    if (list.textContent !== last) count++;
    last = list.textContent;
  });
  watcher.observe(list, { subtree: true, childList: true, characterData: true });
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return count / seconds;
}"""


def accuracy(space: Space, labels: Array, queries: Any, truth: Array) -> float:
    """Score the queries at k=5 with distance weights."""
    return float(score_table(space.search(queries, K), labels, truth, RULE)[-1])


def with_cost(work: Callable[[], Array]) -> tuple[Array, str]:
    """Return some rows, and the milliseconds of processor time that each took."""
    start = time.process_time()
    rows = work()
    return rows, f"{1000 * (time.process_time() - start) / len(rows):.3g}"


def texts(path: Path) -> None:
    """Train on the rows marked train, and score those marked test."""
    table = pd.read_csv(path)
    train, test = (table[table["split"] == part] for part in ("train", "test"))
    labels, truth = train["intent"].to_numpy(str), test["intent"].to_numpy(str)
    weights = WordWeights(train["text"].tolist())
    by_words = accuracy(weights.space, labels, weights.vectors_of(test["text"].tolist()), truth)
    queries = embed_texts(test["text"])
    vectors, cost = with_cost(lambda: embed_texts(train["text"]))
    print("| Sentences by | Accuracy | CPU ms each |\n| --- | --- | --- |")
    print(f"| Words | {by_words:.1%} | |")
    print(f"| Embedding | {accuracy(Space(vectors), labels, queries, truth):.1%} | {cost} |")


def photos(path: Path) -> None:
    """Train on 20 photos a class and score the rest, over seeded splits."""
    with zipfile.ZipFile(path) as archive:
        names = sorted(name for name in archive.namelist() if name.lower().endswith(".jpg"))
        files = [archive.read(name) for name in names]
    labels = np.array([PurePosixPath(name).parent.name for name in names])

    def mean_accuracy(rows: Array, metric: str) -> float:
        scores, rng = [], np.random.default_rng(0)
        for _ in range(SPLITS):
            classes = (
                rng.permutation(np.flatnonzero(labels == name)) for name in np.unique(labels)
            )
            train = np.concatenate([members[:PHOTOS_A_CLASS] for members in classes])
            test = np.setdiff1d(np.arange(len(rows)), train)
            scores.append(
                accuracy(Space(rows[train], metric), labels[train], rows[test], labels[test])
            )
        return float(np.mean(scores))

    print("| Photos by | Accuracy | CPU ms each |\n| --- | --- | --- |")
    pixels = np.array([raw_pixels(read_square(file)) for file in files])
    print(f"| Pixels | {mean_accuracy(pixels, 'euclidean'):.1%} | |")
    embed_photos(files[:1])
    for size in (98, 140, 224):
        rows, cost = with_cost(partial(embed_photos, files, size=size))
        print(f"| Embedding at {size} px | {mean_accuracy(rows, 'cosine'):.1%} | {cost} |")


def page() -> None:
    """Use the page in Chromium, on a server with a budget of 690 MB."""
    flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    with serve(env={"KNN_EXPLORER_MEMORY_MB": "690"}) as server, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM, args=flags).new_page()
        tab.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        print("| On the page | Measured |\n| --- | --- |")
        with server.watching_memory() as peak:
            tab.goto(f"{server.url}/embeddings")
            print(f"| A keystroke, 240 sentences | {_keystrokes(tab)} |")
            print(f"| Uploading 10,000 sentences | {_upload_sentences(tab):.1f} s |")
            print(f"| A keystroke, 10,000 sentences | {_keystrokes(tab)} |")
            tab.goto(f"{server.url}/embeddings?v=2&view=photos")
            print(f"| A step of the Pose slider | {_pose_steps(tab)} |")
            print(f"| Camera frames classified | {_camera_rate(tab):.1f} a second |")
        print(f"| The server's peak, with both models | {peak.megabytes:.0f} MB |")


def _summary(times: list[float]) -> str:
    return f"median {np.median(times):.0f} ms, p95 {np.percentile(times, 95):.0f} ms"


def _keystrokes(tab: Page) -> str:
    expect(tab.get_by_test_id("knn-verdict")).to_be_visible()
    box = tab.get_by_label("Type a sentence")
    return _summary(box.evaluate(_TIME_KEYSTROKES, "Will the game go on in this storm?"))


def _upload_sentences(tab: Page) -> float:
    """Upload sample sentences, each with three words of another: ten words or so."""
    sample, rng = sample_corpus(), np.random.default_rng(0)
    rows = rng.integers(len(sample.texts), size=(10_000, 2))
    lines = [f"{sample.texts[a]} {' '.join(sample.texts[b].split()[-3:])}" for a, b in rows]
    table = pd.DataFrame({"text": lines, "label": np.array(sample.labels)[rows[:, 0]]})
    tab.get_by_role("radio", name="Your own").click()
    box = tab.locator("input[type=file]")
    box.wait_for(state="attached")
    start = time.perf_counter()
    box.set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    )
    expect(tab.get_by_test_id("knn-verdict")).to_have_text("Type a sentence.")
    return time.perf_counter() - start


def _pose_steps(tab: Page) -> str:
    expect(tab.get_by_test_id("knn-verdict")).to_be_visible()
    slider = tab.get_by_role("slider", name="Pose")
    times = [slider.evaluate(_TIME_STEP) for _ in range(15)]
    expect(slider).to_have_attribute("aria-valuetext", "150")
    return _summary(times)


def _camera_rate(tab: Page) -> float:
    tab.get_by_role("radio", name="Your own").click()
    tab.get_by_role("button", name="Start camera").click()
    for name in ("Class 1", "Class 2"):
        tab.get_by_role("button", name=f"Hold to add to {name}").click(delay=3000)
    expect(tab.get_by_role("group", name="Nearest by embedding")).to_be_visible()
    return float(tab.get_by_role("group", name="Nearest by pixels").evaluate(_COUNT_ANSWERS, 5))


def main() -> None:
    """Print the table that was asked for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["texts", "photos", "page"])
    parser.add_argument("file", nargs="?", type=Path)
    arguments = parser.parse_args()
    if arguments.what == "page":
        page()
    elif arguments.file is None:
        parser.error(f"{arguments.what} needs a file")
    elif arguments.what == "texts":
        texts(arguments.file)
    else:
        photos(arguments.file)


if __name__ == "__main__":
    main()
