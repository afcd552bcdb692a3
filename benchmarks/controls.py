"""Times the app in Chromium: `python -m benchmarks.controls PART [WORD ...]`.

PART is clicks, drags, pages or controls. With WORDs, only the views whose address holds one are
timed. A time runs from the input event to the last change that it causes in the page.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Browser, Locator, Page

from benchmarks.harness import chromium, serve, serve_plain
from knn_explorer.state.pages import PAGES

Action = Callable[[Page, int], object]
"""Uses a control. The number counts the tries, so that each can pick another value."""

OWN_SERVER = "--browser.gatherUsageStats=false"  # As the plain app runs, too.
TRIES = 3
CLICKS = 25
REST_MS = 600
SWEEP_MS = 2000
SHORT_PASSES = 6  # A slider with few values goes to and fro, to pass about as many as k does.
SLOW_NETWORK_MS = 150
MAIN = '[data-testid="stMain"]'
REGIONS = "canvas.regions"
PICTURE = 'canvas, [data-testid="knn-chart"], [data-testid="knn-verdict"], .main-svg'


class Control(NamedTuple):
    """`on_press` is for those that answer the press, without waiting for the release."""

    name: str
    action: Action
    on_press: bool = False


def click_at(target: Locator, share: float) -> None:
    """Click at a share of an element's width."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    assert box
    target.page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)


def click_around(selector: str) -> Action:
    """Click at a new place each time, in the middle half of an element."""
    return lambda page, n: click_at(page.locator(selector), 0.25 + 0.5 * (n * 0.618 % 1))


def press(*names: str) -> Action:
    return lambda page, n: page.get_by_text(names[n % len(names)], exact=True).last.click()


def one_of(selector: str) -> Action:
    return lambda page, n: page.locator(selector).nth(1 + n % 2).click()


def choose(label: str, *options: str) -> Control:
    def act(page: Page, number: int) -> None:
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=options[number % len(options)], exact=True).click()

    return Control(label, act)


