"""One line of text that can follow a drag of k."""

from collections.abc import Mapping

from knn_explorer.ui.components import bridge


def headline(key: str, k: int, lines_by_k: Mapping[int, tuple[str, str]]) -> None:
    """Draw the line for `k`. Each line has a lead, which is bold, and the rest."""
    answers = {each: {"lead": lead, "rest": rest} for each, (lead, rest) in lines_by_k.items()}
    bridge.mount("headline", key, answers[k], bridge.Ahead("k", answers))
