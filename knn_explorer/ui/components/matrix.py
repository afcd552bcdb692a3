"""The confusion matrix, whose cells can be clicked."""

from collections.abc import Sequence

from knn_core.arrays import Ints
from knn_explorer.ui.components import bridge


def clicked_cell(key: str) -> tuple[int, int] | None:
    """Return the (true, predicted) class numbers of a cell that was just clicked."""
    message = bridge.receive(key)
    return None if message is None else (int(message["true"]), int(message["predicted"]))


def matrix(
    key: str, counts: Ints, names: Sequence[object], selected: tuple[int, int] | None = None
) -> None:
    """Draw counts, true classes down and predictions across. Give `selected` to allow clicks."""
    data = {"counts": counts.tolist(), "names": list(map(str, names)), "selected": selected}
    bridge.mount("matrix", key, data)
