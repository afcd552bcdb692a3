"""Same distance: very different images that pixel distance cannot tell apart."""

from knn_core.datasets.mnist import shared_mnist
from knn_core.images import EquallyFar, equally_far
from knn_explorer.images.answer import answer_is_hidden
from knn_explorer.server.cache import cached
from knn_explorer.ui import controls
from knn_explorer.ui.components.gallery import Tile, gallery
from knn_explorer.ui.components.verdict import statement
from knn_explorer.ui.frame import picture_and_answer, try_this
from knn_explorer.views.limits.settings import DISTANCE, TEST_IMAGE

_OTHER_IMAGES = 1000  # Enough test images that one of another digit is at almost any distance.


def show() -> None:
    with controls.bar():
        # The slider's name alone would say that the images share one distance.
        distance = DISTANCE.value if answer_is_hidden() else controls.slider(DISTANCE)
        row = controls.number(TEST_IMAGE)
    images, truth = shared_mnist()[1]
    others = images_at(row, distance)
    tiles = [Tile(f"Original: {truth[row]}")]
    for other in others:
        tiles.append(
            Tile(other.caption, "" if answer_is_hidden() else f"d = {other.distance:,.0f}")
        )
    picture, answer = picture_and_answer()
    with picture:
        shown = [images[row], *(other.image for other in others)]
        gallery("same", shown, tiles, "The original, and changes to it", 170, layout="fours")
    if answer_is_hidden():
        return
    with answer:
        statement(
            "verdict",
            f"These {len(others)} images are all about {distance:,} from the original.",
            "Pixel distance adds up how much the pixels changed. It cannot tell which changes "
            "matter.",
        )
        try_this(
            "Which of these would you still call the same digit? To kNN they are equally near."
        )


@cached(megabytes=4)
def images_at(row: int, distance: int) -> list[EquallyFar]:
    """Return changes to a test image that are each `distance` from it."""
    images, truth = shared_mnist()[1]
    other_digits = images[:_OTHER_IMAGES][truth[:_OTHER_IMAGES] != truth[row]]
    return equally_far(images[row], distance, other_digits)
