"""How much memory this process may use and does use, and how freed memory gets back."""

import ctypes
import os
import platform
from contextlib import suppress
from pathlib import Path

import psutil

MB = 1_000_000
LIMIT_VARIABLE = "KNN_EXPLORER_MEMORY_MB"
MACHINE_SHARE = 0.5  # A teacher's laptop also runs a browser and slides.
CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # From glibc's malloc.h.


def limit() -> int:
    """Return the bytes that this process and its workers may use.

    That is the smaller of the container's limit and `KNN_EXPLORER_MEMORY_MB`. With neither, it
    is a share of the machine.
    """
    machine = psutil.virtual_memory().total
    # A control group with no limit may report a huge number.
    limits = [size for size in _container_limits() if size < machine]
    if setting := os.environ.get(LIMIT_VARIABLE, "").strip():
        if not setting.isdecimal() or int(setting) == 0:
            raise ValueError(
                f"{LIMIT_VARIABLE} must be a whole number of megabytes, such as 690, "
                f"and is {setting!r}."
            )
        limits.append(int(setting) * MB)
    return min(limits, default=int(machine * MACHINE_SHARE))


def _container_limits() -> list[int]:
    """Return the limits of this process's control group and of those above it, on Linux."""
    if not OWN_CGROUPS.exists():
        return []
    limits = []
    for line in OWN_CGROUPS.read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers == "":
            root, file = CGROUP_ROOT, "memory.max"
        elif controllers == "memory":
            root, file = CGROUP_ROOT / "memory", "memory.limit_in_bytes"
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in group, *group.parents:
            with suppress(OSError, ValueError):  # No such file, or the word "max".
                limits.append(int((root / folder / file).read_text()))
    return limits


def resident() -> int:
    """Return the bytes that this process and its workers hold now."""
    process = psutil.Process()
    total = process.memory_info().rss
    for worker in process.children(recursive=True):
        with suppress(psutil.Error):  # It has just ended.
            total += worker.memory_info().rss
    return total


def tune_allocator() -> None:
    """Keep glibc from holding on to freed memory. This works only before many threads have run.

    Left alone, it gives each thread a pool of its own, and keeps freed arrays of up to 32 MB.
    """
    if _LIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 2)
        _LIBC.mallopt(_M_MMAP_THRESHOLD, 4 * MB)


def give_back() -> None:
    """Return freed memory to the system."""
    if _LIBC:
        _LIBC.malloc_trim(0)


def start_sweeping() -> None:
    """Set the process up."""
    from knn_explorer.server.startup import set_up

    set_up()
