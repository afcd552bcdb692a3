"""Why MNIST works: digits have 784 pixels, but lie as if they had far fewer dimensions."""

from collections.abc import Mapping
from typing import NamedTuple

from knn_core.arrays import Pixels
from knn_core.datasets.mnist import shared_mnist
from knn_core.lessons.dimensions import (
    POINTS,
    QUERIES,
    Contrast,
    contrast,
    intrinsic_dimension,
    scrambled,
    uniform_contrast,
)
from knn_explorer.images.answer import answer_is_hidden
from knn_explorer.server import jobs
from knn_explorer.server.memory import MB
from knn_explorer.ui.components.chart import Axis, Series, chart
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.ui.palette import COLORS, NEUTRAL
from knn_explorer.ui.percent import percent
from knn_explorer.views.dimensions.histograms import RATIO_TITLE, show_histograms, uniform_cubes

_EXAMPLES = 3


class ImageSpread(NamedTuple):
    """How a set of images is spread, beside random points of the same intrinsic dimension."""

    examples: Pixels
    contrast: Contrast
    dimension: int
    ratio_of_random: float


def digits_and_scrambled(cubes: Mapping[int, Contrast]) -> tuple[ImageSpread, ImageSpread]:
    """Measure MNIST's digits, and random images that are made of the same pixel values."""

    def measure(images: Pixels) -> ImageSpread:
        found = contrast(images.reshape(len(images), -1))
        dimension = round(intrinsic_dimension(found, cubes))
        examples = images[:_EXAMPLES].copy()
        return ImageSpread(examples, found, dimension, uniform_contrast(dimension).ratio)

    digits = shared_mnist()[0][0][: QUERIES + POINTS]
    return measure(digits), measure(scrambled(digits))


def show() -> None:
    cubes = uniform_cubes()
    if cubes is None:
        return
    found = jobs.shared(
        "dimensions", "mnist", "Measuring", lambda _: digits_and_scrambled(cubes), needs=40 * MB
    )
    if found is None:
        return
    digits, noise = found
    picture, answer = picture_and_answer()
    with picture:
        tiles = [Tile("Digit")] * _EXAMPLES + [Tile("Shuffled")] * _EXAMPLES
        label = "Digits, and their pixels shuffled"
        gallery("samples", [*digits.examples, *noise.examples], tiles, label, 96, layout="row")
        if answer_is_hidden():
            return
        _show_against_random(cubes, digits, noise)
    with answer:
        statement(
            "verdict",
            f"Digits have 784 pixels, but an intrinsic dimension of about {digits.dimension}. "
            f"So the nearest is only {percent(digits.contrast.ratio)} as far as the farthest.",
            f"Random points in {digits.dimension} dimensions give {percent(digits.ratio_of_random)}"
            f". Shuffled pixels measure about {round(noise.dimension, -1)} dimensions, and give "
            f"{percent(noise.contrast.ratio)}. Intrinsic dimension is how many directions the data "
            "can vary in, around one point.",
        )
        sets = {"Digits": (digits.contrast, COLORS[0]), "Shuffled": (noise.contrast, COLORS[1])}
        show_histograms(sets, 12, 11)
        try_this("Both sets use the very same pixel values. What do the digits have in addition?")


def _show_against_random(
    cubes: Mapping[int, Contrast], digits: ImageSpread, noise: ImageSpread
) -> None:
    """Put each set of images on the curve of random points, at its intrinsic dimension."""
    curves = [Series("Random points", list(cubes), [c.ratio for c in cubes.values()], NEUTRAL)]
    for images, color in ((digits, COLORS[0]), (noise, COLORS[1])):
        curves.append(Series("", [images.dimension], [images.contrast.ratio], color, dots=True))
    chart(
        "by dimension",
        curves,
        Axis("Intrinsic dimension", log=True),
        Axis(RATIO_TITLE, percent=True, low=0, high=1),
        alt="Digits and shuffled pixels both lie on the curve of random points",
        height=22,
        phone_height=14,
        marks={"Digits": digits.dimension, "Shuffled": noise.dimension},
    )
