"""What a user can set on Dimensions."""

from knn_core.lessons.dimensions import DIMENSIONS, NOISE_FEATURES
from knn_explorer.state import links
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Number, tabs

OWNER = "dimensions"

TABS = tabs(OWNER, distances="Distances", noise="Noise features", mnist="Why MNIST works")
DIMENSION = Choice(OWNER, "d", "Dimensions", "2", {str(d): f"{d:,}" for d in DIMENSIONS})
CUBE_K = Number(OWNER, "cube", "Neighbors wanted", 10, 1, 100)
EXTRA = Choice(OWNER, "extra", "Noise features", "10", {str(n): str(n) for n in NOISE_FEATURES})
K = k_setting(OWNER, 50)


def _from_version_1(params: Params) -> Link:
    params = links.capped(params, K)
    if params.get("view") == "cube":  # The cube is now a part of Distances.
        del params["view"]
    return Link(OWNER, params)


PAGE = Page(OWNER, (DIMENSION, CUBE_K, EXTRA, K), TABS, from_version_1=_from_version_1)
