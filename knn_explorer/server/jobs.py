"""Slow work, kept off the page's thread: it runs once, shows progress and stops if unwanted.

A page asks for a result with `shared` or `private`. Until the result is ready it gets `None`
and a progress bar in its place, and goes on drawing. When the page has been drawn,
`wait_for_pending` moves the bars and runs the page again. Ask from outside any fragment.
"""

import logging
import os
import sys
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Progress
from knn_explorer.server import memory
from knn_explorer.state.session import session_value
from knn_explorer.ui.text import as_sentence

T = TypeVar("T")
Key = TypeVar("Key")

GRACE = 0.15  # Seconds to wait before showing a bar, so that quick work never flickers.
PATIENCE = 5.0  # Seconds that work goes on after the last user stopped waiting for it.
RETRY_AFTER = 20.0  # Seconds that a failure is remembered, so a class does not repeat it.


def _yield_to_clicks() -> None:
    if sys.platform == "linux":  # Elsewhere a priority applies to the whole process.
        os.nice(5)


@cache
def _lane(kind: str) -> ThreadPoolExecutor:
    """Give each kind of work its own two threads, so that a slow kind holds up no other."""
    return ThreadPoolExecutor(2, kind, _yield_to_clicks)


_shelves: defaultdict[str, OrderedDict[Hashable, "Job[Any]"]] = defaultdict(OrderedDict)
_lock = threading.Lock()


class AbandonedError(Exception):
    """Raised inside work that nobody is waiting for any more."""


class Job(Generic[T]):
    """One run of `work(progress)`. It ends with a value, a message, or neither if abandoned."""

    def __init__(self, key: Hashable, work: Callable[[Progress], T], lane: ThreadPoolExecutor):
        self.key = key
        self.fraction = 0.0
        self.value: T | None = None
        self.failure: str | None = None
        self.started = self.wanted = self._ended = time.monotonic()
        self.future: Future[None] = lane.submit(self._run, work)

    @property
    def spent(self) -> bool:
        """Whether asking again should start the work anew."""
        if not self.future.done() or self.value is not None:
            return False
        return self.failure is None or time.monotonic() - self._ended > RETRY_AFTER

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._report(0.0)
            self.value = work(self._report)
        except AbandonedError:
            pass
        except (ValueError, OSError) as error:
            self.failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            self.failure = "This could not be computed. The server's log has the cause."
        self._ended = time.monotonic()
        if self._ended - self.started > GRACE:
            memory.give_back()

    def _report(self, fraction: float) -> None:
        if time.monotonic() - self.wanted > PATIENCE:
            raise AbandonedError
        self.fraction = min(max(fraction, 0.0), 1.0)


def shared(
    shelf: str, key: Hashable, label: str, work: Callable[[Progress], T], keep: int = 8
) -> T | None:
    """Return the result of work that all users share. A shelf keeps its `keep` latest results.

    Never use it for anything made from an upload.
    """
    with _lock:
        jobs = _shelves[shelf]
        if key not in jobs or jobs[key].spent:
            jobs[key] = Job(key, work, _lane(shelf))
        jobs.move_to_end(key)
        job: Job[T] = jobs[key]
        for old in [other for other in jobs if jobs[other].future.done()][:-keep]:
            del jobs[old]
    return _outcome(job, label)


def finished(shelf: str, key: Hashable) -> Any:
    """Return a shared result that is already there, or `None`, and start nothing."""
    with _lock:
        job = _shelves[shelf].get(key)
        if job is None:
            return None
        _shelves[shelf].move_to_end(key)
        return job.value


def private(slot: str, key: Hashable, label: str, work: Callable[[Progress], T]) -> T | None:
    """Return the result of this user's own work. A new key replaces what the slot held."""
    jobs: dict[str, Job[T]] = session_value("jobs", dict)
    if slot in jobs and jobs[slot].key != key:
        jobs.pop(slot).wanted = float("-inf")
    if slot not in jobs or jobs[slot].spent:
        jobs[slot] = Job(key, work, _lane(f"private {slot}"))
    return _outcome(jobs[slot], label)


def in_turn(keys: Iterable[Key], ask: Callable[[Key], T | None]) -> dict[Key, T]:
    """Collect results up to the first that is not ready, so that one job runs at a time."""
    results = {}
    for key in keys:
        if (result := ask(key)) is None:
            break
        results[key] = result
    return results


def forget_pending() -> None:
    """Start a run with nothing to wait for."""
    _pending().clear()


def wait_for_pending() -> None:
    """Move this run's progress bars, and run the page again as soon as a job ends."""
    pending = _pending()
    if not pending:
        return
    while not wait([job.future for job, _, _ in pending], 0.25, FIRST_COMPLETED).done:
        for job, bar, label in pending:
            job.wanted = time.monotonic()
            bar.progress(job.fraction, label)  # Streamlit ends the run here if the user left.
    st.rerun()


def _pending() -> list[tuple[Job[Any], DeltaGenerator, str]]:
    return session_value("pending", list)


def _outcome(job: Job[T], label: str) -> T | None:
    job.wanted = time.monotonic()
    wait([job.future], max(0.0, job.started + GRACE - job.wanted))
    if not job.future.done() or job.spent:
        if all(job is not other for other, _, _ in _pending()):
            _pending().append((job, st.progress(job.fraction, label), label))
        return None
    if job.failure is None:
        st.empty()  # Holds the bar's place, so that what follows is not mounted anew.
    else:
        st.error(as_sentence(job.failure))
    return job.value
