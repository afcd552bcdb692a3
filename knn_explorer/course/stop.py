"""A stop: one question, asked over one view."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from knn_explorer.state.pages import Link, Params

# Guesses of k are counted in ranges that start at these values.
_K_RANGES = (1, 2, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Stop:
    """All its texts are plain text.

    Attributes:
        link: The view that the question is asked over.
        choices: The guesses on offer, if there is a list of them.
        guess_with: Otherwise the key of the setting that is the guess: "k", or "query" for a tap.
        right: The right guess, if there is one.
        why: What Reveal says.
        hide: The keys of the controls that would only distract.
        reveal: What changes in the link at Reveal.
        facts: For a stop of the course, what computes the numbers in its answer.
    """

    id: str
    chapter: str
    question: str
    link: Link
    choices: tuple[str, ...] = ()
    guess_with: str = ""
    right: str = ""
    why: str = ""
    hide: frozenset[str] = frozenset()
    reveal: Params = field(default_factory=dict)
    facts: str = ""

    def view(self, is_revealed: bool) -> Link:
        """Return the link to the view before or after Reveal."""
        if is_revealed:
            return Link(self.link.page, self.link.params | self.reveal)
        return self.link


class Count(NamedTuple):
    """How many gave one guess."""

    guess: str
    students: int
    is_right: bool


def tally(stop: Stop, guesses: Iterable[str]) -> list[Count]:
    """Count the guesses at a stop. Taps are not counted, but shown on the plane."""
    if stop.guess_with == "k":
        counts = Counter(_range_of(int(guess)) for guess in guesses)
        right = _range_of(int(stop.right)) if stop.right.isdecimal() else None
        ranges = map(_range_of, _K_RANGES)
        return [Count(name, counts[name], name == right) for name in ranges]
    counts = Counter(guesses)
    return [Count(choice, counts[choice], choice == stop.right) for choice in stop.choices]


def _range_of(k: int) -> str:
    low = max((start for start in _K_RANGES if start <= k), default=1)
    above = [start for start in _K_RANGES if start > low]
    if not above:
        return f"k ≥ {low}"
    return f"k = {low}" if above[0] == low + 1 else f"k = {low}–{above[0] - 1}"
