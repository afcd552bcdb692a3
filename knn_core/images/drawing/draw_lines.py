"""Draw pen paths as smooth gray lines."""

import numpy as np

from knn_core.arrays import Bools, Floats, Pixels
from knn_core.search.compiling import kernel


def ink(paths: Floats, widths: Floats, side: int) -> Pixels:
    """Draw each path of (n, points, 2) with its own pen width, on a `side` x `side` image.

    Points are (x, y), with pixel centers at whole numbers. A point of NaN lifts the pen.
    """
    down = ~np.isnan(paths[..., 0])
    images = np.zeros((len(paths), side, side), dtype=np.uint8)
    _ink(np.nan_to_num(paths), down[:, :-1] & down[:, 1:], widths / 2 + 0.5, images)
    return images


@kernel
def _ink(paths: Floats, drawn: Bools, reaches: Floats, images: Pixels) -> None:
    side = images.shape[1]
    for n in range(len(paths)):
        reach = reaches[n]
        for i in range(drawn.shape[1]):
            if not drawn[n, i]:
                continue
            x0, y0, x1, y1 = paths[n, i, 0], paths[n, i, 1], paths[n, i + 1, 0], paths[n, i + 1, 1]
            dx, dy = x1 - x0, y1 - y0
            inverse = 1 / max(dx * dx + dy * dy, 1e-12)
            left, right = int(min(x0, x1) - reach), int(max(x0, x1) + reach)
            top, bottom = int(min(y0, y1) - reach), int(max(y0, y1) + reach)
            for y in range(max(top, 0), min(bottom + 1, side)):
                for x in range(max(left, 0), min(right + 1, side)):
                    along = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                    away = np.sqrt((x0 + along * dx - x) ** 2 + (y0 + along * dy - y) ** 2)
                    level = int(255 * min(reach - away, 1.0) + 0.5)
                    if level > images[n, y, x]:
                        images[n, y, x] = level
