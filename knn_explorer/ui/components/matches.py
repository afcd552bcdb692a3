"""The nearest sentences, with the words that matched marked."""

from collections.abc import Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge
from knn_explorer.ui.palette import Style


class Match(NamedTuple):
    """One neighbor. Every second of its `pieces` is marked."""

    pieces: list[str]
    style: Style | None
    distance: str


def matches(key: str, found: Sequence[Match], label: str) -> None:
    """Draw a numbered list, nearest first."""
    bridge.mount("matches", key, {"matches": [match._asdict() for match in found], "label": label})
