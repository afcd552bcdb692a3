"""What a user can set on Dimensions."""

from knn_core.lessons.dimensions import DIMENSIONS, NOISE_FEATURES
from knn_explorer.state import links
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Link, Page
from knn_explorer.state.settings import Choice, Number, tabs

OWNER = "dimensions"

TABS = tabs(
    OWNER, distances="Distances", cube="The cube", noise="Noise features", mnist="Why MNIST works"
)
K = k_setting(OWNER, 50)
DIMENSION = Choice(OWNER, "d", "Dimensions", "2", {str(d): f"{d:,}" for d in DIMENSIONS})
EXTRA = Choice(OWNER, "extra", "Noise features", "10", {str(n): str(n) for n in NOISE_FEATURES})
CUBE_K = Number(OWNER, "cube", "Neighbors wanted", 10, 1, 100)

PAGE = Page(
    OWNER,
    (DIMENSION, CUBE_K, EXTRA, K),
    TABS,
    from_version_1=lambda params: Link(OWNER, links.capped(params, K)),
)
