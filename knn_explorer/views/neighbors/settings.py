"""What a user can set on Neighbors."""

from knn_explorer.plane.settings import QUERY, SCENE, check_edits
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Flag, Number, tabs

OWNER = "neighbors"

TABS = tabs(
    OWNER,
    explore="Explore",
    steps="Step by step",
    scale="Scale",
    regression="Regression",
    quiz="You predict",
)
STEP = Number(OWNER, "step", "Step", 0, 0, 4, has_control=False)
STRETCH = Number(OWNER, "stretch", "Stretch x by", 4.0, 1.0, 10.0, 0.5)
STANDARDIZE = Flag(OWNER, "standardize", "Standardize", False)
CURVE_QUERY = Number(OWNER, "x", "Query", 4.0, 0.0, 10.0, has_control=False)


def _from_version_1(params: Params) -> Link:
    if params.get("view") == "check":
        del params["view"]
        return Link("lab", params)
    return Link(OWNER, params)


PAGE = Page(
    OWNER,
    (*SCENE, QUERY, STEP, STRETCH, STANDARDIZE, CURVE_QUERY),
    TABS,
    from_version_1=_from_version_1,
    check=check_edits,
)
