"""What the error curves say, in words."""

from collections.abc import Mapping

import numpy as np

from knn_core.evaluation import Validation
from knn_explorer.ui.components.verdict import Said
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import listed

_EQUAL = 1e-12  # Means over folds that are equal on paper differ by less.


def advice(validation: Validation, k: int, decimals: int) -> str:
    """Say whether k overfits or underfits, and which k to use."""
    errors, best = 1 - validation.mean, validation.best_k
    if k > len(errors):
        too_many = f"k = {k} is more than the {len(errors):,} points that a round trains on."
        return f"{too_many} Use k = {best}."
    error = percent(float(errors[k - 1]), decimals)
    if k == best:
        return f"Use k = {best}. Its cross-validated error, {error}, is the lowest."
    # The one-standard-error rule: a smaller gap to the best may be luck.
    standard_error = validation.spread[best - 1] / np.sqrt(max(len(validation.scores) - 1, 1))
    if errors[k - 1] <= errors[best - 1] + standard_error + _EQUAL:
        finding = "is about as good as the best"
    else:
        finding = "overfits" if k < best else "underfits"
    return f"k = {k} {finding}: its cross-validated error is {error}. Use k = {best}."


def winners(runs: Mapping[str, Validation], decimals: int) -> Said:
    """Name the runs with the lowest cross-validated error. Equal ones share the first place."""
    lowest = {name: 1 - float(run.mean.max()) for name, run in runs.items()}
    error = min(lowest.values())
    names = [name for name in runs if lowest[name] <= error + _EQUAL]
    first = runs[names[0]]
    spread = percent(float(first.spread[first.best_k - 1]), decimals)
    luck = f"The error varies by {spread} from fold to fold, so a smaller lead may be luck."
    if len(names) == 1:
        text = f"The lowest cross-validated error is {percent(error, decimals)}"
        return Said(f"{text}: {names[0]}, at k = {first.best_k}.", luck)
    text = f"A tie: {len(names)} curves share the lowest error, {percent(error, decimals)}."
    tied = listed([f"“{name}” (k = {runs[name].best_k})" for name in names])
    return Said(text, f"They are {tied}. {luck}")
