"""What a user can set on Neighbors."""

from dataclasses import replace

from knn_core.lessons.curve import CURVES, SPAN, Sample
from knn_core.lessons.walkthrough import STEPS
from knn_explorer.plane.scenes import USUAL_QUERY
from knn_explorer.plane.settings import (
    DATA,
    NOISE,
    QUERY,
    SCENE,
    SEED,
    SIZE,
    VERSION_1_DATA,
    check_edits,
)
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Flag, Number, tabs

OWNER = "neighbors"

TABS = tabs(OWNER, explore="Explore", steps="Step by step", scale="Scale", regression="Regression")
SHOW_TEST = Flag(OWNER, "test", "Test points", False)
SHOW_LINEAR = Flag(OWNER, "linear", "Linear model", False)
QUIZ = Flag(OWNER, "quiz", "You predict", False, is_place=True)
STEP = Number(OWNER, "step", "Step", 0, 0, len(STEPS) - 1, has_control=False)
STRETCH = Number(OWNER, "stretch", "Stretch x by", 4.0, 1.0, 10.0, 0.5)
STANDARDIZE = Flag(OWNER, "standardize", "Standardize", False)

# Regression has data of its own, so that changing it leaves the scene and its edits alone.
_USUAL = Sample()
CURVE = Choice(OWNER, "curve", "Data", _USUAL.curve, {name: name.title() for name in CURVES})
CURVE_SIZE = replace(SIZE, owner=OWNER, key="samples", default=_USUAL.n)
CURVE_NOISE = replace(NOISE, owner=OWNER, key="curve_noise", default=_USUAL.noise)
CURVE_SEED = replace(SEED, owner=OWNER, key="curve_seed", default=_USUAL.seed)
CURVE_QUERY = Number(OWNER, "x", "Query", 4.0, *SPAN, has_control=False)
_REGRESSION = (CURVE, CURVE_SIZE, CURVE_NOISE, CURVE_SEED, CURVE_QUERY)


def _from_version_1(params: Params) -> Link:
    view = params.get("view")
    if view == "check":
        del params["view"]
        return Link("lab", params)
    hidden = params.get("hide", "").split(".")
    if view == "regression":  # It shared these with the scene.
        for shared, own in (SIZE, CURVE_SIZE), (NOISE, CURVE_NOISE), (SEED, CURVE_SEED):
            if shared.key in params:
                params[own.key] = params[shared.key]
            if shared.key in hidden:
                params["hide"] += f".{own.key}"
    if view == "quiz":  # It was a tab.
        del params["view"]
        params[QUIZ.key] = "1"
    if TABS.key in hidden:
        params["hide"] += f".{QUIZ.key}"
    if params.get(STEP.key) in ("1", "2", "3", "4"):  # "One distance" has come before these.
        params[STEP.key] = str(int(params[STEP.key]) + 1)
    if params.get(DATA.key) == "circles":
        params.setdefault(QUERY.key, QUERY.format(USUAL_QUERY))
    return Link(OWNER, VERSION_1_DATA | params)


PAGE = Page(
    OWNER,
    (*SCENE, QUERY, SHOW_TEST, SHOW_LINEAR, QUIZ, STEP, STRETCH, STANDARDIZE, *_REGRESSION),
    TABS,
    parts={"errors": "Training and test error"},
    from_version_1=_from_version_1,
    check=check_edits,
)
