"""A slider that reports while it is dragged. Streamlit's own waits for the release."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from knn_explorer.ui.components import bridge


class Stop(NamedTuple):
    """A value that the thumb can rest on, its place on the track from 0 to 1, and its title."""

    value: float | str
    place: float
    title: str


def slider(
    key: str,
    label: str,
    stops: Sequence[Stop],
    value: float | str,
    choose: Callable[[str], None],
    *,
    stepper: bool = False,
    test_id: str | None = None,
    help: str | None = None,
) -> None:
    """Draw a slider. `choose` gets the text of a new value, before the run that the move starts.

    A `stepper` adds buttons that go by one, as the arrow keys then do, also between the stops.
    """

    def take_message() -> None:
        if message := bridge.receive(key):
            choose(str(message["value"]))

    data = {
        "control": key,
        "label": label,
        "stops": stops,
        "value": value,
        "stepper": stepper,
        "testId": test_id,
        "help": help,
    }
    bridge.mount("slider", key, data, on_message=take_message)
