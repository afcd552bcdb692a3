"""The array types that the package speaks, and the checks that guard them."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

Progress = Callable[[float], None]
"""Hears the share of the work that is done, from 0 to 1. It cancels the work by raising."""


def as_rows(values: ArrayLike, name: str, width: int | None = None) -> Array:
    """Return `values` as a 2D array of finite numbers, keeping its numeric type."""
    rows = np.asarray(values)
    if rows.dtype.kind == "O":
        rows = rows.astype(np.float64)
    if rows.dtype.kind not in "buif":
        raise ValueError(f"{name} must hold real numbers, got dtype {rows.dtype}.")
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"{name} must have at least one row and column, got shape {rows.shape}.")
    if width is not None and rows.shape[1] != width:
        raise ValueError(f"{name} has {rows.shape[1]} columns, but {width} were expected.")
    if rows.dtype.kind == "f" and not (np.isfinite(rows.min()) and np.isfinite(rows.max())):
        row, column = np.argwhere(~np.isfinite(rows))[0]
        found = "NaN" if np.isnan(rows[row, column]) else "infinity"
        raise ValueError(f"{name} contains {found} at row {row}, column {column}.")
    return rows


def as_labels(values: ArrayLike, name: str, count: int) -> Array:
    """Return `values` as a 1D array with one label for each of `count` rows."""
    labels = np.asarray(values)
    if labels.shape != (count,):
        raise ValueError(f"{name} must hold {count} labels, one a row, got shape {labels.shape}.")
    if (labels != labels).any():
        raise ValueError(f"{name} contains NaN at row {np.argmax(labels != labels)}.")
    return labels


def check_k(k: object, available: int | None = None, name: str = "k") -> None:
    """Refuse a number of neighbors that is not a whole number from 1 to `available`."""
    if isinstance(k, bool) or not isinstance(k, Integral) or int(k) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, got {k!r}.")
    if available is not None and int(k) > available:
        raise ValueError(f"{name}={k} is more than the {available} rows that can be neighbors.")


def part_of(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """Report one step of a longer job as the stretch from `start` to `stop` of `progress`."""
    if progress is None:
        return None
    return lambda done: progress(start + (stop - start) * done)
