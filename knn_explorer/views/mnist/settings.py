"""What a user can set on MNIST."""

from dataclasses import dataclass

from knn_core.lessons.costs import SIZES
from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.settings import ImageSettings
from knn_explorer.state import links
from knn_explorer.state.model import VoteSettings, k_setting
from knn_explorer.state.pages import Link, Page, Params
from knn_explorer.state.settings import Choice, Flag, Number, Position, Setting, tabs

OWNER = "mnist"


@dataclass(frozen=True, eq=False)
class OptionalNumber(Setting[int | None]):
    """A whole number in a range. `None` leaves the choice to the page."""

    low: int
    high: int

    def parse(self, text: str) -> int:
        return Number(self.owner, self.key, self.label, self.low, self.low, self.high).parse(text)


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
    OWNER, "digit", "Class", "all", {"all": "All"} | {digit: digit for digit in "0123456789"}
)
SHUFFLE = Number(OWNER, "shuffle", "Shuffle", 0, 0, 999_999)
NUMBERS = Flag(OWNER, "numbers", "Show the image as numbers", False)
CELL = Position(OWNER, "cell", "Cell", None, has_control=False)
SIZE = Choice(OWNER, "size", "Training images", "60000", {str(n): f"{n:,}" for n in SIZES})


def _filters() -> str:
    return ".".join(setting.text or "" for setting in (SPLIT, SHOW, DIGIT, SHUFFLE))


def _cell() -> str:
    return CELL.text or ""


# Each list of images has its own open image and page. Unless they are set, its first image is
# open, and the page is the one that holds the open image.
INDEX = OptionalNumber(OWNER, "index", "Go to image", None, 0, 59_999, scope=_filters)
GALLERY_PAGE = OptionalNumber(
    OWNER, "page", "Page", None, 1, 60_000, scope=_filters, has_control=False
)
CELL_INDEX = OptionalNumber(
    OWNER, "cell_index", "The cell's open image", None, 0, 59_999, scope=_cell, has_control=False
)
CELL_PAGE = OptionalNumber(
    OWNER, "cell_page", "The cell's page", None, 1, 60_000, scope=_cell, has_control=False
)


def _from_version_1(params: Params) -> Link:
    params = links.capped(params, K)
    if params.get("metric") in ("chebyshev", "minkowski", "cosine"):  # Images never had these.
        del params["metric"]
    if params.get("view") == "check":
        kept: Params = {key: params[key] for key in ("k", "hide") if key in params}
        return Link("lab", {**kept, "task": "mnist"})
    if params.get("view") == "cost":  # It was always measured at the default k.
        params.pop("k", None)

    # The defaults were page 1, and image 0 where the filters let it pass.
    is_filtered = params.get("show", "all") != "all" or params.get("digit", "all") != "all"
    if params.get("index", "0") != "0":
        params.setdefault("page", "1")
    elif params.get("shuffle", "0") != "0" and not is_filtered:
        params = {"page": "1", **params, "index": "0"}
    else:
        params.pop("index", None)
    if params.get("view") == "confusion":  # It shared these two with the Gallery.
        renamed = {"index": CELL_INDEX.key, "page": CELL_PAGE.key}
        params = {renamed.get(key, key): text for key, text in params.items()}
    return Link(OWNER, params)


PAGE = Page(
    OWNER,
    (
        *(*SETUP.all, K, *VOTE.all),
        *(SPLIT, SHOW, DIGIT, SHUFFLE, GALLERY_PAGE, INDEX, NUMBERS),
        *(CELL, CELL_PAGE, CELL_INDEX, SIZE),
    ),
    TABS,
    from_version_1=_from_version_1,
)
