"""The verdict: one sentence, the vote as bars, and the neighbors with their distances."""

from collections.abc import Sequence
from typing import Any

from knn_core.explanation import Explanation
from knn_explorer.ui.components import bridge
from knn_explorer.ui.palette import style
from knn_explorer.ui.text import listed

_MAX_UPRIGHT = 10  # So many classes with short names, such as the digits, stand side by side.
_MAX_ROWS = 50
_TIE_REASONS = {
    "lowest": "the lowest label",
    "nearest": "the nearest neighbor among them",
    "shrink": "the winner at a smaller k",
    "random": "a seeded draw",
}


def verdict(
    key: str,
    explanation: Explanation,
    classes: Sequence[Any] = (),
    *,
    names: Sequence[str] | None = None,
    ties: str = "lowest",
    note: str = "",
    table: bool = True,
    bars: int = 5,
    main: bool = True,
) -> None:
    """Draw an explanation.

    Args:
        classes: Every label, in the order of the class numbers. Empty for a regression.
        names: What to call the classes, if not by their labels.
        ties: The tie rule in force.
        note: A line to add under the sentence.
        table: Whether to list the neighbors.
        bars: How many rows of bars there may be. The number is fixed, so that nothing jumps.
        main: Whether this is the page's own verdict, rather than one beside it.
    """
    named = enumerate(zip(classes, names or classes, strict=True))
    styles = {label: style(number, name) for number, (label, name) in named}
    titles = {label: look["name"] for label, look in styles.items()}
    total = float(explanation.weights.sum())
    tally = explanation.tally
    leading = sorted(classes, key=lambda c: (-tally.get(c, 0), c != explanation.prediction))
    amounts = []
    upright = bars < len(classes) <= _MAX_UPRIGHT and max(map(len, titles.values())) <= 2
    for label in classes if upright or len(classes) <= bars else leading[:bars]:
        amount = tally.get(label, 0.0)
        text = f"{amount / total:.0%}" if _weighted(explanation) else f"{amount:g}"
        amounts.append((styles[label], amount / total, text))
    columns = explanation.neighbors, explanation.labels, explanation.distances, explanation.weights
    rows = [
        (row, styles.get(label) or f"{label:.4g}", f"{distance:,.4g}", f"{weight / total:.0%}")
        for row, label, distance, weight in zip(
            *(column[: _MAX_ROWS * table].tolist() for column in columns), strict=True
        )
    ]
    data = {
        "sentence": sentence(explanation, titles, ties),
        "prediction": str(explanation.prediction),
        "winner": styles.get(explanation.prediction),
        "note": " ".join(filter(None, [note, _equally_near(explanation)])),
        "bars": amounts,
        "upright": upright,
        "rows": rows,
        "more": max(0, len(explanation.neighbors) - _MAX_ROWS),
        "main": main,
    }
    bridge.mount("verdict", key, data)


def statement(key: str, text: str, note: str = "", main: bool = True) -> None:
    """Draw a verdict that is no prediction: a prompt, a finding or a recommendation."""
    data = {"sentence": text, "note": note, "bars": [], "rows": [], "main": main}
    bridge.mount("verdict", key, data)


def sentence(explanation: Explanation, names: dict[Any, str], ties: str = "lowest") -> str:
    """Say in one sentence what the neighbors decided. `names` is empty for a regression."""
    k, weighted = len(explanation.neighbors), _weighted(explanation)
    if not names:
        mean = "weighted mean" if weighted else "mean"
        source = "nearest neighbor's value" if k == 1 else f"{mean} of the {k} nearest"
        return f"The prediction is {explanation.prediction:,.4g}, the {source}."
    winner, top = names[explanation.prediction], explanation.tally[explanation.prediction]
    share = f"{top / explanation.weights.sum():.0%} of the weight"
    if explanation.tied:
        leaders = listed([names[label] for label in explanation.leaders])
        each = share if weighted else f"{top:g} vote{'s' * (top != 1)}"
        return f"A tie: {leaders} have {each} each. By {_TIE_REASONS[ties]}, it is {winner}."
    if k == 1:
        reason = f"The nearest neighbor is {winner}"
    elif weighted and explanation.distances[0] == 0 and explanation.weights[-1] == 0:
        reason = "An exact match takes the whole vote"
    elif weighted:
        reason = f"{winner} has {share} among {k} neighbors"
    else:
        reason = f"{top:g} of {k} neighbors are {winner}"
    return f"{reason}, so the prediction is {winner}."


def _weighted(explanation: Explanation) -> bool:
    return bool((explanation.weights != 1).any())


def _equally_near(explanation: Explanation) -> str:
    rows = explanation.equally_near.tolist()
    if not rows:
        return ""
    others = f"{len(rows)} more rows" if len(rows) > 3 else listed([f"row {row}" for row in rows])
    return f"As close as the last neighbor: {others}. Equal distances go to the lower row."
