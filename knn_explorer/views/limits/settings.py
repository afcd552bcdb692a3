"""What a user can set on Limits."""

from knn_core.images import DISTORTIONS
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.settings import METHOD_TITLES
from knn_explorer.state import links
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Link, Page
from knn_explorer.state.settings import Choice, Flag, Number, tabs

OWNER = "limits"

TABS = tabs(
    OWNER, distort="Distort", accuracy="Accuracy", same="Same distance", ladder="Error rates"
)
K = k_setting(OWNER, MAX_IMAGE_K)
TEST_IMAGE = Number(OWNER, "index", "Test image", 3, 0, 9999)
_BETTER_TITLES = {name: title for name, title in METHOD_TITLES.items() if name != "pixels"}
BETTER = Choice(OWNER, "method", "Compare pixels with", "deformation", _BETTER_TITLES)
_FIRST_AMOUNTS = {"shift": 4.0}
AMOUNTS = {
    name: Number(
        OWNER, name, f"{d.title} ({d.unit})", _FIRST_AMOUNTS.get(name, 0.0), 0.0, d.maximum, d.step
    )
    for name, d in DISTORTIONS.items()
}
DISTANCE = Number(OWNER, "distance", "Pixel distance", 1500, 500, 2500, 100)
DISTORTION = Choice(
    OWNER, "distortion", "Distortion", "shift", {n: d.title for n, d in DISTORTIONS.items()}
)
LEARNED = Flag(
    OWNER, "learned", "Include the learned encoder", False, help="Loading it takes a while."
)

PAGE = Page(
    OWNER,
    (TEST_IMAGE, K, BETTER, *AMOUNTS.values(), DISTORTION, DISTANCE, LEARNED),
    TABS,
    from_version_1=lambda params: Link(OWNER, links.capped(params, K)),
)
