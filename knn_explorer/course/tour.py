"""The short path through the lecture that Home offers. docs/teaching.md is the long one."""

from typing import NamedTuple


class Stop(NamedTuple):
    """A question, and the view that answers it."""

    question: str
    page: str
    params: dict[str, str]


TOUR = (
    Stop("How does it work?", "neighbors", {"view": "steps", "data": "grid", "k": "3"}),
    Stop("Can you predict it?", "neighbors", {"view": "quiz"}),
    Stop("Why do units matter?", "neighbors", {"view": "scale", "stretch": "8"}),
    Stop("Can it predict numbers?", "neighbors", {"view": "regression"}),
    Stop("Which k is best?", "choose_k", {"n": "300", "noise": "0.7"}),
    Stop("Why not k = 1?", "choose_k", {"view": "variance"}),
    Stop("Which digits fool it?", "mnist", {"show": "mistakes"}),
    Stop("Can it read your hand?", "draw", {}),
    Stop("Where do pixels fail?", "limits", {}),
    Stop("What of many features?", "dimensions", {"d": "100"}),
)
