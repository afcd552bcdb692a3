"""Synthetic digits in styles that are common outside the United States and rare in MNIST."""

import numpy as np
from scipy.interpolate import make_interp_spline

from knn_core.arrays import Floats, Pixels
from knn_core.images.drawing.strokes import render_paths
from knn_core.images.mnist_frame import PEN_WIDTH

# A style is smooth curves through "x,y" points in a box 100 tall, with y down.
# A "|" is a sharp corner at the last point, and "/" lifts the pen.
STYLES: dict[str, tuple[int, str]] = {
    "0 with an overlap": (0, "45,5 10,25 2,65 35,100 70,65 65,18 35,0 12,12"),
    "0, round": (0, "30,12 3,45 15,90 60,97 92,55 72,8 30,2"),
    "1 with a short flag": (1, "12,25 30,0 | 30,100"),
    "1 with a level flag": (1, "6,16 22,10 30,0 | 30,100"),
    "1 with a long flag": (1, "0,48 22,28 40,0 | 36,100"),
    "1 like a tent": (1, "0,76 25,38 46,0 | 46,100"),
    "1 like a leaning tent": (1, "0,58 32,26 62,0 | 52,50 38,100"),
    "1 with a curved flag": (1, "0,30 22,20 38,0 | 34,50 32,100"),
    "1 with a flag and a foot": (1, "8,28 32,0 | 32,100 / 4,100 60,100"),
    "1 with a long flag and a wide foot": (1, "8,38 28,22 42,0 | 40,98 / 0,100 85,97"),
    "1 with a joined foot": (1, "10,28 35,0 | 32,92 | 5,100 | 62,97"),
    "1 with a hooked foot": (1, "6,26 30,0 | 30,55 26,92 6,100"),
    "1 with a foot": (1, "30,0 30,100 / 2,100 58,100"),
    "2 with a flat base": (2, "5,20 28,0 52,15 38,58 2,98 | 75,97"),
    "2 with a loop": (2, "12,18 38,0 56,28 38,78 10,100 2,82 28,76 80,98"),
    "2 like a Z": (2, "5,4 60,0 | 0,98 | 72,98"),
    "3, round": (3, "8,12 35,0 52,18 22,44 | 55,52 62,80 32,100 0,90"),
    "3 with a shallow waist": (3, "10,10 34,0 50,10 36,38 | 46,58 36,86 4,100"),
    "3 with a flat top": (3, "5,2 58,0 | 22,42 | 55,50 60,80 30,100 0,90"),
    "4 in one stroke, open": (4, "28,0 12,32 2,60 25,64 52,52 58,30 | 50,100"),
    "4 in one stroke, like a bolt": (4, "35,0 0,62 | 52,58 | 40,100"),
    "4 in one stroke, closed": (4, "52,100 54,0 | 0,66 | 80,64"),
    "4 in one stroke, with a short stem": (4, "22,0 8,40 2,72 22,80 44,62 | 38,100"),
    "4, closed, with a short bar": (4, "55,0 0,70 | 58,68 / 56,5 54,100"),
    "4 with a short stem": (4, "32,0 0,68 | 72,66 / 48,42 45,100"),
    "4, open": (4, "10,0 4,35 5,58 30,60 58,54 / 58,5 52,100"),
    "4 with a round bowl": (4, "20,0 4,40 6,68 28,70 50,50 | 46,100"),
    "5 with a long bar": (5, "18,4 12,40 | 42,38 60,66 38,98 0,90 / 18,4 88,0"),
    "5 like an S": (5, "70,0 25,4 12,24 45,50 52,82 25,100 0,90"),
    "5 with a loose bar": (5, "10,8 10,38 | 45,42 58,72 32,100 2,88 / 22,4 75,0"),
    "6, curled": (6, "55,3 28,10 3,55 15,95 50,94 58,66 32,56 6,76"),
    "6, round": (6, "58,12 34,0 6,24 2,70 30,100 60,74 38,42 4,58"),
    "6, straight": (6, "38,0 12,40 3,82 28,100 52,80 36,62 10,78"),
    "7, crossed": (7, "0,3 55,0 | 42,48 25,100 / 8,54 72,50"),
    "7, crossed, upright": (7, "0,4 48,0 | 46,50 40,100 / 12,56 78,52"),
    "7, crossed, with a serif": (7, "2,20 4,2 | 58,0 | 28,100 / 12,56 70,52"),
    "7, crossed, with a wide bar": (7, "10,6 36,2 56,2 | 46,50 30,100 / 0,62 92,52"),
    "7, crossed low": (7, "2,14 22,1 46,5 46,48 32,100 / 4,66 80,64"),
    "7, crossed, with a curved top": (7, "0,20 20,2 46,6 48,42 26,100 / 8,68 72,62"),
    "7, plain": (7, "0,3 62,0 | 42,48 25,100"),
    "8 with a tail": (8, "48,8 25,0 8,18 30,48 48,80 26,100 4,82 28,48 66,6"),
    "8 of two rings": (8, "30,44 8,22 30,0 52,22 30,44 4,72 30,100 58,72 30,44"),
    "8, narrow": (8, "44,4 22,6 12,30 20,70 12,100 2,80 20,40 46,8"),
    "8, open": (8, "25,0 6,16 26,45 44,78 24,100 4,82 30,42 62,10"),
    "9 with a hooked tail": (9, "55,8 30,0 4,22 20,44 46,34 56,10 | 58,60 42,96 4,92"),
    "9 with a long hook": (9, "60,6 35,0 12,20 26,42 52,34 64,12 | 68,60 48,98 18,98 0,84"),
    "9 with a flat tail": (9, "58,6 36,0 16,18 30,38 52,30 62,10 | 62,60 50,94 0,100"),
    "9 with an open head": (9, "44,0 16,6 2,28 22,44 46,36 58,14 | 58,62 42,96 2,92"),
    "9 like a y": (9, "22,0 6,18 12,40 38,38 54,8 | 54,60 42,96 6,90"),
    "9 with a rising tail": (9, "58,10 36,0 12,18 26,40 52,32 62,12 | 64,64 44,98 12,94 4,68"),
    "9 with a sharp tail": (9, "50,6 28,0 6,20 22,40 52,22 | 54,8 | 52,96 | 2,98"),
    "9 with a looped tail": (9, "52,6 28,0 6,18 22,36 52,14 | 54,60 38,98 12,92 26,72 66,62"),
    "9 like an S": (9, "54,20 44,2 14,6 6,28 32,40 58,50 56,84 28,100 0,90"),
    "9, curled": (9, "52,32 24,44 4,24 26,0 54,16 56,62 36,98 6,94"),
    "9 with a flat head": (9, "62,8 42,0 22,10 38,20 66,12 | 56,50 32,86 0,100"),
    "9 with a narrow head": (9, "44,2 24,8 14,28 28,26 48,4 | 46,56 32,94 6,96"),
    "9 with a wide bowl": (9, "56,4 32,0 14,16 30,32 58,24 | 70,52 56,88 26,100 0,84"),
    "9 with a small head": (9, "42,4 22,2 10,18 24,30 44,14 | 48,58 36,94 8,98"),
}

