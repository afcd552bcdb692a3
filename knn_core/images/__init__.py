"""Images: a ladder of distances, a reader of drawings and photos, and distortions.

Importing this package does not import Numba, which loads when a method first needs it.
"""

from knn_core.images.classifier import ImageKNN
from knn_core.images.distances.encoder import VALIDATION_ROWS
from knn_core.images.distances.methods import METHODS, Method
from knn_core.images.distortions import DISTORTIONS, Distortion, distort
from knn_core.images.drawing.strokes import render_canvas, render_number, render_strokes
from knn_core.images.equidistant import EquallyFar, equally_far
from knn_core.images.explanation import DigitExplanation, ImageExplanation
from knn_core.images.photo.prepare import prepare_picture
from knn_core.images.reader import DRAWING_K, DRAWING_METHOD, DigitReader
from knn_core.images.reading import (
    default_reader,
    read_drawing,
    read_drawn_number,
    read_number,
    read_picture,
)

__all__ = [
    "DISTORTIONS",
    "DRAWING_K",
    "DRAWING_METHOD",
    "METHODS",
    "VALIDATION_ROWS",
    "DigitExplanation",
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
    "read_drawn_number",
    "read_number",
    "read_picture",
    "render_canvas",
    "render_number",
    "render_strokes",
]
