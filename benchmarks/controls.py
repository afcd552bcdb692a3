"""Times the app in Chromium. Run with `python -m benchmarks.controls [clicks] [pages] [controls]`.

A time runs from the input event to the last change that it causes in the page.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Locator, Page

from benchmarks.harness import chromium, serve, serve_plain
from knn_explorer.state.pages import PAGES

Action = Callable[[Page, int], object]
"""Uses a control. The number counts the tries, so that each can pick a new value."""

TRIES = 7
MAIN = '[data-testid="stMain"]'
VERDICT = ".st-key-verdict"


def click_in(find: Callable[[Page], Locator], low: float = 0.25, high: float = 0.75) -> Action:
    """Click at a new place each time, between two shares of an element's width."""

    def act(page: Page, number: int) -> None:
        find(page).scroll_into_view_if_needed()
        box = find(page).bounding_box()
        assert box
        share = low + (high - low) * (number * 0.618 % 1)
        page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)

    return act


def slide(key: str, high: float = 0.5) -> Action:
    track = f'.st-key-control-{key} [data-orientation="horizontal"]'
    return click_in(lambda page: page.locator(track).last, 0.03, high)


def press(*names: str) -> Action:
    return lambda page, n: page.get_by_text(names[n % len(names)], exact=True).last.click()


def choose(label: str, *options: str) -> Action:
    def act(page: Page, number: int) -> None:
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=options[number % len(options)], exact=True).click()

    return act


def stroke(page: Page, number: int) -> None:
    box = page.get_by_test_id("knn-sketchpad").bounding_box()
    assert box
    page.mouse.move(box["x"] + 90 + 20 * number, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"] + 300, steps=5)
    page.mouse.up()


def add_point(page: Page, number: int) -> None:
    page.get_by_role("button", name="Add").click()
    ask(page, number)


ask = click_in(lambda page: page.get_by_test_id("knn-plane"))

CONTROLS: list[tuple[str, str, Action]] = [
    ("neighbors", "click", ask),
    ("neighbors", "k", slide("k")),
    ("neighbors", "metric", choose("Metric", "Manhattan", "Cosine", "Chebyshev")),
    ("neighbors", "data", choose("Data", "Spirals", "Iris", "XOR")),
    ("neighbors", "add a point", add_point),
    ("neighbors?n=5000", "click", ask),
    ("neighbors?n=5000", "k", slide("k", 0.97)),
    ("neighbors?n=4990", "add a point", add_point),
    ("neighbors?view=steps", "next, back", press("Next", "Back")),
    ("neighbors?view=scale", "stretch", slide("stretch", 0.97)),
    ("neighbors?view=regression", "click", ask),
    ("neighbors?view=regression", "k", slide("k")),
    ("mnist", "k", slide("k", 0.97)),
    ("mnist", "filter", press("Mistakes", "Close votes")),
    ("mnist", "shuffle", press("Shuffle")),
    ("mnist", "image", lambda page, n: page.locator(f'[data-index="{n + 1}"]').click()),
    ("mnist?view=confusion", "cell", lambda page, n: page.locator(".wrong button").nth(n).click()),
    ("choose_k", "metric", choose("Metric", "Manhattan", "Chebyshev")),
    ("choose_k?view=variance", "large k", slide("large")),
    ("choose_k?view=bayes", "noise", slide("noise", 0.97)),
    ("draw", "stroke", stroke),
    ("draw", "k", slide("k")),
    ("limits", "rotate", slide("rotate", 0.97)),
    ("limits?view=same", "distance", slide("distance", 0.97)),
    ("dimensions", "dimensions", slide("d", 0.97)),
    ("dimensions?view=noise", "k", slide("k")),
    ("your_data", "click", ask),
    ("your_data", "k", slide("k")),
    ("your_data", "tab", press("Score", "Columns")),
]


def opened(browser: Browser, address: str) -> tuple[Page, float]:
    """Open a page with an empty browser cache. Return it, and the time to its last change."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    page.goto(address)
    page.locator("canvas, .main-svg").first.wait_for(timeout=60_000)
    picture = page.evaluate("performance.now()")
    page.evaluate("selector => stopwatch(selector)", MAIN)
    return page, picture


def timed(page: Page, action: Action, under: str = MAIN, tries: int = TRIES) -> float:
    """Return the median milliseconds of a control, after one try to warm up."""
    times = []
    for number in range(tries + 1):
        action(page, number)
        times.append(page.evaluate("a => stopwatch(...a)", [under, action in (ask, add_point)]))
    page.close()
    return float(median(times[1:]))


def clicks(browser: Browser) -> None:
    with serve() as server:
        ours = timed(opened(browser, f"{server.url}/neighbors?n=200")[0], ask, VERDICT, 25)
    with serve_plain() as server:
        grid = click_in(lambda page: page.locator(".nsewdrag"))
        page, _ = opened(browser, f"{server.url}/?n=200")
        usual = timed(page, grid, '[data-testid="stText"]', 25)
    print(f"Click to vote: {ours:.0f} ms. With a Plotly grid: {usual:.0f} ms, {usual / ours:.1f}x.")


def pages(browser: Browser) -> None:
    print("| Page | First picture (ms) |\n| --- | --- |")
    with serve() as server:
        for name in ("", *PAGES):
            times = []
            for _ in range(4):
                page, picture = opened(browser, f"{server.url}/{name}")
                page.close()
                times.append(picture)
            print(f"| /{name} | {median(times[1:]):.0f} |")


def controls(browser: Browser) -> None:
    print("| View | Control | Median (ms) |\n| --- | --- | --- |")
    with serve() as server:
        for address, name, action in CONTROLS:
            page, _ = opened(browser, f"{server.url}/{address}")
            print(f"| /{address} | {name} | {timed(page, action):.0f} |", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (clicks, pages, controls)}
    with chromium() as started:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](started)
