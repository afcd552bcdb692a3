"""How soon Reveal reaches a room's students, and what an idle room costs.

python -m benchmarks.room [students]
"""

import asyncio
import sys
from contextlib import AsyncExitStack
from time import perf_counter

import numpy as np

from benchmarks.harness import Server, serve
from benchmarks.load.client import Tab, new_tab
from knn_explorer.course import chapters
from knn_explorer.state import links

BAR = "lesson-bar"
IDLE_SECONDS = 10


async def hear_reveal(student: Tab, stop: str) -> tuple[float, float]:
    """Return when the answer came, and when the view did. A browser asks for that by itself."""
    while not student.payloads[BAR]["revealed"]:
        await student.hear()
    answered = perf_counter()
    await asyncio.sleep(student.payloads[BAR]["followIn"])
    await student.tell(BAR, action="follow", stop=stop)
    if not student.payloads["verdict"]["prediction"]:
        raise ValueError("The view did not follow.")
    return answered, perf_counter()


async def measure(server: Server, size: int) -> None:
    """Print the table of docs/rooms.md."""
    stop = chapters.course()[0]
    async with AsyncExitStack() as tabs:
        teacher = await tabs.enter_async_context(new_tab(server.url))
        await teacher.open("room")
        await teacher.press("Start a room")
        room = links.from_query(teacher.payloads["saver"]["query"])["room"]
        view = {**stop.link.params, "room": room}
        await teacher.open(f"{stop.link.page}?{links.as_query({**view, 'stop': stop.id})}")
        students = [await tabs.enter_async_context(new_tab(server.url)) for _ in range(size)]
        for student in students:
            await student.open(f"{stop.link.page}?{links.as_query(view)}")
            await student.tell(BAR, guess=stop.choices[0], stop=stop.id)
        while teacher.payloads[BAR]["guessed"] < size:
            await teacher.hear()

        busy = server.cpu_seconds()
        await asyncio.sleep(IDLE_SECONDS)
        idle = (server.cpu_seconds() - busy) / IDLE_SECONDS

        listening = asyncio.gather(*(hear_reveal(student, stop.id) for student in students))
        start = perf_counter()
        await teacher.tell(BAR, action="reveal", stop=stop.id)
        answers, views = (np.array(await listening) - start).T
    print(f"| {size} students | Median | Last |\n| --- | --- | --- |")
    for name, times in ("The answer and the tally", answers), ("The revealed view", views):
        print(f"| {name} | {np.median(times):.2f} s | {times.max():.2f} s |")
    print(f"\nIdle, the server uses {idle:.1%} of a core.")


if __name__ == "__main__":
    with serve() as started:
        asyncio.run(measure(started, int(sys.argv[1]) if len(sys.argv) > 1 else 150))
