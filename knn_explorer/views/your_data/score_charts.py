"""The charts of the Score tab."""

import numpy as np

from knn_core.tables import measures
from knn_core.tables.dataset import Dataset
from knn_core.tables.scoring import Result
from knn_explorer.ui.components.chart import Axis, Cursor, Series, chart
from knn_explorer.ui.palette import ACCENT, COLORS, NEUTRAL
from knn_explorer.views.your_data import wording
from knn_explorer.views.your_data.settings import K
from knn_explorer.views.your_data.study import Study

_HEIGHT, _PHONE_HEIGHT = 17, 11  # In rem. On a phone, k and the verdict still fit below.
_RIVAL_COLORS = COLORS[1], COLORS[2]


def guess_name(dataset: Dataset) -> str:
    """Name the model that ignores the features."""
    return "Always the mean" if dataset.regression else "Always the majority"


def by_k(study: Study, k: int, rivals: dict[str, Result]) -> None:
    """Draw the cross-validated score against k, with a level line for each model that has no k."""
    result, ks = study.result, range(1, study.trial.split.max_k + 1)
    mean, spread = abs(result.validation.mean), result.validation.spread
    series = [Series("kNN", ks, mean, ACCENT, band=(mean - spread, mean + spread))]
    others = {**rivals, guess_name(study.trial.dataset): study.judged(study.trial.guess)}
    colors = *_RIVAL_COLORS[: len(rivals)], NEUTRAL
    for (name, other), color in zip(others.items(), colors, strict=True):
        level = np.full(len(ks), abs(other.validation.mean[0]))
        series.append(Series(name, ks, level, color, "dash"))
    is_share = result.measure in (measures.ACCURACY, measures.BALANCED)
    chart(
        "table-curve",
        series,
        Axis("k"),
        Axis(f"{wording.capitalized(result.measure)} in the folds", percent=is_share),
        alt=f"Cross-validated {result.measure} against k.",
        height=_HEIGHT,
        phone_height=_PHONE_HEIGHT,
        marks={f"validated k = {result.k}": result.k},
        cursor=Cursor(K.key, k, {each: each for each in ks}),
    )


def roc(study: Study, k: int, rivals: dict[str, Result]) -> None:
    """Draw what each threshold finds against its false alarms, with a dot at the chosen one."""
    result, positive = study.result, study.trial.dataset.positive
    curves = {"kNN": result.test.rocs[k - 1]} | {n: r.test.rocs[0] for n, r in rivals.items()}
    series = [
        Series(f"{name}, area {curve.area:.2f}", curve.false_alarms, curve.recalls, color)
        for (name, curve), color in zip(curves.items(), (ACCENT, *_RIVAL_COLORS), strict=False)
    ]
    counts = result.matrix(k)
    called = counts[:, positive] / counts.sum(axis=1)
    series += [
        Series("", [0, 1], [0, 1], NEUTRAL, "dash"),
        Series("", [called[1 - positive]], [called[positive]], ACCENT, dots=True),
    ]
    chart(
        "table-roc",
        series,
        Axis("False positive rate", percent=True, low=0, high=1),
        Axis("True positive rate (recall)", percent=True, low=0, high=1),
        alt="The ROC curve of the test rows.",
        height=_HEIGHT,
        phone_height=_PHONE_HEIGHT,
    )


def predicted_against_actual(study: Study, k: int) -> None:
    """Draw a regression's test rows."""
    dots = study.result.test.dots
    assert dots is not None
    actual, predicted = dots[0], dots[k]
    ends = np.array([actual.min(), actual.max()])
    name = "Test rows" if len(actual) == len(study.trial.split.test) else "Some test rows"
    chart(
        "table-errors",
        [
            Series(name, actual, predicted, ACCENT, "none", dots=True),
            Series("Exactly right", ends, ends, NEUTRAL, "dash"),
        ],
        Axis("Actual"),
        Axis("Predicted"),
        alt="Predicted against actual values of the test rows.",
        height=13,
        phone_height=_PHONE_HEIGHT,
    )
