"""The short path through the lecture that Home offers. docs/teaching.md is the long one."""

from typing import NamedTuple


class Stop(NamedTuple):
    """A question, and the view that answers it."""

    question: str
    page: str
    params: dict[str, str]


TOUR = (
    Stop("How does it work?", "neighbors", {"view": "steps", "data": "grid", "k": "3"}),
    Stop("Can you predict it?", "neighbors", {"view": "quiz", "noise": "0.8"}),
    Stop("Why do units matter?", "neighbors", {"view": "scale", "stretch": "8"}),
    Stop("Can it predict numbers?", "neighbors", {"view": "regression"}),
    Stop("Which k is best?", "choose_k", {"noise": "0.8", "n": "200"}),
    Stop("Why not k = 1?", "choose_k", {"view": "variance", "noise": "0.8"}),
    Stop("Which digits fool it?", "mnist", {"show": "mistakes"}),
    Stop("Can it read your hand?", "draw", {}),
    Stop("Where do pixels fail?", "limits", {}),
    Stop("What of many features?", "dimensions", {"d": "100"}),
)
