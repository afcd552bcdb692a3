"""Source code with one line lit, and the values at that line."""

from collections.abc import Sequence

from knn_explorer.ui.components import bridge


def listing(key: str, lines: Sequence[str], running: int, values: str) -> None:
    """Draw `lines` with line number `running`, counted from 0, marked."""
    bridge.mount("listing", key, {"lines": lines, "running": running, "values": values})
