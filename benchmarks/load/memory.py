"""What a class can do that takes the most memory, each under a budget of 690 MB."""

import asyncio
import io
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.harness import ROOT, Server, serve
from benchmarks.load.client import Tab, new_tab, visit
from benchmarks.load.users import PAGES
from knn_core.images import METHODS
from knn_core.lessons.homework import QUERIES
from knn_explorer.server.budget import RECONNECT, TICK
from knn_explorer.server.memory import LIMIT_VARIABLE

BUDGET = {LIMIT_VARIABLE: "690"}


@contextmanager
def new_disk() -> Iterator[dict[str, str]]:
    """Give the environment of a host that has the budget, and has yet to compile anything."""
    with TemporaryDirectory() as folder:
        yield {**BUDGET, "NUMBA_CACHE_DIR": folder}


def table_file(megabytes: float, seed: int = 0) -> bytes:
    """Return a CSV file of 20 measurements and a class, of about this size."""
    random = np.random.default_rng(seed)
    rows = int(megabytes * 1e6 / 130)
    classes = random.integers(3, size=rows)
    numbers = random.normal(classes[:, None] / 2, 1, (rows, 20))
    file, header = io.BytesIO(), ",".join([*(f"x{n}" for n in range(20)), "class"])
    formats = ["%.3f"] * 20 + ["%d"]
    np.savetxt(file, np.column_stack([numbers, classes]), formats, ",", header=header, comments="")
    return file.getvalue()


def photo_file() -> bytes:
    """Return a 12-megapixel PNG of a 7 on grainy paper."""
    paper = np.random.default_rng(0).integers(228, 230, (3000, 4000, 3), np.uint8)
    photo, file = Image.fromarray(paper), io.BytesIO()
    ImageDraw.Draw(photo).line([(1500, 800), (2500, 800), (1900, 2300)], "black", 130)
    photo.save(file, "png", compress_level=1)
    return file.getvalue()


async def together(
    server: Server, students: int, act: Callable[[Tab, int], Awaitable[None]]
) -> None:
    """Let students act at once. Nobody leaves before the last has finished."""
    async with AsyncExitStack() as stack:
        tabs = [await stack.enter_async_context(new_tab(server.url)) for _ in range(students)]
        await asyncio.gather(*(act(tab, number) for number, tab in enumerate(tabs)))


async def upload_table(tab: Tab, name: str, data: bytes) -> None:
    """Open Your data, upload a table, and check that it was scored."""
    await tab.open("your_data")
    sample = tab.payloads["verdict"]["sentence"]
    await tab.upload(name, data)
    await tab.press("Confirm")
    if tab.payloads["verdict"]["sentence"] == sample:
        raise ValueError(f"{name} was not scored")


async def cost(server: Server) -> None:
    """The teacher opens Price of laziness"""
    await visit(server.url, "mnist?v=2&view=cost")


async def learned(server: Server) -> None:
    """One student picks the learned method"""
    await visit(server.url, "mnist?method=learned", "draw?method=learned", "draw")


async def readers(server: Server) -> None:
    """30 students each try all of Draw's methods"""

    async def try_all(tab: Tab, number: int) -> None:
        await tab.open("draw")
        for method in np.random.default_rng(number).permutation(list(METHODS)):
            await tab.set("control-method", string_value=METHODS[method].title)
            await tab.tell("sketchpad", strokes=[[(45, 20), (40, 200)]])
            if tab.payloads["verdict"]["prediction"] != "1":
                raise ValueError(f"{method} did not read a 1")

    await together(server, 30, try_all)


async def reconnects(server: Server) -> None:
    """One student uploads a 5 MB table seven times, reconnecting each time"""
    data = table_file(5)
    for _ in range(7):
        async with new_tab(server.url) as tab:
            await upload_table(tab, "mine.csv", data)


async def tables(server: Server) -> None:
    """30 students upload 5 MB each"""
    files = [table_file(5, seed) for seed in range(30)]
    await together(server, 30, lambda tab, n: upload_table(tab, f"{n}.csv", files[n]))


async def photos(server: Server) -> None:
    """20 students upload a 12-megapixel PNG"""
    data = photo_file()

    async def upload(tab: Tab, number: int) -> None:
        await tab.open("draw")
        await tab.upload(f"{number}.png", data)
        if tab.payloads["verdict"]["prediction"] != "7":
            raise ValueError("The photo was not read as a 7")

    await together(server, 20, upload)


async def variance(server: Server) -> None:
    """Four students open Bias and variance on 5,000 points with a large k"""
    address = "choose_k?v=2&view=variance&n=5000&seed={}&large=2000"
    await together(server, 4, lambda tab, number: tab.open(address.format(number + 1)))


def course_addresses() -> list[str]:
    """Return every view that the teaching guide links to, at its stop and without it."""
    guide = (ROOT / "docs" / "teaching.md").read_text("utf-8")
    links = re.findall(r"\]\(http://localhost:8501/(\S+?)\)", guide)
    views = [view for link in links for view in (link, re.sub(r"&stop=[^&]*", "", link))]
    return list(dict.fromkeys([*views, "draw", "your_data", "lab"]))


async def course(server: Server) -> None:
    """30 students take the whole course together, and hand in its lab"""
    for address in course_addresses():
        await asyncio.gather(*(visit(server.url, address) for _ in range(30)))

    async def hand_in(tab: Tab, number: int) -> None:
        await tab.open(f"lab?v=2&task={'mnist' if number % 2 else 'plane'}")
        await tab.upload("answers.txt", (b"7\n" if number % 2 else b"A\n") * QUERIES)
        if "predictions are wrong" not in tab.payloads["verdict"]["sentence"]:
            raise ValueError(f"The lab said: {tab.payloads['verdict']['sentence']}")

    await together(server, 30, hand_in)


CASES = {
    case.__name__: case
    for case in (cost, learned, readers, reconnects, tables, photos, variance, course)
}
LESSONS = (
    ("cost", "learned", "readers", "variance", "photos", "course"),
    ("reconnects",),
    ("tables",),
)


async def measure(names: Sequence[str]) -> None:
    """Run these cases on one server, or else `LESSONS` with a restart between them."""
    print("| Action | Peak MB | Seconds |\n| --- | --- | --- |")
    with new_disk() as env:
        for lesson in [names] if names else LESSONS:
            await _one_after_another(lesson, env)


async def _one_after_another(names: Sequence[str], env: dict[str, str]) -> None:
    """Each case meets what the last left behind."""
    with serve(env=env) as server:
        with server.watching_memory() as peak:
            await visit(server.url, *dict.fromkeys(PAGES))
        print(f"| Opening the main pages | {peak.megabytes:.0f} | |")
        await asyncio.sleep(RECONNECT + 2 * TICK)  # By then the server has tidied up.
        print(f"| Warm, at rest | {server.megabytes():.0f} | |", flush=True)
        for name in names:
            start = perf_counter()
            with server.watching_memory() as peak:
                await CASES[name](server)
            seconds = perf_counter() - start
            print(f"| {CASES[name].__doc__} | {peak.megabytes:.0f} | {seconds:.0f} |", flush=True)
