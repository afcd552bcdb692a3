"""What a user can set on Limits."""

from knn_core.images import DISTORTIONS
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.settings import METHOD_TITLES
from knn_explorer.state import links
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Number, tabs

OWNER = "limits"
UNDISTORTED = "none"

_DISTORTION_TITLES = {name: distortion.title for name, distortion in DISTORTIONS.items()}
_BETTER_TITLES = {name: title for name, title in METHOD_TITLES.items() if name != "pixels"}
_FIRST_AMOUNTS = {"shift": 4.0}

TABS = tabs(OWNER, distort="Distort", accuracy="Accuracy", same="Same distance")
K = k_setting(OWNER, MAX_IMAGE_K)
TEST_IMAGE = Number(OWNER, "index", "Test image", 3, 0, 9999)
BETTER = Choice(OWNER, "method", "Compare pixels with", "deformation", _BETTER_TITLES)
CHANGE = Choice(OWNER, "change", "Choice of distortion", "shift", _DISTORTION_TITLES)
AMOUNTS = {
    name: Number(
        OWNER, name, f"{d.title} ({d.unit})", _FIRST_AMOUNTS.get(name, 0.0), 0.0, d.maximum, d.step
    )
    for name, d in DISTORTIONS.items()
}
DISTORTION = Choice(
    OWNER, "distortion", "Distortion", "shift", {UNDISTORTED: "None", **_DISTORTION_TITLES}
)
DISTANCE = Number(OWNER, "distance", "Pixel distance", 1500, 500, 2500, 100)


def _from_version_1(params: Params) -> Link:
    params = links.capped(params, K)
    hidden = [key for key in params.pop("hide", "").split(".") if key not in ("", "learned")]
    params.pop("learned", None)  # A switch for the learned method, which is now always there.
    if params.get("view") == "ladder":  # The error rates are now a row of Accuracy.
        params |= {"view": "accuracy", "distortion": UNDISTORTED}

    # Every distortion had its slider in sight. Now one has, and choosing it resets the others.
    in_use = [name for name, amount in AMOUNTS.items() if _is_above_zero(amount, params)]
    in_sight = [name for name in (*in_use, *AMOUNTS) if name not in hidden]
    if in_sight and in_sight[0] != CHANGE.default:
        params[CHANGE.key] = in_sight[0]
    if any(name in hidden for name in AMOUNTS):
        hidden.append(CHANGE.key)
    return Link(OWNER, params | ({"hide": ".".join(hidden)} if hidden else {}))


def _is_above_zero(amount: Number[float], params: Params) -> bool:
    try:
        return amount.parse(params[amount.key]) > 0
    except (KeyError, ValueError):
        return amount.default > 0


PAGE = Page(
    OWNER,
    (TEST_IMAGE, K, BETTER, CHANGE, *AMOUNTS.values(), DISTORTION, DISTANCE),
    TABS,
    from_version_1=_from_version_1,
)
