"""The Sentences tab: neighbors by shared words, beside neighbors by meaning."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.arrays import Progress
from knn_core.embeddings.corpus import Corpus, sample_corpus
from knn_core.embeddings.held_out import vector_search, word_search
from knn_core.embeddings.space import Space
from knn_core.embeddings.terms import terms
from knn_core.embeddings.words import WordWeights, mark_shared
from knn_core.neighbors import Neighbors
from knn_core.tables.notes import shorten
from knn_explorer.server.cache import cached
from knn_explorer.server.memory import MB
from knn_explorer.state.session import remembered
from knn_explorer.ui import controls
from knn_explorer.ui.components.matches import Match, matches
from knn_explorer.ui.components.typing_box import typing_box
from knn_explorer.ui.frame import live, try_this
from knn_explorer.ui.palette import style
from knn_explorer.ui.show_code import show_the_code
from knn_explorer.views.embeddings import own_sentences
from knn_explorer.views.embeddings.comparison import Comparison, compare
from knn_explorer.views.embeddings.downloads import downloads_button, embedding_downloads
from knn_explorer.views.embeddings.examples import SAMPLE, Examples, Side
from knn_explorer.views.embeddings.models import text_model
from knn_explorer.views.embeddings.script import sentences_script
from knn_explorer.views.embeddings.settings import (
    EXAMPLES,
    LONGEST_SENTENCE,
    OWN_SENTENCE,
    SENTENCE,
    SENTENCE_SOURCE,
    K,
)

_BYTES_A_SENTENCE = 2500  # Its 384 floats, and the search's codes for them.
_BYTES_A_CHARACTER = 40  # While words are counted. Chinese has a term for each character.
_ENGLISH = "The default model, all-MiniLM-L6-v2, is for English. Words work in any language."

_sample = cached()(sample_corpus)


def show(actions: DeltaGenerator) -> None:
    """Draw the tab."""
    row = st.container(horizontal=True, gap="xsmall", vertical_alignment="center")
    with row:
        is_sample = controls.buttons(SENTENCE_SOURCE, labelled=False) == "sample"
    if is_sample:
        row.caption("Model-written sentences", width="content")
        _show_corpus(_sample(), SAMPLE, actions)
        try_this(
            "Press Paraphrase: which words matched, and do they say anything about the topic? "
            "Then press Negation, and find a sentence of your own that fools both."
        )
        st.caption(
            f"{len(_sample().texts)} sentences on {len(set(_sample().labels or ()))} topics, "
            f"model-written and model-labelled. {_ENGLISH}"
        )
        return
    results = st.container()
    loaded = own_sentences.own_sentences()
    with results:
        if loaded:
            _show_corpus(loaded.corpus, loaded.id, actions)
            st.caption(own_sentences.describe(loaded))
    own_sentences.input_panel(loaded)
    st.caption(_ENGLISH)


def _show_corpus(corpus: Corpus, key: Hashable, actions: DeltaGenerator) -> None:
    examples = remembered("sentence examples", key, lambda: _examples(corpus, key))
    typed = SENTENCE if key == SAMPLE else OWN_SENTENCE
    with actions:
        show_the_code(lambda: sentences_script(corpus, typed.value), "sentences_knn.py")
    _ask(corpus, examples)
    downloads_button(partial(_downloads, corpus, examples))


@live
def _ask(corpus: Corpus, examples: Examples) -> None:
    box, rest = st.columns([3, 2], gap="small", vertical_alignment="center")
    with box:
        if examples.key == SAMPLE:
            query = typing_box(SENTENCE, EXAMPLES).strip()
        else:
            query = typing_box(OWN_SENTENCE, {}).strip()
    with rest:
        k = controls.slider(K, len(examples))
    comparison = Comparison(
        examples,
        "Words (TF-IDF)",
        partial(_by_words, corpus, examples, query),
        partial(_by_embedding, corpus, examples, query),
        partial(_list_neighbors, corpus, examples, query),
    )
    compare(comparison, k)


def _examples(corpus: Corpus, key: Hashable) -> Examples:
    classes = sorted(set(corpus.labels or ()))
    numbers = {name: number for number, name in enumerate(classes)}
    labels = [numbers[name] for name in corpus.labels] if corpus.labels else [0] * len(corpus.texts)
    copies: dict[str, int] = {}
    groups = [
        copies.setdefault(" ".join(terms(text)) or text, len(copies)) for text in corpus.texts
    ]
    return Examples("sentence", key, classes, np.array(labels), np.array(groups))


def _by_words(corpus: Corpus, examples: Examples, query: str) -> Side | None:
    needs = 4 * MB + _BYTES_A_CHARACTER * sum(map(len, corpus.texts))
    weights = examples.job("words", "Counting words", lambda _: WordWeights(corpus.texts), needs)
    if weights is None:
        return None
    vector = weights.vectors_of([query]) if query else None
    return Side("words", weights.space, word_search(corpus.texts), vector)


def _by_embedding(corpus: Corpus, examples: Examples, query: str) -> Side | None:
    model = text_model()
    if model is None:
        return None

    def embed(progress: Progress) -> Space:
        return Space(model.embed(corpus.texts, progress)).prepared()

    needs = 32 * MB + _BYTES_A_SENTENCE * len(examples)
    space = examples.job("embedding", f"Embedding {len(examples):,} sentences", embed, needs)
    if space is None:
        return None
    return Side("embedding", space, vector_search(space), model.embed([query]) if query else None)


def _list_neighbors(
    corpus: Corpus, examples: Examples, query: str, side: Side, found: Neighbors
) -> None:
    listed = []
    for row, distance in zip(found.indices[0], found.distances[0], strict=True):
        text, number = shorten(corpus.texts[row], LONGEST_SENTENCE), examples.labels[row]
        look = style(int(number), examples.classes[number]) if examples.classes else None
        listed.append(Match(mark_shared(text, query), look, f"{distance:.2f}"))
    matches(f"{side.name}-neighbors", listed, f"Nearest by {side.name}")


def _downloads(corpus: Corpus, examples: Examples) -> None:
    if side := _by_embedding(corpus, examples, ""):
        table = pd.DataFrame({"text": corpus.texts})
        if corpus.labels:
            table["label"] = corpus.labels
        embedding_downloads(examples, table, side.space.vectors)
