"""The server's one memory budget, and the queue of work that waits for a part of it.

The budget is compared with what the process really holds, so libraries, sessions, caches and
uploads all count. Work makes a `Claim` for the bytes that it will add, and starts when they fit.
"""

import gc
import logging
import math
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache as once
from functools import partial

import streamlit as st

from knn_explorer.server import cache, memory, users
from knn_explorer.server.memory import MB

HEADROOM = 40 * MB  # For drawing pages, which makes no claim. A generous guess.
LEAST_SERVER = 300 * MB  # What a server holds with every cache empty and no users.
SMALL = 4 * MB  # Work this small may use half of the headroom, so that a full server answers.
AT_ONCE = 2  # Claims of one kind and of like size that run together: a host has two cores.
SLOW_AFTER = 2.0  # Seconds. If they have all run for so long, one more may start beside them.
PASSED_FOR = 10.0  # Seconds that smaller work may go ahead of a claim.
IN_USE_FOR = 3.0  # Seconds since its last use for which a result is dropped only as a last resort.
RECONNECT = 3.0  # Seconds that a tab gets to come back, however full the server is.
TICK = 1.0  # Seconds between looks at the memory while nothing starts or ends.
SWEEP_EVERY = 30.0  # Least seconds between routine collections, which stop every thread.
LIBRARY_MODULES = 100  # So many new modules are worth a sweep, which sets their leftovers aside.
CACHE_SHARE = 0.5  # Of the budget, so that a large machine is not filled for no reason.


@dataclass(eq=False)
class Claim:
    """A request for `size` bytes. The budget calls `start` or `refuse`, and neither may block.

    After `start`, call `release`. A claim that is released while it waits gives up its place.
    """

    kind: str | None
    """Claims of a kind take turns at the processor. `None` is for what needs only memory."""
    size: int
    start: Callable[[], None]
    refuse: Callable[[str], None]
    is_wanted: Callable[[], bool] = lambda: True
    leaves: int = 0
    """Further bytes that must be free for it to start."""
    short_of_memory: bool = False
    made: float = field(default_factory=time.monotonic)
    started: float = math.inf

    @property
    def room(self) -> int:
        """The bytes that must be free for it to start."""
        return self.size + self.leaves

    @property
    def overdue(self) -> bool:
        """Whether it has let smaller work pass for long enough."""
        return time.monotonic() - self.made > PASSED_FOR


def _in_use() -> int:
    return memory.resident() + memory.not_yet_loaded()


