"""The one table of settings. It drives the controls, the links and the scene files.

A link leaves out what is at its default, so the keys, names and defaults here are part of the
link format: changing one needs a new format version and a migration in `links.py`.
"""

from typing import Any

from knn_core.datasets.shapes import SHAPES
from knn_core.images.distances.methods import METHODS
from knn_core.images.distortions import DISTORTIONS
from knn_core.lessons.dimensions import DIMENSIONS, NOISE_FEATURES
from knn_core.metrics import METRICS, Metric, get_metric
from knn_core.plane.scene import CLASS_NAMES, DATASETS, MAX_POINTS, Recipe
from knn_core.voting import VoteRule
from knn_explorer.state.setting_types import Choice, EditList, Flag, Number, Position, Setting

MAX_IMAGE_K = 50


def recipe(data: str | None = None) -> Recipe:
    """Return the recipe of this user's 2D data, or of other `data` at this user's settings."""
    data = data or DATA.value
    if data not in SHAPES:
        return Recipe(data)
    return Recipe(data, SIZE.value, NOISE.value, CLASSES.value, SEED.value)


def metric() -> Metric:
    """Return this user's metric."""
    return get_metric(METRIC.value, POWER.value)


def vote_rule() -> VoteRule:
    """Return this user's weights and tie rule."""
    return VoteRule(WEIGHTS.value, TIES.value, SEED.value)


def _tabs(**titles: str) -> Choice:
    return Choice("view", "View", next(iter(titles)), titles)


# The model
K = Number("k", "k (neighbors)", 5, 1, MAX_POINTS)
METRIC = Choice("metric", "Metric", "euclidean", {name: name.title() for name in METRICS})
POWER = Number("p", "Minkowski p", 3.0, 0.5, 8.0, 0.25)
WEIGHTS = Choice("weights", "Weights", "uniform", {"uniform": "Uniform", "distance": "By distance"})
TIES = Choice(
    "ties",
    "Tie rule",
    "lowest",
    {
        "lowest": "Lowest label",
        "nearest": "Nearest neighbor",
        "shrink": "Shrink k",
        "random": "Seeded random",
    },
)

# 2D data
DATA = Choice(
    "data",
    "Data",
    "moons",
    {name: name.title() for name in DATASETS} | {"grid": "3×3 grid", "xor": "XOR"},
)
SIZE = Number("n", "Points", 100, 10, MAX_POINTS)
NOISE = Number("noise", "Noise", 0.6, 0.0, 1.5, 0.05)
CLASSES = Number("classes", "Classes", 2, 2, len(CLASS_NAMES))
SEED = Number("seed", "Seed", 0, 0, 999_999)
EDITS = EditList("edits", "Editing tools", (), scope=recipe)
QUERY = Position("query", "Query", None, scope=lambda: DATA.value)

# Lessons on the plane
STEP = Number("step", "Step", 0, 0, 4)
STRETCH = Number("stretch", "Stretch x by", 4.0, 1.0, 10.0, 0.5)
STANDARDIZE = Flag("standardize", "Standardize", False)
CURVE_QUERY = Number("x", "Query", 4.0, 0.0, 10.0)
SMALL_K = Number("small", "Small k", 1, 1, 10)
LARGE_K = Number("large", "Large k", 25, 2, MAX_POINTS)

# Images
IMAGES = Choice("images", "Images", "mnist", {"mnist": "MNIST", "fashion": "Fashion-MNIST"})
METHOD = Choice("method", "Method", "pixels", {name: m.title for name, m in METHODS.items()})
SPLIT = Choice("split", "Browse", "test", {"test": "Test images", "train": "Training images"})
SHOW = Choice("show", "Show", "all", {"all": "All", "mistakes": "Mistakes", "close": "Close votes"})
DIGIT = Choice("digit", "Digit", "all", {"all": "All"} | {digit: digit for digit in "0123456789"})
SHUFFLE = Number("shuffle", "Shuffle", 0, 0, 999_999)
PAGE = Number("page", "Page", 1, 1, 60_000)
INDEX = Number("index", "Go to image", 0, 0, 59_999)
CELL = Position("cell", "Cell", None)

