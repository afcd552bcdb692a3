"""Scores of predictions, for every k and vote threshold at once.

Only counts and scores are kept, so moving k or the threshold needs no search and little memory.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from knn_core.arrays import Array, Floats, Ints
from knn_core.evaluation import confusion

ACCURACY, BALANCED, F1 = "accuracy", "balanced accuracy", "F1"
MAE, RMSE, R2 = "mean absolute error", "root mean squared error", "R²"
CLASS_MEASURES = (ACCURACY, BALANCED, F1)
AMOUNT_MEASURES = (MAE, RMSE)

THRESHOLDS = tuple(range(5, 100, 5))
"""In percent. The positive class is predicted where its share of the vote is above one."""

MAJORITY = 50
"""The threshold that stands for the plain vote, in which a tie goes to the lower label."""

_UNEVEN = 4  # Past 80 to 20, never predicting the smaller class already looks like a good score.
_MAX_DOTS = 500  # More would only fill a small chart.
_MAX_ROC_POINTS = 101


@dataclass(frozen=True, eq=False)
class Roc:
    """The share of positives that are found, against that of false alarms, and the area below."""

    false_alarms: Floats
    recalls: Floats
    area: float


@dataclass(frozen=True, eq=False)
class Outcome:
    """How some rows were predicted at k = 1, 2, 3, ... Only test rows have more than `scores`.

    Attributes:
        scores: For each measure, shape (thresholds, k). Errors are negative, so higher is better.
            There is one threshold, unless there are two classes.
        matrices: Confusion matrices, shape (thresholds, k, classes, classes).
        rocs: For two classes that both occur, the curve at each k.
        dots: In a regression, some rows' targets, and then their predictions at each k.
        first_tie: The smallest k at which the order of equally distant rows may matter.
    """

    scores: dict[str, Floats]
    matrices: Array | None = None
    rocs: list[Roc] = field(default_factory=list)
    dots: Floats | None = None
    first_tie: int = 1


def propose_measure(y: Array, regression: bool) -> str:
    """Return the score that suits the training targets: balanced accuracy for uneven classes."""
    if regression:
        return MAE
    sizes = np.unique(y, return_counts=True)[1]
    return BALANCED if sizes.max() > _UNEVEN * sizes.min() else ACCURACY


def propose_positive(y: Ints) -> int:
    """Return which of two classes is looked for: the rare one, or else the higher label."""
    lower, higher = np.bincount(y, minlength=2)
    return 0 if higher > 1.5 * lower else 1


def class_outcome(tallies: Iterable[Floats], truth: Ints, positive: int, whole: bool) -> Outcome:
    """Score the tallies of each k, of shape (rows, classes). `whole` keeps more than scores."""
    scores, matrices, rocs = [], [], []
    for tally in tallies:
        n_classes = tally.shape[1]
        at_k = confusion(truth, tally.argmax(axis=1), n_classes)[None]
        if n_classes == 2:
            shares = tally[:, positive] / tally.sum(axis=1)
            at_k = _threshold_matrices(shares, truth, positive, majority=at_k[0])
            if whole and np.ptp(truth):
                rocs.append(_roc(shares, truth == positive))
        scores.append(_matrix_scores(at_k, positive))
        if whole:
            matrices.append(at_k.astype(np.int32))
    by_measure = {name: np.stack([at_k[name] for at_k in scores], 1) for name in CLASS_MEASURES}
    return Outcome(by_measure, np.stack(matrices, axis=1) if whole else None, rocs)


def amount_outcome(predicted: Floats, truth: Floats, whole: bool) -> Outcome:
    """Score predictions of shape (rows, k). R² is NaN where the truth does not vary."""
    errors = predicted - truth[:, None]
    squared = np.mean(errors**2, axis=0, keepdims=True)
    scores = {
        MAE: -np.mean(np.abs(errors), axis=0, keepdims=True),
        RMSE: -np.sqrt(squared),
        R2: 1 - squared / (truth.var() if np.ptp(truth) else np.nan),
    }
    step = -(-len(truth) // _MAX_DOTS)
    return Outcome(scores, dots=np.vstack([truth[::step], predicted[::step].T]) if whole else None)


def class_scores(matrix: Ints, names: list[str]) -> pd.DataFrame:
    """Return each class's rows, precision, recall and F1. A score that would be 0/0 is NaN."""
    precision, recall, f1 = class_rates(matrix)
    rows = matrix.sum(axis=1)
    return pd.DataFrame(
        {"class": names, "rows": rows, "precision": precision, "recall": recall, "F1": f1}
    )


def class_rates(matrices: Array) -> tuple[Floats, Floats, Floats]:
    """Return the precision, recall and F1 of each class of one or more confusion matrices."""
    right = matrices.diagonal(axis1=-2, axis2=-1)
    actual, claimed = matrices.sum(axis=-1), matrices.sum(axis=-2)
    with np.errstate(invalid="ignore"):
        return right / claimed, right / actual, 2 * right / (actual + claimed)


def _matrix_scores(matrices: Ints, positive: int) -> dict[str, Floats]:
    _, recall, f1 = class_rates(matrices)
    two_classes = matrices.shape[-1] == 2
    return {
        ACCURACY: matrices.trace(axis1=1, axis2=2) / matrices[0].sum(),
        BALANCED: recall[:, ~np.isnan(recall[0])].mean(axis=1),
        F1: np.nan_to_num(f1[:, positive]) if two_classes else np.nanmean(f1, axis=1),
    }


def _threshold_matrices(shares: Floats, truth: Ints, positive: int, majority: Ints) -> Ints:
    passed = np.searchsorted(np.array(THRESHOLDS) / 100, shares)  # How many each share is above.
    levels = len(THRESHOLDS) + 1
    counts = np.bincount(passed * 2 + truth, minlength=2 * levels).reshape(levels, 2)
    at_or_below = counts.cumsum(axis=0)
    matrices = np.empty((len(THRESHOLDS), 2, 2), dtype=np.intp)
    matrices[:, :, 1 - positive] = at_or_below[:-1]
    matrices[:, :, positive] = at_or_below[-1] - at_or_below[:-1]
    matrices[THRESHOLDS.index(MAJORITY)] = majority
    return matrices


def _roc(shares: Floats, is_positive: Array) -> Roc:
    levels, level_of = np.unique(-shares, return_inverse=True)
    false_alarms, recalls = (
        np.r_[0, np.bincount(level_of[rows], minlength=len(levels)).cumsum()] / rows.sum()
        for rows in (~is_positive, is_positive)
    )
    kept = np.unique(np.linspace(0, len(levels), _MAX_ROC_POINTS).round().astype(np.intp))
    return Roc(false_alarms[kept], recalls[kept], float(np.trapezoid(recalls, false_alarms)))
