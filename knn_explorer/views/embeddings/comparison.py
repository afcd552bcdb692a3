"""The two sides of a comparison, each with its verdict over its neighbors, map or accuracy."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Ints
from knn_core.explanation import explain_vote
from knn_core.neighbors import Neighbors
from knn_core.tables.notes import count
from knn_core.voting import VoteRule
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.verdict import statement, verdict
from knn_explorer.views.embeddings.accuracy import show_accuracy
from knn_explorer.views.embeddings.examples import Examples, Side
from knn_explorer.views.embeddings.flat_map import show_map
from knn_explorer.views.embeddings.settings import SHOW, WEIGHTS


@dataclass(frozen=True)
class Comparison:
    """What a tab hands over. Each side is asked for in its own column, where its progress shows.

    Attributes:
        prompt: What to say while nothing is asked.
        left_out: Examples that cannot be neighbors, because the query is one of them.
    """

    examples: Examples
    raw_title: str
    raw: Callable[[], Side | None]
    embedded: Callable[[], Side | None]
    draw_neighbors: Callable[[Side, Neighbors], None]
    prompt: str
    left_out: Ints = field(default_factory=lambda: np.empty(0, np.intp))


def compare(comparison: Comparison, k: int) -> None:
    """Run the same search and the same vote on both sides."""
    if "answer" in hidden():
        return
    rule = VoteRule(WEIGHTS.value)
    raw_column, embedded_column = _two_columns(wrap=False)
    shown = controls.buttons(SHOW, labelled=False)
    raw_details, embedded_details = _two_columns(wrap=shown != "neighbors")
    for title, ask, column, details in (
        (comparison.raw_title, comparison.raw, raw_column, raw_details),
        ("Embedding", comparison.embedded, embedded_column, embedded_details),
    ):
        with column:
            st.markdown(f"**{title}**")
            side = ask()
            if side is None:
                continue
            found = _search(comparison, side, k)
            _show_verdict(comparison, side, found, rule)
        with details:
            if shown == "map":
                show_map(comparison.examples, side, found)
            elif shown == "accuracy":
                show_accuracy(comparison.examples, side, k, rule)
            elif found is not None:
                comparison.draw_neighbors(side, found)


def _two_columns(wrap: bool) -> tuple[DeltaGenerator, DeltaGenerator]:
    left, right = st.columns(2, gap="small", wrap=wrap)
    return left.container(gap="xxsmall"), right.container(gap="xxsmall")


def _search(comparison: Comparison, side: Side, k: int) -> Neighbors | None:
    if side.query is None or _has_no_known_word(side):
        return None
    return side.space.search_without(side.query, k, comparison.left_out)


def _has_no_known_word(side: Side) -> bool:
    return side.name == "words" and side.query.nnz == 0


def _show_verdict(
    comparison: Comparison, side: Side, found: Neighbors | None, rule: VoteRule
) -> None:
    examples, is_main = comparison.examples, side.name == "embedding"
    key = "verdict" if is_main else "raw_verdict"
    if side.query is None:
        statement(key, comparison.prompt, main=is_main)
    elif found is None:
        statement(key, "No example has any of these words, so there is no answer.", main=is_main)
    elif not examples.classes:
        nearest = count(found.indices.size, f"nearest {examples.noun}")
        statement(key, f"The {nearest}.", "With no labels, this is a search.", main=is_main)
    else:
        numbers = np.arange(len(examples.classes))
        explanation = explain_vote(found, found.indices.size, examples.labels, numbers, rule)
        note = _strangers_note(side, found)
        classes = numbers.tolist()
        verdict(
            key,
            explanation,
            classes,
            names=examples.classes,
            note=note,
            table=False,
            bars=0,
            main=is_main,
        )


def _strangers_note(side: Side, found: Neighbors) -> str:
    strangers = int(np.sum(found.distances == 1))
    if side.name != "words" or not strangers:
        return ""
    return f"{count(strangers, 'neighbor')} with no word in common came first in the list."
