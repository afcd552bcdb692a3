"""A slider that reports while it is dragged. Streamlit's own waits for the release."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge


class Stop(NamedTuple):
    """A value that the thumb can rest on, its place on the track from 0 to 1, and its title."""

    value: float | str
    place: float
    title: str


def moved_to(key: str) -> str | None:
    """Return the text of the value that the slider has just been moved to, if it has."""
    message = bridge.receive(key)
    return str(message["value"]) if message else None


def slider(
    key: str,
    label: str,
    stops: Sequence[Stop],
    value: float | str,
    on_move: Callable[[], None],
    *,
    stepper: bool = False,
    test_id: str | None = None,
    help: str | None = None,
) -> None:
    """Draw a slider. `on_move` is called before the run that a move starts.

    A `stepper` adds buttons that go by one, as the arrow keys then do, also between the stops.
    """
    data = {
        "control": key,
        "label": label,
        "stops": stops,
        "value": value,
        "stepper": stepper,
        "testId": test_id,
        "help": help,
    }
    bridge.mount("slider", key, data, on_message=on_move)
