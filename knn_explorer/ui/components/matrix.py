"""The confusion matrix, whose cells can be clicked."""

from collections.abc import Mapping, Sequence

from knn_core.arrays import Ints
from knn_explorer.ui.components import bridge


def clicked_cell(key: str) -> tuple[int, int] | None:
    """Return the (true, predicted) class numbers of a cell that was just clicked."""
    message = bridge.receive(key)
    return None if message is None else (int(message["true"]), int(message["predicted"]))


def matrix(
    key: str,
    counts: Ints | None,
    names: Sequence[object],
    selected: tuple[int, int] | None = None,
    counts_by_k: Mapping[int, Ints] | None = None,
) -> None:
    """Draw counts, true classes down and predictions across.

    Args:
        counts: If `None`, each cell holds a question mark.
        selected: A cell to mark. Give one to allow clicks.
        counts_by_k: What to show while k is dragged.
    """
    data = {
        "counts": None if counts is None else counts.tolist(),
        "names": [str(name) for name in names],
        "selected": selected,
    }
    ahead = None
    if counts_by_k:
        ahead = bridge.Ahead("k", {k: {"counts": c.tolist()} for k, c in counts_by_k.items()})
    bridge.mount("matrix", key, data, ahead)