class Budget:
    """Starts claims as they fit into `limit` bytes. `measure` gives the bytes in use."""

    def __init__(self, limit: int, measure: Callable[[], int] = _in_use):
        self.limit = limit
        self._measure = measure
        self._lock = threading.Lock()
        self._changed = threading.Event()
        self._waiting: list[Claim] = []
        self._running: list[Claim] = []
        self._held = measure()  # The bytes in use, but for what running claims have taken.
        self._swept = time.monotonic()
        self._tidied = self._emptied_in_vain = -math.inf
        self._has_garbage = False
        self._modules = 0

    def request(self, claim: Claim) -> None:
        """Put a claim in the queue."""
        with self._lock:
            self._waiting.append(claim)
        self._changed.set()

    def release(self, claim: Claim) -> None:
        """End a claim. What its work leaves behind is measured from now on."""
        with self._lock:
            if claim in self._waiting:
                self._waiting.remove(claim)
            if claim in self._running:
                self._running.remove(claim)
                self._held += claim.size
        self._changed.set()

    def ahead_of(self, claim: Claim) -> int | None:
        """Return how many claims wait in front of this one, or `None` if it does not wait."""
        queue = self._queue()
        return queue.index(claim) if claim in queue else None

    def free(self) -> int:
        """Return the bytes that are neither in use, nor claimed, nor headroom."""
        with self._lock:
            in_use = self._measure()
            claimed = sum(claim.size for claim in self._running)
            # Running work has taken anything from none to all of its claim.
            self._held = min(max(self._held, in_use - claimed), in_use)
            return self.limit - HEADROOM - self._held - claimed

    def is_full(self) -> bool:
        """Return whether even the headroom is nearly gone, so that nobody else should come in."""
        return self.free() < -0.75 * HEADROOM

    def run_forever(self) -> None:
        """Do `step` after each change, and at least once a tick."""
        while True:
            self._changed.wait(TICK / 5 if self._is_busy() else TICK)
            self._changed.clear()
            try:
                self.step()
            except Exception:  # All work would wait for good if this thread ended.
                logging.getLogger(__name__).exception("The memory budget failed")

    def step(self) -> None:
        """Start what fits, refuse what never will, and drop what is no longer needed."""
        if self._is_busy() and self._measure() > self.limit - HEADROOM:
            memory.release_library_code()  # Compiling reads much of it back, with no claim.
        self._start_what_fits()
        if time.monotonic() - self._tidied >= TICK:
            self._tidied = time.monotonic()
            self._tidy()

    def _queue(self) -> list[Claim]:
        """Return the waiting claims: the overdue by age, and then the rest by size."""
        with self._lock:
            waiting = list(self._waiting)
        return sorted(
            waiting, key=lambda claim: (0, claim.made) if claim.overdue else (1, claim.room)
        )

    def _start_what_fits(self) -> None:
        out_of_room = saving_up = False
        for claim in self._queue():
            if not claim.is_wanted():
                self.release(claim)
            elif claim.room > self.limit - HEADROOM - LEAST_SERVER:
                self._refuse(claim, LEAST_SERVER)
            elif not self._has_turn(claim):
                claim.short_of_memory = False
            elif saving_up and claim.size > SMALL:
                claim.short_of_memory = True
            elif self._fits(claim) or (not out_of_room and self._make_room(claim)):
                self._start(claim)
            elif self._can_never_fit(claim):
                self._refuse(claim, self.limit - HEADROOM - self.free())
            else:
                claim.short_of_memory = out_of_room = True
                saving_up = saving_up or (claim.overdue and self._is_busy())

    def _is_busy(self) -> bool:
        with self._lock:
            return bool(self._running)

    def _has_turn(self, claim: Claim) -> bool:
        """Work never waits for the processor behind work of more than twice its size."""
        with self._lock:
            same_kind = [other for other in self._running if other.kind == claim.kind]
        rivals = [other for other in same_kind if other.size <= 2 * claim.size]
        all_are_slow = all(time.monotonic() - other.started > SLOW_AFTER for other in rivals)
        return claim.kind is None or len(rivals) < (AT_ONCE + 1 if all_are_slow else AT_ONCE)

    def _shortfall(self, claim: Claim) -> int:
        allowance = HEADROOM // 2 if claim.size <= SMALL else 0
        return claim.room - allowance - self.free()

    def _fits(self, claim: Claim) -> bool:
        return self._shortfall(claim) <= 0

    def _make_room(self, claim: Claim) -> bool:
        """Free memory for a claim, and return whether it now fits."""
        now, shortfall = time.monotonic(), partial(self._shortfall, claim)
        # What is in use goes only if that is needed and helps: the class would have to wait for it.
        work_will_end = self._is_busy() and not claim.overdue
        too_little = shortfall() > cache.total_size() + users.held_by(users.departed())
        if work_will_end or too_little or now - self._emptied_in_vain < PASSED_FOR:
            return self._free_up(shortfall, unused_for=IN_USE_FOR)
        fits = self._free_up(shortfall, unused_for=0.0)
        if not fits:
            self._emptied_in_vain = now
        return fits

    def _free_up(self, shortfall: Callable[[], int], unused_for: float) -> bool:
        """Drop what can be rebuilt, and then what departed users left, until enough is free."""
        memory.give_back()
        while (missing := shortfall()) > 0:
            if dropped := cache.drop_some(missing, unused_for):
                memory.give_back()
                if dropped > SMALL and missing - shortfall() < dropped / 2:
                    self._sweep()  # What was dropped may be a reference cycle.
            elif users.end_departed(RECONNECT, most=10):
                time.sleep(0.05)  # Streamlit closes them on its own thread.
                self._sweep()
            elif time.monotonic() - self._swept > PASSED_FOR:
                self._sweep()
            else:
                return False
        return True

    def _can_never_fit(self, claim: Claim) -> bool:
        """Whether it would not fit even if all others left, with all that they hold."""
        could_be_freed = cache.total_size() + users.held_by(users.everybody())
        if self._is_busy() or self._shortfall(claim) <= could_be_freed:
            return False
        self._sweep()
        return self._shortfall(claim) > could_be_freed

    def _start(self, claim: Claim) -> None:
        with self._lock:
            if claim not in self._waiting:  # It was released a moment ago.
                return
            self._waiting.remove(claim)
            self._running.append(claim)
            claim.started = time.monotonic()
        claim.start()

    def _refuse(self, claim: Claim, own_size: int) -> None:
        spare = max(0, self.limit - HEADROOM - own_size)
        claim.refuse(
            f"This needs about {claim.room / MB:,.0f} MB of memory, and the server can spare "
            f"{spare / MB:,.0f} MB of its {self.limit / MB:,.0f} MB at most. Try something "
            "smaller, or run kNN Explorer on a computer with more memory."
        )
        self.release(claim)

    def _tidy(self) -> None:
        dropped = cache.drop_idle()
        if (excess := cache.total_size() - int(CACHE_SHARE * self.limit)) > 0:
            dropped += cache.drop_some(excess, unused_for=SWEEP_EVERY)
        ended = users.end_departed(st.get_option("server.disconnectedSessionTTL"))
        self._has_garbage = self._has_garbage or ended > 0 or dropped > SMALL
        since_sweep = time.monotonic() - self._swept
        has_new_library = len(sys.modules) - self._modules > LIBRARY_MODULES
        if (self._has_garbage and since_sweep > SWEEP_EVERY) or (
            has_new_library and since_sweep > RECONNECT and not self._is_busy()
        ):
            self._sweep()
        # Sessions grow without a claim. Small work may have taken half of the headroom.
        if self.free() + HEADROOM // 2 < 0:
            self._free_up(lambda: -self.free(), unused_for=IN_USE_FOR)

    def _sweep(self) -> None:
        """Collect garbage. An ended session is a reference cycle that holds all of its files.

        What survives, mostly libraries, is frozen until the next sweep. Python's own collections
        would otherwise stop a busy server for 200 ms every few seconds, to look through it.
        """
        gc.unfreeze()
        gc.collect()
        if users.is_server():
            gc.freeze()
            memory.release_library_code()
        self._modules = len(sys.modules)
        memory.give_back()
        self._swept, self._has_garbage = time.monotonic(), False


_starting = threading.Lock()


def budget() -> Budget:
    """Return the budget of this process."""
    with _starting:
        return _started_budget()


@once
def _started_budget() -> Budget:
    started = Budget(memory.limit())
    threading.Thread(target=started.run_forever, name="budget", daemon=True).start()
    return started
