"""Arrays as PNG data URLs, which travel inside a component's payload."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image, ImageColor

from knn_core.arrays import Array, Pixels
from knn_core.plane.regions import TIE, Regions
from knn_explorer.ui.palette import ACCENT, COLORS, NEUTRAL

_SHADES = 20
_PALEST, _DEEPEST = 0.05, 0.36  # Opacities. Any deeper, and the points would not stand out.
_LINE_OPACITY = 0.55


def png(pixels: Pixels, palette: Sequence[tuple[str, float]] | None = None) -> str:
    """Encode a gray or RGB image, or one of indices into a palette of (color, opacity)."""
    image = Image.fromarray(pixels)
    if palette:
        rgba = [(*ImageColor.getrgb(color), round(255 * opacity)) for color, opacity in palette]
        image.putpalette(bytes(channel for entry in rgba for channel in entry), "RGBA")
    file = BytesIO()
    image.save(file, "PNG", compress_level=2)
    return "data:image/png;base64," + b64encode(file.getvalue()).decode()


def shaded(regions: Regions) -> str:
    """Paint each region in its class's color, deeper where the vote is clearer. Stripe ties."""
    depth = np.rint(regions.share * (_SHADES - 1)).astype(np.uint8)
    pixels = (regions.winner % len(COLORS)).astype(np.uint8) * np.uint8(_SHADES) + depth
    opacities = _PALEST + (_DEEPEST - _PALEST) * np.linspace(0, 1, _SHADES) ** 2
    palette = [(color, opacity) for color in COLORS for opacity in opacities.tolist()]
    rows, columns = np.nonzero(regions.winner == TIE)
    gap, stripe = len(palette), len(palette) + 1
    pixels[rows, columns] = np.where((rows + columns) % 5 < 2, stripe, gap)
    return png(pixels[::-1], [*palette, (NEUTRAL, 0.1), (NEUTRAL, 0.55)])


def traced(regions: Regions, bold: bool = False) -> str:
    """Paint the boundary between the regions, as `Backdrop.boundary` takes it."""
    line = regions.borders
    if bold:
        line[:-1] |= line[1:]
        line[:, :-1] |= line[:, 1:]
    return png(line[::-1].astype(np.uint8), [(NEUTRAL, 0), (NEUTRAL, 1)])


def outlined(borders: Array) -> str:
    """Paint boundaries laid over each other, given how many cross each pixel."""
    palette = [
        (ACCENT, 1 - (1 - _LINE_OPACITY) ** count) for count in range(int(borders.max()) + 1)
    ]
    return png(borders[::-1].astype(np.uint8), palette)


def difference(image: Array, other: Array) -> Pixels:
    """Show in orange the ink that only `image` has, and in blue the ink that only `other` has."""
    gap = (image.astype(np.float32) - other)[..., None] / 255
    color = np.where(gap > 0, ImageColor.getrgb(COLORS[1]), ImageColor.getrgb(COLORS[4]))
    return np.asarray(np.abs(gap) * color, dtype=np.uint8)
