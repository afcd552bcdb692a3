"""Slow work, kept off the page's thread: it runs once, shows progress and stops if unwanted.

A page asks for a result with `shared`, `model` or `private`. Until the result is ready it gets
`None` and a progress bar in its place, and goes on drawing, so its run ends at once. The bar is
a fragment that polls the job, and runs the page again when the job has ended.

`needs` is the most bytes that the work adds to the process, its result included.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakSet

import streamlit as st

from knn_core.arrays import Progress
from knn_explorer.server import memory, users
from knn_explorer.server.budget import Claim, budget
from knn_explorer.server.cache import Cache
from knn_explorer.server.memory import MB
from knn_explorer.ui.text import as_sentence

T = TypeVar("T")
Key = TypeVar("Key")

GRACE = 0.15  # Seconds to wait before showing a bar, so that quick work never flickers.
PATIENCE = 6.0  # Seconds that work goes on after the last poll: a few of the slowest polls.
RETRY_AFTER = 20.0  # Seconds that a failure is remembered, so a class does not repeat it.
MODEL_IDLE = 300.0  # Seconds that an unused model is kept: a teacher may talk for that long.
RESULT_IDLE = 4 * 3600.0  # Any other result lasts from a rehearsal to the class.
FASTEST_POLL, SLOWEST_POLL = 0.25, 2.0  # Seconds.
POLLS_A_SECOND = 25  # Of all users together. A poll costs a few milliseconds.
USUAL_NEEDS = 16 * MB


class AbandonedError(Exception):
    """Raised inside work that nobody is waiting for any more."""


@dataclass(frozen=True)
class _Failure:
    message: str
    time: float


class Job:
    """One run of `work(progress)`, which puts its value or its failure into `results`."""

    def __init__(
        self,
        kind: str,
        key: Hashable,
        work: Callable[[Progress], object],
        needs: int,
        results: Cache,
        idle_seconds: float,
    ):
        self.fraction = 0.0
        self.is_cancelled = False
        self.ended = threading.Event()
        self.watchers: WeakSet[users.User] = WeakSet()
        self.asked = self.wanted = time.monotonic()
        self.claim = Claim(kind, needs, self._start, self._refuse, self._keep_waiting)
        self._key, self._work, self._results, self._idle_seconds = key, work, results, idle_seconds

    def _is_wanted(self) -> bool:
        return not self.is_cancelled and time.monotonic() - self.wanted <= PATIENCE + GRACE

    def _keep_waiting(self) -> bool:
        if not self._is_wanted():
            self._end(None)
        return not self.ended.is_set()

    def _start(self) -> None:
        threading.Thread(target=self._run, name=self.claim.kind, daemon=True).start()

    def _refuse(self, reason: str) -> None:
        self._end(_Failure(reason, time.monotonic()))

    def _run(self) -> None:
        if sys.platform == "linux":  # Elsewhere a priority applies to the whole process.
            os.nice(5)
        started = time.monotonic()
        try:
            self._end(self._outcome(), time.monotonic() - started)
        finally:
            if time.monotonic() - started > GRACE:
                memory.give_back()
            budget().release(self.claim)

    def _outcome(self) -> object:
        try:
            return self._work(self._report)
        except AbandonedError:
            return None
        except (ValueError, OSError) as error:
            return _Failure(str(error), time.monotonic())
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            message = "This could not be computed. The server's log has the cause."
            return _Failure(message, time.monotonic())

    def _report(self, fraction: float) -> None:
        if not self._is_wanted():
            raise AbandonedError
        self.fraction = min(max(fraction, 0.0), 1.0)

    def _end(self, outcome: object, seconds: float = 0.0) -> None:
        if outcome is not None and not self.is_cancelled:
            self._results.put(self._key, outcome, seconds, self._idle_seconds)
        with _lock:
            del _unfinished[self._key]
        del self._work  # Bars hold the job, and must not keep its inputs in memory.
        self.ended.set()


_results = Cache()
_unfinished: dict[Hashable, Job] = {}
_lock = threading.Lock()


def shared(
    kind: str,
    key: Hashable,
    label: str,
    work: Callable[[Progress], T],
    *,
    needs: int = USUAL_NEEDS,
) -> T | None:
    """Return the result of work that all users share. Never use it on anything from an upload."""
    return _ask(kind, (kind, key), label, work, needs, _results)


def model(
    kind: str, key: Hashable, label: str, load: Callable[[Progress], T], *, needs: int
) -> T | None:
    """As `shared`, for something large that is released when nobody has used it for a while.

    Ask for it on each use. A session, or a fragment's arguments, would keep it in memory.
    """
    return _ask(kind, (kind, key), label, load, needs, _results, MODEL_IDLE)


def finished(kind: str, key: Hashable) -> Any:
    """Return a shared result that is already there, or `None`, and start nothing."""
    outcome = _results.get((kind, key))
    return None if isinstance(outcome, _Failure) else outcome


def private(
    slot: str, key: Hashable, label: str, work: Callable[[Progress], T], *, needs: int = USUAL_NEEDS
) -> T | None:
    """Return the result of this user's own work. A new key replaces what the slot held."""
    user = users.current()
    if slot not in user.slots or user.slots[slot][0] != key:
        forget(slot)
        user.slots[slot] = (key, object())
    token = user.slots[slot][1]
    return _ask(f"private {slot}", token, label, work, needs, user.results)


