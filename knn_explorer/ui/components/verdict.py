"""The verdict: one sentence, the vote as bars, and the neighbors with their distances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from knn_core.arrays import Floats
from knn_core.explanation import Explanation
from knn_core.tables.labels import amount
from knn_explorer.ui.components import bridge
from knn_explorer.ui.palette import style
from knn_explorer.ui.percent import percent
from knn_explorer.ui.text import listed

Scores = Sequence[tuple[str, str]]
"""Figures to show side by side, each a title and its value."""

_MAX_UPRIGHT = 10  # So many classes with short names, such as the digits, stand side by side.
_SHORT_NAME = 2  # Characters.
_MAX_ROWS = 50
_MAX_NAMED_ROWS = 3
_TIE_REASONS = {
    "lowest": "the lowest label",
    "nearest": "the nearest neighbor among them",
    "shrink": "the winner at a smaller k",
    "random": "a seeded draw",
}


@dataclass(frozen=True)
class EveryK:
    """The same query's verdicts at each k of `controls.reachable`, so that they follow a drag.

    Where `notes` or `scores` leave out a k, the verdict's own stay. With another `setting_key`,
    these are by that slider's values.
    """

    explanations: Mapping[Any, Explanation]
    notes: Mapping[Any, str] = field(default_factory=dict)
    scores: Mapping[Any, Scores] = field(default_factory=dict)
    setting_key: str = "k"


class Said(NamedTuple):
    """What a `statement` says at one value of a slider."""

    text: str
    note: str = ""
    prediction: str | None = None
    scores: Scores = ()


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
    points: Floats | None = None,
    scores: Scores = (),
    ahead: EveryK | None = None,
    also_ahead: EveryK | None = None,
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
        points: The training rows, if the table should give each neighbor's coordinates.
        also_ahead: The verdicts along a second slider. The table waits for the server.
    """
    titles = {label: str(name) for label, name in zip(classes, names or classes, strict=True)}
    numbers = {label: number for number, label in enumerate(classes)}
    has_short_names = all(len(title) <= _SHORT_NAME for title in titles.values())
    upright = 0 < bars < len(classes) <= _MAX_UPRIGHT and has_short_names
    shown: set[int] = set()  # A table may have thousands of classes. Only these need a style.

    def answer(each: Explanation, note: str, scores: Scores) -> dict[str, Any]:
        weighted = _is_weighted(each)
        labels = classes if upright or len(classes) <= bars else _leading(each, classes)[:bars]
        shown.update(numbers[label] for label in (*labels, each.prediction) if numbers)
        return {
            "sentence": _sentence(each, weighted, titles, ties),
            "prediction": str(each.prediction),
            "winner": numbers.get(each.prediction),
            "note": f"{note} {_equally_near(each)}".strip(),
            "bars": [(numbers[label], *_bar(each, label, weighted)) for label in labels],
            "count": len(each.neighbors),
            "scores": scores,
        }

    def along(slider: EveryK | None) -> bridge.Ahead | None:
        if slider is None:
            return None
        answers = {
            at: answer(each, slider.notes.get(at, note), slider.scores.get(at, scores))
            for at, each in slider.explanations.items()
        }
        return bridge.Ahead(slider.setting_key, answers)

    data, first, second = answer(explanation, note, scores), along(ahead), along(also_ahead)
    if table:
        others = ahead.explanations if ahead else {}
        widest = max((explanation, *others.values()), key=lambda each: len(each.neighbors))
        data["table"] = _table(widest, numbers, points)
        shown.update(numbers[label] for label in widest.labels[:_MAX_ROWS].tolist() if numbers)
    styles = {number: _style(number, titles[classes[number]]) for number in sorted(shown)}
    data |= {"styles": styles, "upright": upright, "main": main}
    bridge.mount("verdict", key, data, first, also_ahead=second)


def statement(
    key: str,
    text: str,
    note: str = "",
    main: bool = True,
    *,
    prediction: str | None = None,
    scores: Scores = (),
    ahead: tuple[str, Mapping[Any, Said]] | None = None,
) -> None:
    """Draw a verdict that is no vote: a prompt, a finding or a recommendation.

    `ahead` is the key of a slider's setting, and what to say at each of its values.
    """

    def answer(said: Said) -> dict[str, Any]:
        return {
            "sentence": said.text,
            "note": said.note,
            "prediction": said.prediction,
            "scores": said.scores,
        }

    data = {**answer(Said(text, note, prediction, scores)), "bars": [], "main": main}
    answers = None
    if ahead:
        setting_key, by_value = ahead
        answers = bridge.Ahead(setting_key, {at: answer(said) for at, said in by_value.items()})
    bridge.mount("verdict", key, data, answers)


