"""Compile a function with Numba, with a disk cache whose faults cost only time.

Importing this module imports Numba, so import it only on the way to work that needs it.
"""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC = {"error_model": "numpy", "fastmath": {"reassoc", "nsz"}}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. It releases the GIL, and kernels may call it.

    Sums of floats may be reordered so that they vectorize. Infinity and NaN keep their meaning,
    and division by zero gives them, as in NumPy.
    """
    compiled = numba.njit(function, nogil=True, **_ARITHMETIC)
    with suppress(RuntimeError, OSError):  # No folder is writable: compile in each process.
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a helper into the kernels that call it. It cannot allocate arrays.

    In return, the array views that it makes and passes on cost no reference counting.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_ARITHMETIC)(function))


def inlined_as_written(function: Function) -> Function:
    """Compile a helper as `inlined` does, but with its arithmetic in the order written."""
    options = {**_ARITHMETIC, "fastmath": False}
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **options)(function))


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` installs, except that a damaged file or a full disk is only a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = _digest(Path(inspect.getfile(function)).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba watches only the kernel's own file, and would miss a change in one that it calls.
        return super()._index_key(signature, codegen), self._sources


@cache
def _digest(folder: Path) -> str:
    """Fingerprint the modules beside a kernel and beside this file, which sets its options."""
    paths = {*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()
