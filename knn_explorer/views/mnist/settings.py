"""What a user can set on MNIST."""

from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.settings import ImageSettings
from knn_explorer.state import links
from knn_explorer.state.model import VoteSettings, k_setting
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Number, Position, tabs

OWNER = "mnist"

TABS = tabs(OWNER, gallery="Gallery", confusion="Confusion matrix", cost="Price of laziness")
K = k_setting(OWNER, MAX_IMAGE_K)
SETUP = ImageSettings(OWNER)
VOTE = VoteSettings(OWNER)

SPLIT = Choice(
    OWNER, "split", "Browse", "test", {"test": "Test images", "train": "Training images"}
)
SHOW = Choice(
    OWNER, "show", "Show", "all", {"all": "All", "mistakes": "Mistakes", "close": "Close votes"}
)
DIGIT = Choice(
    OWNER, "digit", "Digit", "all", {"all": "All"} | {digit: digit for digit in "0123456789"}
)
SHUFFLE = Number(OWNER, "shuffle", "Shuffle", 0, 0, 999_999)
GALLERY_PAGE = Number(OWNER, "page", "Page", 1, 1, 60_000, has_control=False)
INDEX = Number(OWNER, "index", "Go to image", 0, 0, 59_999)
CELL = Position(OWNER, "cell", "Cell", None, has_control=False)


def _from_version_1(params: Params) -> Link:
    params = links.capped(params, K)
    if params.get("metric") in ("chebyshev", "minkowski", "cosine"):  # Images never had these.
        del params["metric"]
    if params.get("view") == "check":
        kept: Params = {key: params[key] for key in ("k", "hide") if key in params}
        return Link("lab", {**kept, "task": "mnist"})
    return Link(OWNER, params)


PAGE = Page(
    OWNER,
    (*SETUP.all, K, *VOTE.all, SPLIT, SHOW, DIGIT, SHUFFLE, GALLERY_PAGE, INDEX, CELL),
    TABS,
    from_version_1=_from_version_1,
)
