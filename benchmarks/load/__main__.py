"""Run with `python -m benchmarks.load [class] [capacity] [cold] [heavy] [soak]`, on Linux.

Every part is bounded in time or in count, and talks only to the server that it started.
"""

import argparse
import asyncio
from time import perf_counter

import numpy as np

from benchmarks.harness import Server, serve, serve_plain
from benchmarks.load.client import new_tab, visit
from benchmarks.load.users import PAGES, PlainStudent, Student
from knn_explorer.server.budget import SWEEP_EVERY

PAUSE = 2.0  # Seconds between one student's actions, on average.
P95_LIMIT = 300  # Milliseconds.


async def lesson(
    server: Server, users: int, actions: int, kind: type[Student] = Student, pause: float = PAUSE
) -> list[float]:
    """Return the milliseconds of every action of a class. A wrong answer or an error raises."""
    times: list[float] = []

    async def attend(seed: int) -> None:
        await asyncio.sleep(2 * pause * seed / users)
        async with new_tab(server.url) as tab:
            student = kind(tab, seed)
            for _ in range(actions):
                start = perf_counter()
                await student.act()
                times.append(1000 * (perf_counter() - start))
                await asyncio.sleep(pause * student.random.uniform(0.5, 1.5) - times[-1] / 1000)

    await asyncio.gather(*map(attend, range(users)))
    return times


async def visit(server: Server, *addresses: str) -> bool:
    """Open pages to the end of their slow work, and return whether progress was shown."""
    async with new_tab(server.url) as tab:
        for address in addresses:
            await tab.open(address)
        return tab.saw_progress


def spread(times: list[float]) -> str:
    """Describe a list of milliseconds."""
    median, p95 = np.percentile(times, [50, 95])
    return f"{len(times):,} actions, median {median:.0f} ms, p95 {p95:.0f} ms"


async def whole_class() -> None:
    with serve() as server:
        await visit(server.url, *PAGES)
        print(f"100 users: {spread(await lesson(server, 100, 30))}")
        print(f"Peak memory: {server.megabytes(peak=True):.0f} MB")
        others = "limits", "mnist?metric=manhattan", "choose_k?source=images", "your_data"
        await visit(server.url, *others, "dimensions", "limits?view=ladder")
        await lesson(server, 100, 5)
        print(f"With all pages and four methods: {server.megabytes(peak=True):.0f} MB")
        await visit(server.url, "mnist?method=learned")
        await lesson(server, 100, 5)
        print(f"With Keras too: {server.megabytes(peak=True):.0f} MB")


async def capacity() -> None:
    held = []
    for name, start, kind, sizes in (
        ("Baseline", serve_plain, PlainStudent, (2, 4, 6, 8, 10, 12, 15, 20, 25, 30, 40)),
        ("kNN Explorer", serve, Student, (50, 75, 100, 125, 150, 200, 250)),
    ):
        held.append(0)
        with start() as server:
            await visit(server.url, *PAGES)
            for users in sizes:
                times = await lesson(server, users, 15, kind)
                print(f"{name}, {users} users: {spread(times)}")
                if np.percentile(times, 95) > P95_LIMIT:
                    break
                held[-1] = users
    print(f"Users held at p95 <= {P95_LIMIT} ms: {held[1]} against {held[0]}")


async def cold() -> None:
    for users in (1, 30):
        start = perf_counter()
        with serve() as server:
            shown = await asyncio.gather(*(visit(server.url, "mnist") for _ in range(users)))
            print(
                f"{users} at a cold server: full accuracy {perf_counter() - start:.1f} s after "
                f"launch, {server.cpu_seconds():.1f} s of CPU, {sum(shown)} saw progress"
            )


async def heavy() -> None:
    with serve() as server:
        await visit(server.url, *PAGES)
        print(f"30 users: {spread(await lesson(server, 30, 5))}")
        slow = ("choose_k?source=images&view=compare&method=deformation", "limits?view=ladder")
        greedy = asyncio.create_task(visit(server.url, *slow))
        print(f"Beside a heavy job: {spread(await lesson(server, 30, 5))}")
        if not greedy.cancel():
            raise RuntimeError("The heavy job ended before the class did.")
        await asyncio.sleep(7)
        before = server.cpu_seconds()
        await asyncio.sleep(2)
        print(f"7 s after its user left: {(server.cpu_seconds() - before) / 2:.0%} of a core")


async def soak() -> None:
    with serve("--server.disconnectedSessionTTL=1") as server:
        await visit(server.url, *PAGES)
        print(f"Before: {server.megabytes():.0f} MB")
        for done in range(4000, 20_001, 4000):
            await lesson(server, 20, 200, pause=0)
            print(f"After {done:,} actions: {server.megabytes():.0f} MB")
        await asyncio.sleep(5)
        await visit(server.url, "neighbors")  # Streamlit drops expired sessions at the next visit.
        await asyncio.sleep(SWEEP_EVERY + 1)
        print(f"After all have left: {server.megabytes():.0f} MB")


PARTS = {"class": whole_class, "capacity": capacity, "cold": cold, "heavy": heavy, "soak": soak}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []], metavar="part")
    for part in parser.parse_args().parts or PARTS:
        asyncio.run(PARTS[part]())