_SAMPLES = 5  # Straight pieces drawn between two points of a curve.


def synthetic_digits(per_style: int = 200, seed: int = 0) -> tuple[Pixels, Pixels]:
    """Return `per_style` seeded variations of every style, as (n, 28, 28) images and labels."""
    rng = np.random.default_rng(seed)
    images = [
        render_paths(
            _variations(outline, per_style, rng), PEN_WIDTH * rng.uniform(0.85, 1.15, per_style)
        )
        for _, outline in STYLES.values()
    ]
    labels = np.array([digit for digit, _ in STYLES.values()], dtype=np.uint8)
    return np.concatenate(images), labels.repeat(per_style)


def _variations(outline: str, count: int, rng: np.random.Generator) -> Floats:
    """Jiggle the points, then bend, widen, slant and turn the whole digit."""
    lift = np.full((count, 1, 2), np.nan)
    strokes = [part for text in outline.split("/") for part in (_stroke(text, count, rng), lift)]
    x, y = np.concatenate(strokes, axis=1).transpose(2, 0, 1) / 100

    def draw(spread: float) -> Floats:
        return rng.normal(0, spread, (count, 1))

    x, y = x + draw(0.05) * np.sin(np.pi * y), y + draw(0.08) * np.sin(np.pi * y)
    x = x * np.exp(draw(0.28)) - (0.08 + draw(0.16)) * y
    return np.stack([x, y + draw(0.13) * x], axis=-1)


def _stroke(text: str, count: int, rng: np.random.Generator) -> Floats:
    curves = []
    corner = np.empty((count, 0, 2))
    for piece in text.split("|"):
        points = np.array([point.split(",") for point in piece.split()], dtype=np.float64)
        points = np.concatenate([corner, points + rng.normal(0, 3, (count, *points.shape))], axis=1)
        last = points.shape[1] - 1
        spline = make_interp_spline(np.arange(last + 1), points, k=min(last, 3), axis=1)
        curves.append(spline(np.linspace(0, last, last * _SAMPLES + 1)))
        corner = points[:, -1:]
    return np.concatenate(curves, axis=1)
