"""Results that can be rebuilt. They are counted in bytes, and dropped when memory is needed."""

import math
import sys
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np

from knn_core.datasets import mnist
from knn_explorer.server.memory import MB

P = ParamSpec("P")
T = TypeVar("T")

# A new result is safe for this many seconds, which is longer than its users take to poll for it.
NEW_FOR = 4.0


@dataclass(eq=False)
class _Entry:
    value: Any
    size: int
    build_seconds: float
    idle_seconds: float
    made: float
    used: float

    def waste(self, now: float) -> float:
        """Large, long unused and quick to rebuild: the highest of these is dropped first."""
        return self.size * (now - self.used + 1) / (self.build_seconds + 0.01)


_lock = threading.RLock()
_caches: "weakref.WeakSet[Cache]" = weakref.WeakSet()


class Cache:
    """Values by key. Past `most` bytes, those that were used longest ago are dropped."""

    def __init__(self, most: float = math.inf):
        self.most = most
        self.size = 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        # A dropped value that somebody still holds is found here, and is not built a second time.
        self._alive: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
        with _lock:
            _caches.add(self)

    def get(self, key: Hashable) -> Any:
        """Return the value, or `None` if there is none."""
        with _lock:
            entry = self._entries.get(key)
            if entry is None:
                return self._alive.get(key)
            entry.used = time.monotonic()
            self._entries.move_to_end(key)
            return entry.value

    def put(
        self, key: Hashable, value: object, build_seconds: float, idle_seconds: float = math.inf
    ) -> None:
        """Keep a value, until memory is needed or nobody has asked for it in `idle_seconds`."""
        size, now = size_of((key, value)), time.monotonic()
        with _lock:
            self.drop(key)
            self._entries[key] = _Entry(value, size, build_seconds, idle_seconds, now, now)
            self.size += size
            with suppress(TypeError):  # Tuples, lists and numbers have no weak references.
                self._alive[key] = value
            while self.size > self.most and len(self._entries) > 1:
                self.drop(next(iter(self._entries)))

    def renew(self) -> None:
        """Make every value count as new, and so as safe for `NEW_FOR` seconds."""
        with _lock:
            for entry in self._entries.values():
                entry.made = entry.used = time.monotonic()

    def drop(self, key: Hashable) -> None:
        """Forget a value, if it is there."""
        with _lock:
            if entry := self._entries.pop(key, None):
                self.size -= entry.size


def cached(
    megabytes: float = 8, idle_seconds: float = math.inf
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Decorate a quick function as `lru_cache` does, with a limit in megabytes for all users.

    If a class asks for the same value at once, one thread builds it and the others wait.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        results = Cache(megabytes * MB)
        builders: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()

        @wraps(function)
        def lookup(*args: P.args, **kwargs: P.kwargs) -> T:
            key = (args, tuple(kwargs.items()))
            value: T | None = results.get(key)
            if value is not None:
                return value
            with _lock:
                building = builders.setdefault(key, threading.Lock())
            with building:
                if (value := results.get(key)) is None:
                    started = time.monotonic()
                    value = function(*args, **kwargs)
                    results.put(key, value, time.monotonic() - started, idle_seconds)
                return value

        return lookup

    return decorate


def total_size() -> int:
    """Return the bytes in all caches."""
    with _lock:
        return sum(cache.size for cache in _caches)


def drop_idle() -> int:
    """Drop what has not been asked for in its time, and return the bytes."""
    now, dropped = time.monotonic(), 0
    with _lock:
        for cache, key, entry in _all_entries():
            if now - entry.used > entry.idle_seconds:
                cache.drop(key)
                dropped += entry.size
    return dropped


def drop_some(size: int, unused_for: float = 0.0) -> int:
    """Drop about `size` bytes that nobody used in `unused_for` seconds, and return the bytes."""
    now, dropped = time.monotonic(), 0
    with _lock:
        for cache, key, entry in sorted(_all_entries(), key=lambda found: -found[2].waste(now)):
            if dropped >= size:
                break
            if now - entry.made >= NEW_FOR and now - entry.used >= unused_for:
                cache.drop(key)
                dropped += entry.size
    return dropped


def _all_entries() -> list[tuple[Cache, Hashable, _Entry]]:
    return [(cache, key, entry) for cache in _caches for key, entry in cache._entries.items()]


def size_of(value: object) -> int:
    """Return the bytes of a value and of all that it holds. Views of one array count it once.

    >>> image = np.zeros(1000, np.uint8)
    >>> size_of({"whole": image, "half": image[:500]}) // 1000
    1
    """
    total, seen, todo = 0, _always_in_memory(), [value]
    while todo:
        item = todo.pop()
        if id(item) in seen or isinstance(item, type | FunctionType | ModuleType):
            continue
        seen.add(id(item))
        total += sys.getsizeof(item)
        todo.extend(_parts(item))
    return total


def _always_in_memory() -> set[int]:
    """Return the ids of MNIST's arrays. Models hold them, and dropping a model frees none."""
    if not mnist.is_loaded():
        return set()
    arrays = [array for half in mnist.shared_mnist() for array in half]
    return {id(array if array.base is None else array.base) for array in arrays}


def _parts(item: Any) -> list[object]:
    """Return what an object holds, beyond what `sys.getsizeof` counts."""
    if isinstance(item, np.ndarray):
        return [item.base, *item.flat] if item.dtype == object else [item.base]
    if isinstance(item, dict):
        return [*item, *item.values()]
    if isinstance(item, tuple | list | set | frozenset):
        return list(item)
    if hasattr(item, "memory_usage"):  # The objects of pandas report their whole size.
        return []
    return list(getattr(item, "__dict__", {}).values())