def stroke(page: Page, number: int) -> None:
    box = page.get_by_test_id("knn-sketchpad").bounding_box()
    assert box
    page.mouse.move(box["x"] + 90 + 20 * number, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"] + 250, steps=5)
    page.mouse.up()


def add_point(page: Page, number: int) -> None:
    page.get_by_role("button", name="Add").click()
    ASK.action(page, number)


ASK = Control("click", click_around('[data-testid="knn-plane"]'), on_press=True)
ADD = Control("add a point", add_point, on_press=True)

# Every slider and switch in sight is found and timed too.
VIEWS: dict[str, list[Control]] = {
    "neighbors?v=2&hide=quiz": [
        ASK,
        choose("Metric", "Manhattan", "Cosine"),
        choose("Data", "Spirals", "Iris"),
        ADD,
    ],
    "neighbors?v=2&n=4990&hide=quiz": [ASK, ADD],
    "neighbors?v=2&view=steps&step=4": [Control("next, back", press("Next", "Back"))],
    "neighbors?v=2&view=scale": [ASK],
    "neighbors?v=2&view=regression": [ASK, choose("Data", "Line", "Wave")],
    "choose_k?v=2": [choose("Data", "Moons", "XOR")],
    "choose_k?v=2&view=variance": [],
    "choose_k?v=2&view=bayes": [],
    "mnist?v=2": [
        Control("filter", press("Mistakes", "Close votes")),
        Control("image", one_of("[data-index]")),
    ],
    "mnist?v=2&view=confusion": [Control("cell", one_of(".wrong button:enabled"))],
    "mnist?v=2&view=cost": [],
    "draw?v=2": [Control("stroke", stroke)],
    "limits?v=2": [],
    "limits?v=2&view=accuracy": [Control("row", one_of("[data-testid=knn-scores] button"))],
    "limits?v=2&view=same": [],
    "dimensions?v=2": [],
    "dimensions?v=2&view=noise": [],
    "your_data?v=2": [Control("tab", press("Score", "Neighbors"))],
    "lab?v=2": [],
}
# A view, the key of a slider, and what should follow it besides the verdict.
DRAGS = [
    ("neighbors?v=2", "k", REGIONS),
    ("neighbors?v=2&n=5000", "k", REGIONS),
    ("neighbors?v=2&view=scale", "k", REGIONS),
    ("neighbors?v=2&view=scale", "stretch", REGIONS),
    ("neighbors?v=2&view=regression", "k", "canvas.points"),
    ("choose_k?v=2", "k", REGIONS),
    ("mnist?v=2", "k", ".st-key-accuracy .root"),
    ("limits?v=2", "shift", None),
    ("dimensions?v=2", "d", None),
    ("dimensions?v=2&view=noise", "extra", None),
]


def opened(browser: Browser, address: str) -> tuple[Page, float]:
    """Open a page with an empty browser cache. Return it at rest, and the time to its picture."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    page.goto(address)
    page.locator(PICTURE).first.wait_for(timeout=60_000)
    picture = page.evaluate("performance.now()")
    rest(page)
    return page, picture


def rest(page: Page) -> None:
    """Wait until the page has stopped changing, and has fetched what it fetches while idle."""
    page.evaluate("a => stopwatch(...a)", [MAIN, False, REST_MS])


def times(page: Page, control: Control, tries: int, under: str = MAIN) -> list[float]:
    """Return the milliseconds of each try."""
    found = []
    for number in range(tries):
        control.action(page, number)
        found.append(page.evaluate("a => stopwatch(...a)", [under, control.on_press]))
    return found


def in_sight(page: Page) -> Iterator[Control]:
    """Yield the page's sliders, each between two values, and its switches."""
    for slider in page.get_by_role("slider").all():
        now, low = (slider.get_attribute(f"aria-value{end}") for end in ("now", "min"))
        shares = (0.8, 0.45) if now == low else (0.02, 0.6)

        def slide(_: Page, n: int, at: Locator = slider, to: Sequence[float] = shares) -> None:
            click_at(at, to[n % 2])

        yield Control(re.sub(r" \(.*", "", str(slider.get_attribute("aria-label"))), slide, True)
    for switch in page.locator('[data-testid="stCheckbox"]:visible label').all():

        def flip(_page: Page, _number: int, at: Locator = switch) -> None:
            at.click()

        yield Control(switch.inner_text().strip(), flip)


def clicks(browser: Browser, _: Sequence[str]) -> None:
    with serve(OWN_SERVER) as server:
        page, _time = opened(browser, f"{server.url}/neighbors?v=2")
        ours = median(times(page, ASK, CLICKS, ".st-key-verdict"))
        page.close()
    with serve_plain() as server:
        page, _time = opened(browser, f"{server.url}/?n=200")
        grid = Control("click", click_around(".nsewdrag"))
        usual = median(times(page, grid, CLICKS, '[data-testid="stText"]'))
    print(f"Click to vote: {ours:.0f} ms. With a Plotly grid: {usual:.0f} ms, {usual / ours:.1f}x.")


def sweep(page: Page, key: str, followers: Sequence[str]) -> list[float]:
    """Drag a slider end to end. Return the changes a second of its value and of each follower."""
    slider = page.locator(f".st-key-control-{key}").get_by_role("slider")
    slider.hover(position={"x": 3, "y": 10})
    page.mouse.down()
    page.wait_for_function("!knnTab.busy.size")
    watched = [slider, *(page.locator(selector).first for selector in followers)]
    for each in watched:
        each.evaluate("countChanges")
    start, end = slider.evaluate("sweep", [SWEEP_MS, 1 if key == "k" else SHORT_PASSES])
    page.mouse.up()
    changes = [each.evaluate("element => element.changeTimes") for each in watched]
    return [1000 * sum(start < at < end for at in each) / (end - start) for each in changes]


def drags(browser: Browser, words: Sequence[str]) -> None:
    print(
        f"| View | Slider | Values | Verdict | Picture | Both, with {SLOW_NETWORK_MS} ms of delay |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    with serve(OWN_SERVER) as server:
        for address, key, picture in DRAGS:
            if not is_wanted(address, words):
                continue
            page, _ = opened(browser, f"{server.url}/{address}")
            followers = [".st-key-verdict .root", *([picture] if picture else [])]
            values, verdict, *shown = (f"{rate:.0f}" for rate in sweep(page, key, followers))
            page.evaluate("delayMessages", SLOW_NETWORK_MS)
            delayed = ", ".join(f"{rate:.0f}" for rate in sweep(page, key, followers)[1:])
            page.close()
            cells = [f"`/{short(address)}`", key, values, verdict, "".join(shown), delayed]
            print(f"| {' | '.join(cells)} |", flush=True)


def pages(browser: Browser, words: Sequence[str]) -> None:
    print("| Page | First picture (ms) |\n| --- | --- |")
    with serve(OWN_SERVER) as server:
        # Embeddings would download a model, and a room has no picture until it is joined.
        for name in ("", *(name for name in PAGES if name not in ("embeddings", "room"))):
            if not is_wanted(name, words):
                continue
            found = []
            for _ in range(1 + TRIES):
                page, picture = opened(browser, f"{server.url}/{name}")
                page.close()
                found.append(picture)
            print(f"| `/{name}` | {median(found[1:]):,.0f} |", flush=True)


def controls(browser: Browser, words: Sequence[str]) -> None:
    print("| View | Control: warm (first use), in ms |\n| --- | --- |")
    with serve(OWN_SERVER) as server:
        for address, listed in VIEWS.items():
            if not is_wanted(address, words):
                continue
            page, _ = opened(browser, f"{server.url}/{address}")
            cells = []
            for control in [*in_sight(page), *listed]:
                # An even number of tries leaves a switch as it was.
                found = times(page, control, 2 * TRIES)
                cells.append(f"{control.name} {median(found[2:]):.0f} ({max(found[:2]):,.0f})")
                rest(page)
            page.close()
            print(f"| `/{short(address)}` | {', '.join(cells)} |", flush=True)


def is_wanted(address: str, words: Sequence[str]) -> bool:
    return not words or any(word in address for word in words)


def short(address: str) -> str:
    return re.sub(r"v=2&?|&?hide=quiz", "", address).rstrip("?")


PARTS = {part.__name__: part for part in (clicks, drags, pages, controls)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARTS:
        sys.exit(__doc__)
    with chromium() as started:
        PARTS[sys.argv[1]](started, sys.argv[2:])
