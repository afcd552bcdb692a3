"""What the encoder is trained on: MNIST bent and redrawn, the synthetic styles, and non-digits."""

import numpy as np
from scipy import ndimage

from knn_core.arrays import Array, Floats, Pixels
from knn_core.images.drawing.strokes import render_paths
from knn_core.images.drawing.styles import STYLES
from knn_core.images.drawing.synthetic import draw_outline, outline_paths
from knn_core.images.mnist_frame import PEN_WIDTH, SIDE

NOT_A_DIGIT = 10
"""The label of scribbles, doodles and digits that run together."""

_RING = "50,0 14,14 0,50 14,86 50,100 86,86 100,50 86,14 50,0"
_EYES = "34,30 34,42 / 66,30 66,42"

# Outlines as in `STYLES`. The benchmark has other doodles, which are never trained on.
DOODLES = {
    "smiley": f"{_RING} / {_EYES} / 26,62 50,78 74,62",
    "frown": f"{_RING} / {_EYES} / 30,76 50,62 70,76",
    "face without a head": "28,0 28,30 / 72,0 72,30 / 0,60 50,100 100,60",
    "crossed ring": f"{_RING} / 16,16 84,84 / 84,16 16,84",
    "heart": "50,100 4,36 22,2 50,28 | 78,2 96,36 50,100",
    "flower": "50,50 36,4 64,4 50,50 96,36 96,64 50,50 64,96 36,96 50,50 4,64 4,36 50,50",
    "star": "20,100 50,0 | 80,100 | 0,38 | 100,38 | 20,100",
    "spiral": "50,50 62,44 56,28 30,38 34,70 70,72 84,36 50,4 8,30 10,80 56,100",
    "grid": "34,0 30,100 / 70,0 66,100 / 0,34 100,32 / 0,68 100,66",
    "cross": "0,0 80,100 / 80,0 0,100",
    "plus": "50,0 50,100 / 0,50 100,50",
    "dash": "0,50 50,48 100,50",
    "wave": "0,60 16,30 34,66 52,30 70,66 100,36",
    "triangle": "50,0 0,100 | 110,100 | 50,0",
    "A": "0,100 40,0 | 80,100 / 14,64 66,64",
    "E": "64,0 0,0 | 0,100 | 64,100 / 0,50 52,50",
    "K": "0,0 0,100 / 62,0 2,54 | 66,100",
    "M": "0,100 8,0 | 48,70 | 88,0 | 96,100",
    "R": "0,100 0,0 | 44,4 54,28 4,52 | 62,100",
    "W": "0,0 26,100 | 54,30 | 82,100 | 108,0",
}

_COPIES = 4  # Variations of each random scribble, and of each pair of digits.
_ZOOM = 3  # MNIST's strokes are traced at this many times their size.


def wobble(images: Pixels, strength: float, rng: np.random.Generator) -> Array:
    """Give each image its own random turn, stretch, shift, bend and pen pressure."""
    count = len(images)
    grid = np.indices((28, 28)) - 13.5
    turn = rng.normal(0, 0.12, (count, 1, 1)) * np.array([[0, -1], [1, 0]])
    move = np.einsum("nab,bij->naij", turn + rng.normal(0, 0.08, (count, 2, 2)), grid)
    move += rng.normal(0, 1.0, (count, 2, 1, 1))
    spread = ndimage.zoom(np.eye(5), (28 / 5, 1), order=3, mode="nearest")
    move += spread @ rng.normal(0, 0.9, (count, 2, 5, 5)) @ spread.T
    sources = grid + 13.5 + strength * move
    moved = np.stack(
        [
            ndimage.map_coordinates(image / 255, source, order=1)
            for image, source in zip(images, sources, strict=True)
        ]
    )
    pressure = np.exp(rng.normal(0, 0.4 * strength, (count, 1, 1)))
    return np.asarray(255 * moved**pressure, dtype=np.float32)


def redrawn(images: Pixels) -> Pixels:
    """Trace the middle of each stroke, and draw it again with the pen of `render_strokes`."""
    from skimage.morphology import skeletonize  # Only training needs scikit-image.

    enlarge = ndimage.zoom(np.eye(SIDE), (_ZOOM, 1), order=1, mode="nearest", grid_mode=True)
    pen = np.hypot(*(np.indices((7, 7)) - 3)) <= PEN_WIDTH * _ZOOM / 2 - 0.1
    copies = np.empty_like(images)
    for copy, image in zip(copies, images, strict=True):
        middle = skeletonize(enlarge @ image @ enlarge.T > image.max() / 2)  # type: ignore[no-untyped-call, unused-ignore]
        inked = ndimage.binary_dilation(middle, pen)
        copy[:] = 255 * inked.reshape(SIDE, _ZOOM, SIDE, _ZOOM).mean(axis=(1, 3))
    return copies


def non_digits(count: int, rng: np.random.Generator) -> Pixels:
    """Return about `count` images: a third each of doodles, scribbles and touching digits."""
    each = count // 3
    doodles = [draw_outline(outline, each // len(DOODLES), rng) for outline in DOODLES.values()]
    batches = range(each // _COPIES)
    scribbles = [draw_outline(_scribble(rng), _COPIES, rng) for _ in batches]
    widths = np.full(_COPIES, PEN_WIDTH)
    pairs = [render_paths(_touching_digits(_COPIES, rng), widths) for _ in batches]
    return np.concatenate(doodles + scribbles + pairs)


def _scribble(rng: np.random.Generator) -> str:
    """Return an outline with too many turns to be a digit by chance."""
    points = rng.uniform(0, 100, (rng.integers(8, 18), 2))
    if rng.random() < 0.4:  # To and fro, as in shading.
        along = rng.integers(2)
        points[:, along] = np.sort(points[:, along])
        points[:, 1 - along] = points[:, 1 - along] * 0.3 + 70 * (np.arange(len(points)) % 2)
    first, *rest = (f"{x:.0f},{y:.0f}" for x, y in points)
    between = " | " if rng.random() < 0.4 else " "
    return f"{first} {between.join(rest)}"


def _touching_digits(count: int, rng: np.random.Generator) -> Floats:
    outlines = rng.choice([outline for _, outline in STYLES.values()], 2)
    left, right = (outline_paths(outline, count, rng) for outline in outlines)
    overlap = rng.uniform(0, 0.1, count)
    offset = np.nanmax(left[..., 0], axis=1) - np.nanmin(right[..., 0], axis=1) - overlap
    right[..., 0] += offset[:, None]
    return np.concatenate([left, np.full((count, 1, 2), np.nan), right], axis=1)
