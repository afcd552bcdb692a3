"""The two sides of a comparison, each with its verdict over its neighbors, map or accuracy."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Ints
from knn_core.explanation import Explanation, explain_vote
from knn_core.neighbors import Neighbors
from knn_core.voting import VoteRule
from knn_explorer.state.address import hidden
from knn_explorer.ui import controls
from knn_explorer.ui.components.verdict import EveryK, statement, verdict
from knn_explorer.views.embeddings.accuracy import show_accuracy
from knn_explorer.views.embeddings.examples import Examples, Side
from knn_explorer.views.embeddings.flat_map import show_map
from knn_explorer.views.embeddings.settings import MAX_K, SHOW, WEIGHTS


@dataclass(frozen=True)
class Comparison:
    """What a tab hands over. Each side is asked for in its own column, where its progress shows.

    Attributes:
        left_out: Examples that cannot be neighbors, because the query is one of them.
    """

    examples: Examples
    raw_title: str
    raw: Callable[[], Side | None]
    embedded: Callable[[], Side | None]
    draw_neighbors: Callable[[Side, Neighbors], None]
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
            widest = _search(comparison, side)
            _show_verdict(comparison, side, widest, k, rule)
            found = None if widest is None else widest.first(k)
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


def _search(comparison: Comparison, side: Side) -> Neighbors | None:
    """Search once, for every k. A sentence with no known word is as far from one as from all."""
    if side.query is None or (side.name == "words" and side.query.nnz == 0):
        return None
    most = min(MAX_K, len(side.space) - len(comparison.left_out))
    return side.space.search_without(side.query, most, comparison.left_out)


def _show_verdict(
    comparison: Comparison, side: Side, widest: Neighbors | None, k: int, rule: VoteRule
) -> None:
    examples, is_main = comparison.examples, side.name == "embedding"
    key = "verdict" if is_main else "raw_verdict"
    if side.query is None:
        statement(key, "Type a sentence.", main=is_main)
    elif widest is None:
        statement(key, "No example has any of these words, so there is no answer.", main=is_main)
    elif not examples.classes:
        statement(key, "With no labels there is no vote: this is a search.", main=is_main)
    else:
        numbers = np.arange(len(examples.classes))
        votes = {
            each: explain_vote(widest.first(each), each, examples.labels, numbers, rule)
            for each in range(1, widest.indices.size + 1)
        }
        notes = {each: _no_shared_word_note(side, vote) for each, vote in votes.items()}
        verdict(
            key,
            votes[k],
            numbers.tolist(),
            names=examples.classes,
            note=notes[k],
            table=False,
            bars=0,
            main=is_main,
            ahead=EveryK(votes, notes),
        )


def _no_shared_word_note(side: Side, vote: Explanation) -> str:
    unrelated = int(np.sum(vote.distances == 1))
    if side.name != "words" or not unrelated:
        return ""
    return f"No word in common with {unrelated} of them: such ties go to the earlier row."
