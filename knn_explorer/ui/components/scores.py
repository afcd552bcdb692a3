"""A table of scores, whose rows can be chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge


class Score(NamedTuple):
    """One cell. Its `effect` is "helps", "harms" or empty."""

    text: str
    effect: str = ""


class Row(NamedTuple):
    """A row's title, the `value` that a click on it reports, and its cells."""

    value: str
    title: str
    scores: Sequence[Score]


def clicked_row(key: str) -> str | None:
    """Return the value of a row that was just clicked."""
    message = bridge.receive(key)
    return None if message is None else str(message["value"])


def score_table(
    key: str, label: str, heads: Sequence[str], rows: Sequence[Row], selected: str, is_locked: bool
) -> None:
    """Draw the table. Unless it `is_locked`, each row is a button."""
    data = {"label": label, "heads": heads, "rows": rows, "selected": selected, "locked": is_locked}
    bridge.mount("scores", key, data)
