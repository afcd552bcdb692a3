"""One row of a table, as fields to type in."""

from collections.abc import Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge


class Cell(NamedTuple):
    """A field. With `options` it is a list to choose from."""

    label: str
    text: str
    options: Sequence[str] = ()


def typed_cells(key: str) -> dict[int, str]:
    """Return what was typed since the last run, by the field's place. Call it before `cells`."""
    message = bridge.receive(key) or {}
    return {int(place): str(text) for place, text in message.get("typed", {}).items()}


def cells(key: str, row: Sequence[Cell], label: str) -> None:
    """Draw the fields, described to screen readers by `label`."""
    bridge.mount("cells", key, {"cells": row, "label": label})