def sentence(explanation: Explanation, names: dict[Any, str], ties: str = "lowest") -> str:
    """Say in one sentence what the neighbors decided. `names` is empty for a regression."""
    return _sentence(explanation, _is_weighted(explanation), names, ties)


def _sentence(explanation: Explanation, weighted: bool, names: dict[Any, str], ties: str) -> str:
    k = len(explanation.neighbors)
    if not names:
        mean = "weighted mean" if weighted else "mean"
        source = "nearest neighbor's value" if k == 1 else f"{mean} of the {k:,} nearest"
        return f"The prediction is {amount(explanation.prediction)}, the {source}."
    winner = names[explanation.prediction]
    _, votes = _bar(explanation, explanation.prediction, weighted)
    if explanation.tied:
        leaders = listed([names[label] for label in explanation.leaders])
        unit = "of the weight" if weighted else "vote" if votes == "1" else "votes"
        return (
            f"A tie: {leaders} have {votes} {unit} each. By {_TIE_REASONS[ties]}, it is {winner}."
        )
    if k == 1:
        reason = f"The nearest neighbor is {winner}"
    elif weighted and explanation.distances[0] == 0 and explanation.weights[-1] == 0:
        reason = "An exact match takes the whole vote"
    elif weighted:
        reason = f"{winner} has {votes} of the weight among {k:,} neighbors"
    else:
        reason = f"{votes} of {k:,} neighbors are {winner}"
    return f"{reason}, so the prediction is {winner}."


def _bar(explanation: Explanation, label: Any, weighted: bool) -> tuple[float, str]:
    """Return a class's share of the vote, and its count or percentage as text."""
    if not (votes := explanation.tally.get(label)):
        return 0, "0%" if weighted else "0"
    share = votes / sum(explanation.tally.values())
    return round(share, 4), percent(share) if weighted else f"{votes:,g}"


def _leading(explanation: Explanation, classes: Sequence[Any]) -> list[Any]:
    """Return the classes by their votes, with the winner of a tie first."""
    tally, winner = explanation.tally, explanation.prediction
    return sorted(classes, key=lambda label: (-tally.get(label, 0), label != winner))


def _table(
    explanation: Explanation, numbers: dict[Any, int], points: Floats | None
) -> dict[str, list[Any]]:
    """Return the neighbors' columns by heading. Those of a smaller k are their first rows."""
    rows, labels = explanation.neighbors[:_MAX_ROWS], explanation.labels[:_MAX_ROWS].tolist()
    columns: dict[str, list[Any]] = {"Row": rows.tolist()}
    if points is not None:
        places = [", ".join(map(amount, place)) for place in points[rows].tolist()]
        columns["Position"] = places if points.shape[1] == 1 else [f"({at})" for at in places]
    if numbers:
        columns["Label"] = [numbers[label] for label in labels]
    else:
        columns["Target"] = [amount(target) for target in labels]
    columns["Distance"] = [amount(each) for each in explanation.distances[:_MAX_ROWS].tolist()]
    if _is_weighted(explanation):
        columns["Weight"] = [amount(each) for each in explanation.weights[:_MAX_ROWS].tolist()]
    return columns


def _style(number: int, name: str) -> dict[str, object]:
    # A cross beside a 5 reads as "+5", so a number stands alone.
    return {**style(number, name), "shape": None} if name.isdigit() else {**style(number, name)}


def _is_weighted(explanation: Explanation) -> bool:
    return bool((explanation.weights != 1).any())


def _equally_near(explanation: Explanation) -> str:
    rows = explanation.equally_near.tolist()
    if not rows:
        return ""
    if len(rows) > _MAX_NAMED_ROWS:
        others = f"{len(rows):,} more rows"
    else:
        others = listed([f"row {row}" for row in rows])
    return f"As close as the last neighbor: {others}. Equal distances go to the lower row."
