"""Pages are drawn one at a time, in the order in which they were asked for.

Python runs one thread at a time in any case. Left to itself it switches among all that wait,
hundreds of times a run and from core to core, so that a busy server gets less done than a calm one.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

LONGEST = 0.04  # Seconds, or about three usual runs. A slower one goes on beside the next.


@dataclass
class _Turn:
    started: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


class Line:
    """The threads that wait for a turn."""

    def __init__(self, longest: float = LONGEST) -> None:
        self._longest = longest
        self._lock = threading.Lock()
        self._last: _Turn | None = None
        self._inside: set[int] = set()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for those who came before. A thread that has its turn already goes straight on."""
        thread, own = threading.get_ident(), _Turn()
        if thread in self._inside:
            yield
            return
        with self._lock:
            before, self._last = self._last, own
        if before:
            before.started.wait()
            before.ended.wait(self._longest)
        own.started.set()
        self._inside.add(thread)
        try:
            yield
        finally:
            self._inside.remove(thread)
            own.ended.set()


turn = Line().turn
