"""Keeps the server small. glibc holds on to freed memory, in a separate pool for each thread."""

import ctypes
import platform

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_pools() -> None:
    """Let threads reuse what others have freed. It works only before many threads have run."""
    if _LIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def give_back() -> None:
    """Return freed memory to the system."""
    if _LIBC:
        _LIBC.malloc_trim(0)
