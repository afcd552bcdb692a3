"""Keeps the server small. glibc holds on to freed memory, in a separate pool for each thread."""

import ctypes
import gc
import platform
import threading
import time

SWEEP_SECONDS = 30

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_sweeping = threading.Lock()  # Taken by the first caller, and never released.


def share_pools() -> None:
    """Let threads reuse what others have freed. It works only before many threads have run."""
    if _LIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def give_back() -> None:
    """Return freed memory to the system."""
    if _LIBC:
        _LIBC.malloc_trim(0)


def start_sweeping() -> None:
    """Collect garbage now and then, in place of Streamlit's collection after every run.

    An ended session is a reference cycle. Until it is collected, it keeps its uploads and files.
    """

    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            gc.collect()
            give_back()

    if _sweeping.acquire(blocking=False):
        threading.Thread(target=sweep, name="sweeper", daemon=True).start()