def forget(slot: str) -> None:
    """Stop this user's work in a slot, and drop its result."""
    user = users.current()
    if slot in user.slots:
        _, token = user.slots.pop(slot)
        if job := _unfinished.get(token):
            job.is_cancelled = True
        user.results.drop(token)


def in_turn(keys: Iterable[Key], ask: Callable[[Key], T | None]) -> dict[Key, T]:
    """Collect results up to the first that is not ready, so that one job runs at a time."""
    results = {}
    for key in keys:
        if (result := ask(key)) is None:
            break
        results[key] = result
    return results


def _ask(
    kind: str,
    key: Hashable,
    label: str,
    work: Callable[[Progress], T],
    needs: int,
    results: Cache,
    idle_seconds: float = RESULT_IDLE,
) -> T | None:
    job = None
    with _lock:
        outcome = _recall(results, key)
        if outcome is None:
            job = _unfinished.get(key)
            if job is None:
                job = _unfinished[key] = Job(kind, key, work, int(needs), results, idle_seconds)
                job.claim.made = _note_waiting().waiting_since
                budget().request(job.claim)
            job.wanted = time.monotonic()
    if job is not None:
        job.ended.wait(max(0.0, job.asked + GRACE - time.monotonic()))
        outcome = results.get(key) if job.ended.is_set() else None
        if outcome is None:
            st.fragment(_progress_bar, run_every=_poll_seconds(job))(job, label, time.monotonic())
            return None
    if isinstance(outcome, _Failure):
        st.error(as_sentence(outcome.message))
        return None
    st.empty()  # Holds the bar's place, so that what follows is not mounted anew.
    value: T = outcome
    return value


def _recall(results: Cache, key: Hashable) -> Any:
    outcome = results.get(key)
    if isinstance(outcome, _Failure) and time.monotonic() - outcome.time > RETRY_AFTER:
        return None
    return outcome


def _note_waiting() -> users.User:
    """Return this user, who keeps their place in line from one job to the next."""
    user, now = users.current(), time.monotonic()
    if now - user.last_waited > PATIENCE:
        user.waiting_since = now
    user.last_waited = now
    return user


def _is_first_in_line(user: users.User) -> bool:
    recently = time.monotonic() - 2 * SLOWEST_POLL
    others = [each for each in users.everybody() if each.last_waited > recently]
    return all(user.waiting_since <= other.waiting_since for other in others)


def _poll_seconds(job: Job) -> float:
    """Poll less often the more users are waiting."""
    user = users.current()
    with _lock:
        job.watchers.add(user)
        waiting = sum(len(each.watchers) for each in _unfinished.values())
    if _is_first_in_line(user):
        return FASTEST_POLL
    return min(max(waiting / POLLS_A_SECOND, FASTEST_POLL), SLOWEST_POLL)


def _progress_bar(job: Job, label: str, drawn: float) -> None:
    # The first call is part of the page's run, which must not be cut short.
    is_poll = time.monotonic() - drawn > FASTEST_POLL / 2
    # A page may need a chain of jobs. If everybody's earlier results could be dropped for
    # somebody's next job, nobody would finish.
    if _is_first_in_line(user := _note_waiting()):
        user.results.renew()
    if is_poll and job.ended.is_set():
        st.rerun()
    job.wanted = time.monotonic()
    st.progress(job.fraction, _status(job.claim, label))


def _status(claim: Claim, label: str) -> str:
    ahead = budget().ahead_of(claim)
    if ahead is None:
        return label
    reason = "waiting for memory to come free" if claim.short_of_memory else "waiting its turn"
    return f"{label}: {reason} ({ahead} ahead)" if ahead else f"{label}: {reason}"