# Choosing k
SOURCE = Choice("source", "Learn from", "plane", {"plane": "2D points", "images": "MNIST"})

# Drawing
READER = Choice("method", "Method", "deformation", METHOD.options)
PREPARE = Flag(
    "prepare",
    "Prepare like MNIST",
    True,
    help="Fit the drawing to 20×20 and center it by mass. Off, the canvas is only shrunk.",
)

# Limits of pixel distance
TEST_IMAGE = Number("index", "Test image", 3, 0, 9999)
BETTER = Choice("method", "Compare pixels with", "deformation", dict([*METHOD.options.items()][1:]))
AMOUNTS = {
    name: Number(name, f"{d.title} ({d.unit})", 4.0 * (name == "shift"), 0.0, d.maximum, d.step)
    for name, d in DISTORTIONS.items()
}
DISTANCE = Number("distance", "Pixel distance", 1500, 500, 2500, 100)
DISTORTION = Choice(
    "distortion", "Distortion", "shift", {n: d.title for n, d in DISTORTIONS.items()}
)
LEARNED = Flag("learned", "Include the learned encoder", False, help="Loading it takes a while.")

# Dimensions
DIMENSION = Choice("d", "Dimensions", "2", {str(d): f"{d:,}" for d in DIMENSIONS})
EXTRA = Choice("extra", "Noise features", "10", {str(n): str(n) for n in NOISE_FEATURES})
CUBE_K = Number("cube", "Neighbors wanted", 10, 1, 100)

NEIGHBORS_VIEW = _tabs(
    explore="Explore",
    steps="Step by step",
    scale="Scale",
    regression="Regression",
    quiz="You predict",
    check="Check my kNN",
)
MNIST_VIEW = _tabs(
    gallery="Gallery", confusion="Confusion matrix", cost="Price of laziness", check="Check my kNN"
)
CHOOSE_K_VIEW = _tabs(
    curves="Accuracy", compare="Compare metrics", variance="Bias and variance", bayes="Bayes limit"
)
LIMITS_VIEW = _tabs(
    distort="Distort", accuracy="Accuracy", same="Same distance", ladder="Error rates"
)
DIMENSIONS_VIEW = _tabs(
    distances="Distances", cube="The cube", noise="Noise features", mnist="Why MNIST works"
)

Settings = tuple[Setting[Any], ...]
_SCENE: Settings = (DATA, SIZE, NOISE, CLASSES, SEED, EDITS)
_MODEL: Settings = (K, METRIC, POWER, WEIGHTS, TIES)
_GALLERY: Settings = (SPLIT, SHOW, DIGIT, SHUFFLE, PAGE, INDEX, CELL)

BY_PAGE: dict[str, Settings] = {
    "neighbors": (NEIGHBORS_VIEW, *_SCENE, QUERY, *_MODEL, STEP, STRETCH, STANDARDIZE, CURVE_QUERY),
    "mnist": (MNIST_VIEW, IMAGES, METHOD, *_MODEL, SEED, *_GALLERY),
    "choose_k": (CHOOSE_K_VIEW, SOURCE, *_SCENE, IMAGES, METHOD, *_MODEL[1:], SMALL_K, LARGE_K),
    "draw": (K, READER, PREPARE),
    "limits": (
        LIMITS_VIEW,
        TEST_IMAGE,
        K,
        BETTER,
        *AMOUNTS.values(),
        DISTORTION,
        DISTANCE,
        LEARNED,
    ),
    "dimensions": (DIMENSIONS_VIEW, DIMENSION, CUBE_K, EXTRA, K),
}
"""What a link to each page holds, in the order in which it is read."""
