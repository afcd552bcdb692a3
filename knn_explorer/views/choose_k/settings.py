"""What a user can set on Choose k."""

from knn_core.plane.scene import MAX_POINTS
from knn_explorer.images.settings import PIXEL_METRICS, ImageSettings
from knn_explorer.plane.settings import SCENE, VERSION_1_DATA, check_edits
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Flag, Number, tabs

OWNER = "choose_k"

TABS = tabs(OWNER, curves="Error curve", variance="Bias and variance", bayes="Bayes limit")
SOURCE = Choice(OWNER, "source", "Learn from", "plane", {"plane": "2D points", "images": "Images"})
SETUP = ImageSettings(OWNER, metric_key="pixel_metric")
COMPARE = Flag(OWNER, "compare", "Compare metrics", False)
SMALL_K = Number(OWNER, "small", "Small k", 1, 1, 10)
LARGE_K = Number(OWNER, "large", "Large k", 25, 2, MAX_POINTS)


def _from_version_1(params: Params) -> Link:
    if params.get("metric") in PIXEL_METRICS:  # One metric served the plane and the images.
        params["pixel_metric"] = params["metric"]
    if params.get(TABS.key) == "compare":  # It was a tab.
        del params[TABS.key]
        params[COMPARE.key] = "1"
    if TABS.key in params.get("hide", "").split("."):
        params["hide"] += f".{COMPARE.key}"
    return Link(OWNER, VERSION_1_DATA | params)


PAGE = Page(
    OWNER,
    (SOURCE, *SCENE, *SETUP.all, COMPARE, SMALL_K, LARGE_K),
    TABS,
    parts={"test": "Test curve"},
    from_version_1=_from_version_1,
    check=check_edits,
)
