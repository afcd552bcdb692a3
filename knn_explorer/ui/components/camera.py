"""The photo being asked about, live from a camera or still, and a button to hold for each class."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge
from knn_explorer.ui.palette import Style

_MAX_FRAME_BYTES = 300_000  # The browser sends 256 x 256 pixels, which is about 20 kB.
_MAX_FRAMES = 20  # In one message: a tap each, made while the last message was on its way.


class ClassButton(NamedTuple):
    """A class that frames can be added to."""

    id: int
    style: Style
    photos: int


class Frame(NamedTuple):
    """One picture from the camera. While a button is held it has a class, and a burst's name."""

    jpeg: bytes
    class_id: int | None
    burst: str | None


def new_frames(key: str) -> list[Frame]:
    """Return the frames that have just arrived, oldest first. Call it before `camera`."""
    message = bridge.receive(key) or {}
    frames = [
        Frame(b64decode(frame["jpeg"]), frame.get("classId"), frame.get("burst"))
        for frame in message.get("frames", [])[:_MAX_FRAMES]
    ]
    return [frame for frame in frames if len(frame.jpeg) <= _MAX_FRAME_BYTES]


def camera(
    key: str, classes: Sequence[ClassButton], still: bytes | None, caption: str, side: int
) -> None:
    """Draw the camera, or while it is off the JPEG `still`. Frames are `side` pixels square."""
    data = {
        "classes": [button._asdict() for button in classes],
        "still": still and jpeg_url(still),
        "caption": caption,
        "side": side,
    }
    bridge.mount("camera", key, data)


def jpeg_url(jpeg: bytes) -> str:
    """Return a JPEG as a data URL."""
    return "data:image/jpeg;base64," + b64encode(jpeg).decode()
