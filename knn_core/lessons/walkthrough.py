"""The textbook functions, stopped at each line that matters."""

import ast
import inspect
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from knn_core import basics
from knn_core.arrays import Floats
from knn_core.explanation import Explanation
from knn_core.lessons import variants
from knn_core.metrics import Metric
from knn_core.neighbors import Neighbors
from knn_core.plane.scene import Scene

STEPS = ("start", "one distance", "all distances", "sort", "keep", "vote")
_SHOWN = 6  # Values of a long list.
_CHECKS = ("as_rows(", "as_labels(", "check_k(", "_as_points(")  # A line that only checks input.
_DISTANCES: dict[str, Callable[..., float]] = {
    "euclidean": basics.distance,
    "manhattan": variants.manhattan,
    "chebyshev": variants.chebyshev,
    "minkowski": variants.minkowski,
    "cosine": variants.cosine,
}
# A point this far from the query, as a share of the window's height, is clear of the marker.
_CLEAR_OF_MARKER = 0.12


class Listing(NamedTuple):
    """Source lines, and the number of the one that runs at each of `STEPS`."""

    lines: tuple[str, ...]
    running: tuple[int, ...]


@lru_cache(maxsize=16)
def source_of(metric: Metric, weighted: bool) -> Listing:
    """Return the real source of the algorithm, without docstrings, annotations and checks."""
    predict = _bare(variants.weighted_predict if weighted else basics.knn_predict, "knn_predict")
    find = _bare(basics.find_nearest_neighbors, "find_nearest_neighbors")
    measure = _bare(_DISTANCES[metric.name], "distance")
    measure[0] = measure[0].replace("power=3", f"power={metric.p:g}")
    lines = (*predict, "", *find, "", *measure)
    start_of_find = len(predict) + 1
    measuring, sorting, keeping = range(start_of_find + 1, start_of_find + len(find))
    return Listing(lines, (1, len(lines) - 1, measuring, sorting, keeping, len(predict) - 1))


def example_row(scene: Scene, query: Floats, ranked: Neighbors) -> int:
    """Return the row whose distance is worked out: the nearest that the eye can follow."""
    rows = ranked.indices[0]
    gaps = np.hypot(*(scene.points[rows] - query).T)
    is_clear = gaps >= _CLEAR_OF_MARKER * (scene.bounds.top - scene.bounds.bottom)
    return int(rows[is_clear.argmax()])


def worked_out(p: Floats, q: Floats, metric: Metric) -> str:
    """Write the distance between two points as a sum that can be checked by hand.

    >>> from knn_core.metrics import EUCLIDEAN
    >>> worked_out(np.array([2.5, 2.7]), np.array([2, 3]), EUCLIDEAN)
    '√(0.5² + 0.3²) = 0.583'
    """
    across, up = (number(gap) for gap in np.abs(p - q))
    lengths = np.hypot(*p), np.hypot(*q)
    match metric.name:
        case "euclidean":
            formula = f"√({across}² + {up}²)"
        case "manhattan":
            formula = f"{across} + {up}"
        case "chebyshev":
            formula = f"max({across}, {up})"
        case "minkowski":
            formula = f"({across}^{metric.p:g} + {up}^{metric.p:g})^(1/{metric.p:g})"
        case _ if 0 in lengths:
            formula = "the distance to a zero vector"
        case _:
            formula = f"1 - {number(float(p @ q))} / ({number(lengths[0])} × {number(lengths[1])})"
    return f"{formula} = {number(metric.between_rows(p, q))}"


def values_at(
    step: str,
    scene: Scene,
    query: Floats,
    metric: Metric,
    ranked: Neighbors,
    explanation: Explanation,
) -> str:
    """Show what the running line has computed. `ranked` is a one-query table of all points."""
    (distances,), (order,) = ranked
    match step:
        case "start":
            k = len(explanation.neighbors)
            return f"p = {_point(query)}\nk = {k}\nlen(points) = {len(scene)}"
        case "one distance":
            q = scene.points[example_row(scene, query, ranked)]
            given = f"p = {_point(query)}, q = {_point(q)}"
            if metric.name != "cosine":
                given += f"\np - q = {_point(query - q)}"
            return f"{given}\n{worked_out(query, q, metric)}"
        case "all distances":
            return f"distances = {_listed(distances[np.argsort(order)])}"
        case "sort":
            return f"order = {_listed(order)}\ntheir distances: {_listed(distances)}"
        case "keep":
            return f"order[:k] = {_listed(explanation.neighbors)}"
        case _:
            return _vote(explanation)


def number(value: float) -> str:
    """Write a number with the three decimals that coordinates have, and no trailing zeros."""
    return f"{round(float(value), 3) + 0:g}"


def _vote(explanation: Explanation) -> str:
    lines = [f"outcomes[nearest] = {_listed(explanation.labels)}"]
    if (explanation.weights != 1).any():
        rule = "exact matches only" if explanation.distances[0] == 0 else "1 / distance"
        lines.append(f"weights, {rule}: {_listed(explanation.weights)}")
    totals = ", ".join(f"{name}: {number(total)}" for name, total in explanation.tally.items())
    outcome = "a tie, and the tie rule gives" if explanation.tied else "returns"
    return "\n".join([*lines, f"{totals}; {outcome} {explanation.prediction}"])


def _bare(function: Callable[..., Any], name: str) -> list[str]:
    """Return a function's lines under `name`. Those of its body are word for word."""
    source = inspect.getsource(function)
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    for argument in definition.args.args:
        argument.annotation = None
    after_docstring = source.splitlines()[definition.body[0].end_lineno :]
    body = [line for line in after_docstring if not any(check in line for check in _CHECKS)]
    return [f"def {name}({ast.unparse(definition.args)}):", *body]


def _point(place: Floats) -> str:
    return f"({number(place[0])}, {number(place[1])})"


def _listed(values: Iterable[Any]) -> str:
    first = list(islice(values, _SHOWN + 1))
    texts = [value if isinstance(value, str) else number(value) for value in first[:_SHOWN]]
    if len(first) > _SHOWN:
        texts.append("...")
    return f"[{', '.join(texts)}]"
