"""The digits that a user has taught, each with a button that removes it."""

from collections.abc import Mapping

import numpy as np

from knn_core.arrays import Pixels
from knn_explorer.ui.components import bridge
from knn_explorer.ui.components.pictures import png


def removed_lessons(key: str) -> list[str]:
    """Return the IDs of the lessons whose buttons were just pressed."""
    message = bridge.receive(key)
    return [] if message is None else list(message["removed"])


def taught_digits(key: str, lessons: Mapping[str, tuple[Pixels, int]]) -> None:
    """Draw each lesson's image and digit. `lessons` are by ID."""
    images = [image for image, _ in lessons.values()]
    data = {
        "strip": png(np.concatenate(images)) if images else None,
        "lessons": [(lesson_id, digit) for lesson_id, (_, digit) in lessons.items()],
    }
    bridge.mount("taught", key, data)
