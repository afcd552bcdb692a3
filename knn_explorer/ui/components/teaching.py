"""Ten buttons that teach a digit, and the lessons so far, each with a button that removes it."""

from collections.abc import Mapping

import numpy as np

from knn_core.arrays import Pixels
from knn_explorer.ui.components import bridge
from knn_explorer.ui.components.pictures import png


def changes(key: str) -> dict[str, int | None]:
    """Return, by an image's ID, the digit that it has just been taught as, or `None` to forget."""
    message = bridge.receive(key)
    return dict(message["lessons"]) if message else {}


def teaching(
    key: str, lessons: Mapping[str, tuple[Pixels, int]], image_id: str | None, most: int
) -> None:
    """Draw the `lessons`, which are by ID, under the buttons for `image_id` if there is one."""
    images = [image for image, _ in lessons.values()]
    data = {
        "image": image_id,
        "most": most,
        "strip": png(np.concatenate(images)) if images else None,
        "lessons": [(lesson_id, digit) for lesson_id, (_, digit) in lessons.items()],
    }
    bridge.mount("teaching", key, data)
