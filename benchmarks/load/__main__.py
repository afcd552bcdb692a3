"""Run with `python -m benchmarks.load PART`, on Linux. docs/capacity.md describes the parts.

Every part is bounded in time or in count, and talks only to the server that it started.
"""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from time import perf_counter

import numpy as np

from benchmarks.harness import Server, serve, serve_plain
from benchmarks.load import memory
from benchmarks.load.client import new_tab, visit
from benchmarks.load.users import PAGES, Dragger, PlainStudent, Student
from knn_explorer.server.budget import RECONNECT, SWEEP_EVERY, TICK
from knn_explorer.server.jobs import PATIENCE

PAUSE = 2.0  # Seconds between one student's actions, on average.
P95_LIMIT = 300  # Milliseconds.
SLOW_VIEW = "limits?v=2&view=accuracy"
HEADER = (
    "| Trial | Actions | Median ms | p95 ms | Server's cores | Peak MB |\n" + "| --- " * 6 + "|"
)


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
                seconds = perf_counter() - start
                times.append(1000 * seconds)
                await asyncio.sleep(pause * student.random.uniform(0.5, 1.5) - seconds)

    await asyncio.gather(*map(attend, range(users)))
    return times


async def trial(
    title: str,
    server: Server,
    users: int,
    actions: int,
    kind: type[Student] = Student,
    pause: float = PAUSE,
) -> float:
    """Hold a lesson, print its row of the table, and return its p95."""
    start, cpu = perf_counter(), server.cpu_seconds()
    with server.watching_memory() as peak:
        times = await lesson(server, users, actions, kind, pause)
    cores = (server.cpu_seconds() - cpu) / (perf_counter() - start)
    median, p95 = np.percentile(times, [50, 95])
    figures = f"{len(times):,} | {median:.0f} | {p95:.0f} | {cores:.2f} | {peak.megabytes:.0f}"
    print(f"| {title} | {figures} |", flush=True)
    return float(p95)


async def warm_up(server: Server) -> None:
    """Open the main pages, as a teacher does before class."""
    await visit(server.url, *dict.fromkeys(PAGES))
    await asyncio.sleep(RECONNECT + 2 * TICK)  # By then the server has tidied up.


async def classes(sizes: Sequence[str]) -> None:
    print(HEADER)
    for users in map(int, sizes or ["150"]):
        for host, statistics in ("your own server", "false"), ("Community Cloud", "true"):
            with serve(f"--browser.gatherUsageStats={statistics}", env=memory.BUDGET) as server:
                await warm_up(server)
                await trial(f"{users} students, set up as {host}", server, users, 20)


async def baseline(sizes: Sequence[str]) -> None:
    print(HEADER)
    with serve_plain() as server:
        await warm_up(server)
        for users in map(int, sizes or ["4", "8", "16"]):
            title = f"{users} students, plain app"
            if await trial(title, server, users, 15, PlainStudent) > P95_LIMIT:
                break


async def mixed(_: Sequence[str]) -> None:
    print(HEADER)
    with memory.new_disk() as env, serve(env=env) as server:
        await warm_up(server)
        await trial("30 students", server, 30, 5)
        await trial("10 students who drag without a break", server, 10, 200, Dragger, pause=0)

        uploads = asyncio.create_task(_keep_uploading(server))
        await trial("30 students, beside one who keeps uploading 5 MB", server, 30, 5)
        _stop(uploads)

        search = asyncio.create_task(visit(server.url, SLOW_VIEW))
        await trial("30 students, beside the slowest searches", server, 30, 4)
        _stop(search)
        await asyncio.sleep(PATIENCE + 1)
        before = server.cpu_seconds()
        await asyncio.sleep(2)
        busy = (server.cpu_seconds() - before) / 2
        print(f"\n{PATIENCE + 1:.0f} s after that student left mid-job: {busy:.0%} of a core")


async def _keep_uploading(server: Server) -> None:
    data = memory.table_file(5)
    while True:
        async with new_tab(server.url) as tab:
            await memory.upload_table(tab, "mine.csv", data)


def _stop(task: asyncio.Task[object]) -> None:
    if not task.cancel():
        task.result()
        raise RuntimeError("The work in the background ended before the class did.")


async def fair(_: Sequence[str]) -> None:
    async def seconds_to_score(server: Server, data: bytes) -> float:
        async with new_tab(server.url) as tab:
            start = perf_counter()
            await memory.upload_table(tab, "table.csv", data)
            return perf_counter() - start

    small, large = memory.table_file(1), memory.table_file(20)
    print("| A 1 MB table, from opening the page to its score | Seconds |\n| --- | --- |")
    with serve() as server:
        await seconds_to_score(server, small)
        print(f"| Alone | {await seconds_to_score(server, small):.1f} |")
        slow = [asyncio.create_task(seconds_to_score(server, large)) for _ in range(2)]
        await asyncio.sleep(1)
        print(f"| Behind two of 20 MB | {await seconds_to_score(server, small):.1f} |")
        for task in slow:
            _stop(task)


async def cold(_: Sequence[str]) -> None:
    print("| Students | Seconds | CPU seconds | Saw progress |\n" + "| --- " * 4 + "|")
    for users in (1, 30):
        start = perf_counter()
        with serve() as server:
            shown = await asyncio.gather(*(visit(server.url, "mnist") for _ in range(users)))
            seconds = perf_counter() - start
            print(f"| {users} | {seconds:.1f} | {server.cpu_seconds():.1f} | {sum(shown)} |")


async def soak(_: Sequence[str]) -> None:
    print("| Actions | MB |\n| --- | --- |")
    with serve("--server.disconnectedSessionTTL=1") as server:
        await warm_up(server)
        print(f"| 0 | {server.megabytes():.0f} |")
        for done in 2000, 4000, 6000:
            await lesson(server, 20, 100, pause=0)
            print(f"| {done:,} | {server.megabytes():.0f} |", flush=True)
        await asyncio.sleep(SWEEP_EVERY + 3)
        print(f"| After all have left | {server.megabytes():.0f} |")


async def needs(addresses: Sequence[str]) -> None:
    print("| Job | Claimed MB | Took MB | |\n" + "| --- " * 4 + "|", flush=True)
    command = (sys.executable, "-m", "benchmarks.load.needs", "run", "app.py")
    with serve(command=command) as server:
        for address in addresses or memory.course_addresses():
            print(f"| /{address} | | | |", flush=True)
            await visit(server.url, address)


PARTS = {
    "class": classes,
    "baseline": baseline,
    "mixed": mixed,
    "memory": memory.measure,
    "fair": fair,
    "cold": cold,
    "soak": soak,
    "needs": needs,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("only", nargs="*", help="class sizes, memory cases, or addresses")
    arguments = parser.parse_args()
    asyncio.run(PARTS[arguments.part](arguments.only))
