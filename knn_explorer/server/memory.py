"""How much memory this process may use and does use, and how freed memory gets back."""

import ctypes
import mmap
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow

from knn_core.datasets import mnist

MB = 1_000_000
LIMIT_VARIABLE = "KNN_EXPLORER_MEMORY_MB"
MACHINE_SHARE = 0.5  # A teacher's laptop also runs a browser and slides.
CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")

_PROCESS = psutil.Process()
_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From glibc's malloc.h.
_LARGE_LIBRARY = 500_000  # Bytes in memory. Smaller ones add up to little, and some get unloaded.
# Measured on Linux. Numba loads the second when it first runs compiled code.
_LOADED_ON_USE = {"sklearn": 110 * MB, "numba": 55 * MB, "numba.np.linalg": 65 * MB}


def limit() -> int:
    """Return the bytes that this process may use.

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
    """Return the bytes that this process holds now. All of its work is done on threads."""
    return int(_PROCESS.memory_info().rss)


def tune_allocator() -> None:
    """Keep glibc from holding on to freed memory.

    Left alone, it gives each thread a pool of its own, and keeps freed arrays of up to 32 MB.
    Arrow, which holds the text of tables, would keep yet another pool.
    """
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    if _LIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 2)
        _LIBC.mallopt(_M_MMAP_THRESHOLD, 4 * MB)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 8 * MB)  # Twice that, as glibc itself would choose.


def give_back() -> None:
    """Return freed memory to the system."""
    if _LIBC:
        _LIBC.malloc_trim(0)


def release_library_code() -> None:
    """Let go of the pages of compiled libraries, much of which ran only while they loaded.

    The system does the same when memory runs out, and reads a page back when it is next used.
    Only pages that are read-only and equal to their file are touched.
    """
    if not _LIBC:
        return
    for part in _PROCESS.memory_maps(grouped=False):
        is_clean = "w" not in part.perms and part.anonymous == 0 and part.swap == 0
        if is_clean and ".so" in part.path and part.rss > _LARGE_LIBRARY:
            start, end = (int(address, 16) for address in part.addr.split("-"))
            _LIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


def not_yet_loaded() -> int:
    """Return the bytes of what any page may load at any moment, with no claim, and then keeps."""
    libraries = sum(size for module, size in _LOADED_ON_USE.items() if module not in sys.modules)
    return libraries + (0 if mnist.is_loaded() else mnist.BYTES)
