"""Small images with captions, which can be marked, selected and clicked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_core.arrays import Pixels
from knn_explorer.ui.components import bridge
from knn_explorer.ui.components.pictures import png


class Tile(NamedTuple):
    """The words under one image. A tile with a `value` is a button that reports it."""

    caption: str
    detail: str = ""
    wrong: bool = False
    value: int | None = None
    selected: bool = False


def clicked_tile(key: str) -> int | None:
    """Return the value of a tile that was just clicked."""
    message = bridge.receive(key)
    return None if message is None else int(message["value"])


def gallery(
    key: str, images: Pixels | Sequence[Pixels], tiles: Sequence[Tile], label: str, size: int = 64
) -> None:
    """Draw gray or RGB images, as many in a row as fit at `size` pixels or a little more."""
    data = {
        "strip": png(np.concatenate(list(images))) if tiles else None,
        "tiles": [tile._asdict() for tile in tiles],
        "label": label,
        "size": size,
    }
    bridge.mount("gallery", key, data)
