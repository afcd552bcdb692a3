"""What the scripts about a 2D scene begin with. They need only NumPy and scikit-learn."""

from collections.abc import Mapping
from textwrap import dedent

from knn_core.metrics import Metric
from knn_core.plane.index import DECIMALS
from knn_core.voting import VoteRule
from knn_explorer.ui.show_code import script

_IMPORTS = """
    import numpy as np
    from sklearn.metrics import pairwise_distances
"""
_SEARCH = f'''
    def nearest_first(query, points):
        """Return all the distances in order, and their rows. Equal ones go to the lower row."""
        distances = pairwise_distances([query], points, **METRIC)[0]
        rows = np.argsort(distances)
        # Distances that are equal on paper can differ in a float's last digits.
        is_farther = np.diff(distances[rows], prepend=-1) > 1e-{DECIMALS}
        rank = np.cumsum(is_farther) - 1
        return distances[rows][is_farther][rank].round({DECIMALS}), rows[np.lexsort((rows, rank))]
'''
_WEIGHTS = {
    "uniform": "np.ones(len(rows))",
    "distance": "1 / distances if distances[0] > 0 else distances == 0  # Exact matches take all.",
}
_VOTE = '''
    def predict_at_every_k(query, points, labels):
        """Return the class that wins the vote at k = 1, 2, 3, ..."""
        distances, rows = nearest_first(query, points)
        votes = labels[rows]
        weights = {weights}
        tallies = np.cumsum(np.eye(labels.max() + 1)[votes] * weights[:, None], axis=0)
        leads = tallies == tallies.max(axis=1, keepdims=True)
        winners = leads.argmax(axis=1)  # The first that leads: the lowest label.{ties}
        return winners
'''
_EACH_TIE = """
        for last in np.flatnonzero(leads.sum(axis=1) > 1):  # The ties, at k = last + 1.
            """
_TIES = {
    "lowest": "",
    "nearest": _EACH_TIE + "winners[last] = next(vote for vote in votes if leads[last, vote])",
    "shrink": _EACH_TIE + "winners[last] = winners[last - 1]  # The winner at a smaller k.",
    "random": _EACH_TIE
    + """draw = scramble(scramble(rows[: last + 1]).sum(keepdims=True) + np.uint64(SEED))
            leaders = np.flatnonzero(leads[last])
            winners[last] = leaders[int(draw[0]) % len(leaders)]""",
}
_SCRAMBLE = '''
    def scramble(numbers):
        """Hash whole numbers (SplitMix64), so that a draw depends on who the neighbors are."""
        bits = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        return bits ^ (bits >> np.uint64(31))
'''


def scene_script(
    purpose: str, metric: Metric, rule: VoteRule, values: Mapping[str, object], body: str
) -> str:
    """Return a script, as `show_code.script` does, whose `body` may call two functions.

    They are `nearest_first(query, points)` and `predict_at_every_k(query, points, labels)`.
    """
    options: dict[str, object] = {"metric": metric.name}
    # scikit-learn's "euclidean" takes a shortcut that loses half of the digits near zero.
    if metric.name in ("euclidean", "minkowski"):
        options = {"metric": "minkowski", "p": metric.p}
    constants: dict[str, object] = {"METRIC": options}
    parts = [_SEARCH, _VOTE.format(weights=_WEIGHTS[str(rule.weights)], ties=_TIES[rule.ties])]
    if rule.ties == "random":
        constants["SEED"] = rule.seed
        parts.append(_SCRAMBLE)
    code = "\n\n\n".join(dedent(part).strip() for part in [*parts, body])
    return script(purpose, _IMPORTS, {**constants, **values}, code)
