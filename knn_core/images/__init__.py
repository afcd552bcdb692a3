"""Images: a ladder of distances, a reader of drawings and photos, and distortions.

Importing this package imports neither Numba nor Keras. Each loads when a method first needs it.
"""

from knn_core.images.classifier import ImageKNN
from knn_core.images.distances.encoder import VALIDATION_ROWS
from knn_core.images.distances.methods import METHODS, Method
from knn_core.images.distortions import DISTORTIONS, Distortion, distort
from knn_core.images.drawing.strokes import render_canvas, render_strokes
from knn_core.images.equidistant import EquallyFar, equally_far
from knn_core.images.explanation import ImageExplanation
from knn_core.images.photo.prepare import prepare_picture
from knn_core.images.reader import (
    DRAWING_K,
    DRAWING_METHOD,
    DigitReader,
    default_reader,
    read_drawing,
    read_picture,
)

__all__ = [
    "DISTORTIONS",
    "DRAWING_K",
    "DRAWING_METHOD",
    "METHODS",
    "VALIDATION_ROWS",
    "DigitReader",
    "Distortion",
    "EquallyFar",
    "ImageExplanation",
    "ImageKNN",
    "Method",
    "default_reader",
    "distort",
    "equally_far",
    "prepare_picture",
    "read_drawing",
    "read_picture",
    "render_canvas",
    "render_strokes",
]
