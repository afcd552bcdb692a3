"""Keeps matrix products on the calling thread.

BLAS's own threads wait for each other by spinning. With other work on the cores, a photo that
takes 40 ms on one thread took 2 s on two. So whole photos are shared among threads instead.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # Finding the libraries takes milliseconds.
_lock = Lock()
_limit = ExitStack()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS, which only the whole process can do, until the last caller has left."""
    global _callers
    with _lock:
        if _callers == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if _callers == 0:
                _limit.close()
