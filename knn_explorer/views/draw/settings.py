"""What a user can set on Draw."""

from knn_explorer.images.image_sets import MAX_IMAGE_K
from knn_explorer.images.settings import METHOD_TITLES
from knn_explorer.state import links
from knn_explorer.state.model import k_setting
from knn_explorer.state.pages import Link, Page
from knn_explorer.state.settings import Choice, Flag

OWNER = "draw"

K = k_setting(OWNER, MAX_IMAGE_K)
READER = Choice(OWNER, "method", "Method", "deformation", METHOD_TITLES)
PREPARE = Flag(
    OWNER,
    "prepare",
    "Prepare like MNIST",
    True,
    help="Fit the drawing to 20×20 and center it by mass. Off, the canvas is only shrunk.",
)

PAGE = Page(
    OWNER, (K, READER, PREPARE), from_version_1=lambda params: Link(OWNER, links.capped(params, K))
)
