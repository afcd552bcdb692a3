"""Small images with captions, which can be marked, selected and clicked."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from knn_core.arrays import Pixels
from knn_explorer.server.cache import cached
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
    key: str,
    images: Pixels | Sequence[Pixels],
    tiles: Sequence[Tile],
    label: str,
    size: int = 64,
    *,
    tiles_by_k: Mapping[int, Sequence[Tile]] | None = None,
    layout: str = "grid",
    noun: str = "Image",
) -> None:
    """Draw gray or RGB images, as many in a row as fit at `size` pixels or a little more.

    Args:
        images: One for each tile, and then any that only `tiles_by_k` shows.
        tiles_by_k: What to show while k is dragged. Each list belongs to the first images.
        layout: "grid"; "swipe", which on a phone is one row that scrolls sideways; "row" or
            "fours", which shrink images from `size` to fit all or four in a row; or "one".
        noun: What a screen reader calls a button, before its value. If empty, the caption does.
    """
    longest = max([tiles, *(tiles_by_k or {}).values()], key=len)
    every = [*tiles, *longest[len(tiles) :]]
    data = {
        "strip": _strip(np.concatenate(list(images))) if every else None,
        "tiles": [tile._asdict() for tile in tiles],
        "later": [tile._asdict() for tile in every[len(tiles) :]],
        "label": label,
        "size": size,
        "layout": layout,
        "noun": noun,
    }
    ahead = None
    if tiles_by_k:
        ahead = bridge.Ahead("k", {k: _changes(every, other) for k, other in tiles_by_k.items()})
    bridge.mount("gallery", key, data, ahead)


def _strip(pixels: Pixels) -> str:
    return _encoded(pixels.tobytes(), pixels.shape)


@cached(megabytes=4)
def _encoded(data: bytes, shape: tuple[int, ...]) -> str:
    """A move of k, or a classmate, asks for the same images again."""
    return png(np.frombuffer(data, np.uint8).reshape(shape))


def _changes(tiles: Sequence[Tile], wanted: Sequence[Tile]) -> dict[str, Any]:
    changed = {i: tile._asdict() for i, tile in enumerate(wanted) if tile != tiles[i]}
    return {"count": len(wanted), "changed": changed}
